"""Finds the kernels in preprocessed source: their names, parameters, bodies and kinds of core."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from ascendlab.compiler.preprocessed import Preprocessed, split_commas

TYPE_WORDS = {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"}
_ATTRIBUTE = re.compile(r"(?:__mix__|__attribute__|__launch_bounds__|decltype)\s*$")
_ATTRIBUTES = re.compile(r"\[\[[^\]]*\]\]|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_NAME = re.compile(r"\b(?P<scope>(?:\w+\s*::\s*)*)(?P<name>\w+)\s*(?:<[^()]*>\s*)?$")
_TASK_TYPES = {
    "AIV_ONLY": (0, 1),
    "AIC_ONLY": (1, 0),
    "MIX_AIV_1_0": (0, 1),
    "MIX_AIC_1_0": (1, 0),
    "MIX_AIC_1_1": (1, 1),
    "MIX_AIC_1_2": (1, 2),
}


@dataclass(frozen=True)
class KernelDefinition:
    name: str
    parameters: tuple[tuple[str, str], ...]
    """The type, as written, and the name of each; the name is empty if it has none."""
    is_template: bool
    cores: tuple[int, int]
    """The cube and the vector cores in one block."""
    name_at: int
    body: tuple[int, int]
    """The indices of its braces."""
    namespaces: tuple[str, ...] = ()
    """Those around it, outermost first; an unnamed one is empty."""
    template_parameters: tuple[str, ...] = ()
    scope: str = ""
    """The `a::` of a definition that stands outside its namespace."""


def _parameter(text: str) -> tuple[str, str]:
    declaration = " ".join(_ATTRIBUTES.sub(" ", text).partition("=")[0].split())
    named = re.fullmatch(r"(.*[\w>*&] ?)(?<!\w)([^\W\d]\w*) ?(\[.*\])?", declaration)
    if (
        not named
        or named[2] in (*TYPE_WORDS, "const")
        or named[1].strip() in ("const", "struct", "const struct")
    ):
        return declaration, ""
    return named[1].strip() + "*" * bool(named[3]), named[2]


def _stated_cores(header: str, body: str) -> tuple[int, int] | None:
    if mix := re.search(r"__mix__\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)", header):
        return min(int(mix[1]), 1), min(int(mix[2]), 2)
    if kind := re.search(r"\b__(cube|vector)__\b", header):
        return (1, 0) if kind[1] == "cube" else (0, 1)
    if task := re.search(r"kTaskType\s*<[\s\w:]*?KERNEL_TYPE_(\w+)", body):
        return _TASK_TYPES.get(task[1], (0, 1))
    return None


def _cores_used(code: str) -> tuple[int, int]:
    """With no word from the learner, the vendor's compiler goes by the instructions that the file uses."""
    if "kMatmulOnCubeOnly" in code:
        return 1, 0
    if "kMatmulServesVectors" in code:
        return 1, 2
    if re.search(r"\b(?:Mmad|Fixpipe|LoadData)\s*[(<]", code):
        return (1, 2) if re.search(r"\bVEC(?:IN|OUT|CALC)\b|Hardware\s*::\s*UB\b", code) else (1, 0)
    return 0, 1


def _parameter_list(source: Preprocessed, start: int) -> int:
    """The opening bracket of the parameters of the function whose qualifiers are at `start`."""
    while (stop := re.compile(r"[(;]").search(source.code, start)) and stop[0] == "(":
        if not _ATTRIBUTE.search(source.code, start, stop.start()):
            return stop.start()
        if (start := source.closing(stop.start())) < 0:
            break
    return -1


def function_after(source: Preprocessed, qualifier: int) -> tuple[int, int, int, int] | None:
    """The two round and the two curly brackets of a function, if `qualifier` is in its definition."""
    opening = _parameter_list(source, qualifier)
    end = source.closing(opening)
    brace = re.compile(r"[{;]").search(source.code, end) if end >= 0 else None
    if not brace or (last := source.closing(brace.start())) < 0:
        return None
    return opening, end, brace.start(), last


def _template_parameters(header: str) -> tuple[str, ...]:
    if not (declared := re.search(r"\btemplate\s*<(.*)>[^<>]*__global__", header, re.DOTALL)):
        return ()
    spans = split_commas(header, *declared.span(1), in_types=True)
    return tuple(" ".join(header[start:end].split()) for start, end in spans)


def _follow_scopes(code: str, start: int, end: int, scopes: list[str | None]) -> None:
    for brace in re.compile(r"\bnamespace\s*([\w:]*)\s*\{|[{}]").finditer(code, start, end):
        if brace[0] == "}":
            del scopes[-1:]
        else:
            scopes.append(brace[1])


def find_kernels(source: Preprocessed) -> Iterator[KernelDefinition]:
    code, done = source.code, 0
    scopes, scoped_to = list[str | None](), source.start
    cores_used = cache(partial(_cores_used, code[source.start :]))
    for mark in re.finditer(r"__global__\b", code):
        if mark.start() < done or not (brackets := function_after(source, mark.end())):
            continue
        opening, end, first, last = brackets
        start = max(done, *(code.rfind(stop, done, mark.start()) for stop in ";{}"))
        header, done = code[start:opening], last
        name = _NAME.search(code, mark.end(), opening)
        if not name:
            continue
        spans = split_commas(code, opening + 1, end, in_types=True)
        _follow_scopes(code, scoped_to, opening, scopes)
        scoped_to = opening
        yield KernelDefinition(
            name=name["name"],
            parameters=tuple(p for p in (_parameter(code[a:b]) for a, b in spans) if p != ("void", "")),
            is_template=bool(re.search(r"\btemplate\b", header)),
            cores=_stated_cores(header, code[first:last]) or cores_used(),
            name_at=name.start("name"),
            body=(first, last),
            namespaces=(*(one for one in scopes if one is not None), *re.findall(r"\w+", name["scope"])),
            template_parameters=_template_parameters(header),
            scope="".join(name["scope"].split()),
        )
