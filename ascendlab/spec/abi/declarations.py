"""Parses C declarations in the small dialect of table.txt."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_VERBATIM = re.compile(r"^\| (.*)$", re.MULTILINE)


class Parameter(NamedTuple):
    type: str
    name: str


@dataclass(frozen=True)
class Function:
    name: str
    returns: str
    parameters: tuple[Parameter, ...]
    header: str
    library: str

    @property
    def parameter_list(self) -> str:
        return ", ".join(map(" ".join, self.parameters))

    @property
    def prototype(self) -> str:
        return f"{self.returns} {self.name}({self.parameter_list})"


@dataclass
class Header:
    path: str
    library: str = ""
    includes: list[str] = field(default_factory=list)
    structs: list[str] = field(default_factory=list)
    typedefs: dict[str, str] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    defines: dict[str, int] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    callbacks: list[Function] = field(default_factory=list)
    verbatim: list[str] = field(default_factory=list)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _declarator(text: str) -> Parameter:
    match = re.fullmatch(r"(.+?) ?\b(\w+)", text.strip())
    if not match:
        raise ValueError(f"{text!r} is not a type followed by a name")
    return Parameter(match[1].replace(" *", "*"), match[2])


def parse_parameters(text: str) -> tuple[Parameter, ...]:
    return tuple(map(_declarator, _items(text)))


def _members(text: str) -> dict[str, int]:
    members, value = {}, -1
    for item in _items(text[text.index("{") + 1 : text.rindex("}")]):
        name, _, number = item.partition("=")
        members[name.strip()] = value = int(number, 0) if number else value + 1
    return members


def _add(header: Header, statement: str) -> None:
    keyword, _, rest = statement.partition(" ")
    if keyword == "include":
        header.includes += _items(rest)
    elif keyword == "struct":
        header.structs += _items(rest)
    elif keyword == "typedef":
        meaning, name = _declarator(rest)
        header.typedefs[name] = meaning
    elif keyword == "enum":
        header.enums[rest.split()[0]] = _members(rest)
    elif keyword in ("constants", "defines"):
        getattr(header, keyword).update(_members(rest))
    else:
        head, _, parameters = statement.removeprefix("callback ").removesuffix(")").partition("(")
        returns, name = _declarator(head)
        (header.callbacks if keyword == "callback" else header.functions).append(
            Function(name, returns, parse_parameters(parameters), header.path, header.library)
        )


def parse(text: str) -> dict[str, Header]:
    """The headers that `text` describes. Sections with the same header add up."""
    headers: dict[str, Header] = {}
    _, *sections = re.split(r"^\[(.+)\]$", re.sub(r"//.*", "", text), flags=re.MULTILINE)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        path, _, library = title.partition(" ")
        header = headers.setdefault(path, Header(path, library))
        header.verbatim += _VERBATIM.findall(body)
        for statement in filter(
            None, (" ".join(part.split()) for part in _VERBATIM.sub("", body).split(";"))
        ):
            _add(header, statement)
    return headers
