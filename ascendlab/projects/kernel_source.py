"""Reads what an AI Core kernel expects of its host, and checks it against the OpDef."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ascendlab.emulator.custom_ops.definition import Parameter, TilingLayout
from ascendlab.emulator.custom_ops.source_text import code_of, place
from ascendlab.findings import Finding, Severity
from ascendlab.language import tr

Location = tuple[Path, int]

_CONDITIONAL = re.compile(r"\s*#\s*(if\s+[01]\s*$|if|elif|else|endif)")
_KEY = re.compile(r"\bTILING_KEY_IS\s*\(\s*([^()]{0,100}?)\s*\)")
_NUMBER = r"(0[xX][0-9a-fA-F]+|0|[1-9]\d{0,19})[uUlL]*"
_READ = re.compile(r"\bGET_TILING_DATA\w*\s*\((?:[^,();]{1,200},){1,3}\s*(\w+)\s*\)")


def _live_code(path: Path) -> str:
    """The file without comments or `#if 0` parts. Other conditions keep both branches."""
    lines, stack = [], []
    for line in code_of(path).split("\n"):
        word = " ".join(match[1].split()) if (match := _CONDITIONAL.match(line)) else ""
        if word.startswith("if"):
            stack.append(word)
        elif word in ("elif", "else") and stack:
            stack[-1] = "if 0" if stack[-1] == "if 1" else "if"
        elif word == "endif" and stack:
            stack.pop()
        lines.append("" if "if 0" in stack else line)
    return "\n".join(lines)


@dataclass(frozen=True)
class Signature:
    location: Location
    names: list[str]
    is_template: bool
    tiling_name: str | None
    """The parameter that GET_TILING_DATA reads, if it does so in the kernel's own body."""


class KernelSource:
    def __init__(self, files: list[Path]) -> None:
        self._code = {file: _live_code(file) for file in files}

    def _search(self, pattern: re.Pattern[str] | str) -> Iterator[tuple[re.Match[str], Location]]:
        for file, code in self._code.items():
            line, position = 1, 0
            for match in re.finditer(pattern, code):
                line, position = line + code.count("\n", position, match.start()), match.start()
                yield match, (file, line)

    def first(self, pattern: re.Pattern[str] | str) -> Location | None:
        return next((location for _, location in self._search(pattern)), None)

    def mentions(self, name: str) -> int:
        return len(list(self._search(rf"\b{re.escape(name)}\b")))

    @property
    def tiling_read(self) -> Location | None:
        return self.first(_READ)

    def kernel_names(self) -> dict[str, Location]:
        return {match[1]: at for match, at in self._search(r"__global__[^;{}]{0,200}?\bvoid\s+(\w+)\s*\(")}

    def signatures(self, function: str) -> list[Signature]:
        found = []
        for match, location in self._search(rf"\b{function}\s*\(([^(){{}};#]*)\)\s*\{{"):
            head = re.split(r"[;{}]", match.string[max(0, match.start() - 2000) : match.start()])[-1]
            if "__global__" in head:
                names = [(re.findall(r"\w+", part) or [""])[-1] for part in match[1].split(",")]
                read = _READ.search(match.string[match.end() :].partition("\n}")[0])
                tiling = read[1] if read and read[1] in names else None
                found.append(Signature(location, names, bool(re.search(r"\btemplate\s*<", head)), tiling))
        return found

    def _value(self, text: str) -> int | None:
        if number := re.fullmatch(_NUMBER, text):
            return int(number[1], 0)
        name = re.escape(text)
        definitions = self._search(rf"(?m)(?:#\s*define\s+{name}[ \t]+|\b{name}\s*=\s*){_NUMBER}\s*(?:;|$)")
        values = {int(match[1], 0) for match, _ in definitions}
        return values.pop() if len(values) == 1 else None

    def keys(self) -> dict[int, Location] | None:
        """Each key that TILING_KEY_IS names, at its first use; None unless all of them can be told."""
        uses = [(self._value(match[1]), location) for match, location in self._search(_KEY)]
        every_use = self.mentions("TILING_KEY_IS")
        if len(uses) < every_use or any(key is None for key, _ in uses) or self.first(r"\bTILING_KEY_VAR\b"):
            return None
        return dict(sorted({key: location for key, location in reversed(uses) if key is not None}.items()))


def unset_fields(layout: TilingLayout, host: KernelSource, kernel: KernelSource) -> Iterator[Finding]:
    """Fields that the kernel reads, and that no line of the host sets."""
    for field in () if layout.built_in else layout.fields:
        if isinstance(field.type, TilingLayout) or host.first(
            rf"\b{'[gs]et' if field.count else 'set'}_(?:{field.name}\b|\s*##)"
        ):
            continue
        if read := kernel.first(rf"(?i:tiling)\w*\s*(?:\.|->)\s*{field.name}\b"):
            yield Finding(
                "host-kernel-mismatch",
                "warning",
                tr(
                    "The kernel reads the tiling field `{field}`, which the host never sets, so it is 0.",
                    field=field.name,
                ),
                place(*read, field.name),
                on_npu=tr("the same: a field that was not set reads as 0"),
                help=tr(
                    "call `set_{field}(...)` in the tiling function, before `SaveToBuffer`", field=field.name
                ),
            )


def check_signature(
    signature: Signature, function: str, parameters: list[Parameter], opdef: Location
) -> list[Finding]:
    """A kernel is called by position, so its names are only evidence of what its author meant."""
    declared = [parameter.name for parameter in parameters]
    wanted, names = [*declared, "workspace", "tiling"], signature.names

    def mismatch(severity: Severity, message: str, token: str) -> list[Finding]:
        return [
            Finding(
                "host-kernel-mismatch",
                severity,
                message,
                place(*signature.location, token),
                (place(*opdef, label=tr("the OpDef sets the order")),),
                help=tr(
                    "declare it as `{function}({parameters})`",
                    function=function,
                    parameters=", ".join(f"GM_ADDR {name}" for name in wanted),
                ),
            )
        ]

    if len(names) != len(wanted):
        message = tr(
            "`{function}` takes {count} parameters, but it is launched with {wanted}.",
            function=function,
            count=len(names),
            wanted=len(wanted),
        )
        return mismatch("error", message, function)
    if signature.tiling_name not in (None, names[-1]):
        got = wanted[names.index(str(signature.tiling_name))]
        message = tr(
            "The tiling data is read from `{tiling_name}`, which in that position receives `{got}`.",
            tiling_name=signature.tiling_name,
            got=got,
        )
        return mismatch("error", message, str(signature.tiling_name))
    for name, got in zip(names, wanted, strict=True):
        if name != got and name in wanted and got in names:
            message = tr(
                "The parameter `{name}` of `{function}` receives `{got}`, because arguments go by position.",
                name=name,
                function=function,
                got=got,
            )
            return mismatch("warning", message, name)
    return []
