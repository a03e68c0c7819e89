"""Finds the kernels in preprocessed source: their names, parameters, bodies and kinds of core."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ascendlab.toolchain.preprocessed import Preprocessed, closing, split_commas

_TYPE_WORDS = {
    "void",
    "bool",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "signed",
    "unsigned",
    "const",
}
_ATTRIBUTE = re.compile(r"(?:__mix__|__attribute__|__launch_bounds__|decltype)\s*$")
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


def _parameter(text: str) -> tuple[str, str]:
    declaration = " ".join(text.partition("=")[0].split())
    named = re.fullmatch(r"(.*[\w>*&] ?)(?<!\w)([A-Za-z_]\w*) ?(\[.*\])?", declaration)
    if not named or named[2] in _TYPE_WORDS or named[1].strip() in ("const", "struct", "const struct"):
        return declaration, ""
    return named[1].strip() + "*" * bool(named[3]), named[2]


def _cores(header: str, body: str, code: str) -> tuple[int, int]:
    if mix := re.search(r"__mix__\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)", header):
        return min(int(mix[1]), 1), min(int(mix[2]), 2)
    if kind := re.search(r"\b__(cube|vector)__\b", header):
        return (1, 0) if kind[1] == "cube" else (0, 1)
    if task := re.search(r"kTaskType\s*<[\s\w:]*?KERNEL_TYPE_(\w+)", body):
        return _TASK_TYPES.get(task[1], (0, 1))
    # With no word from the learner, the vendor's compiler goes by the instructions that the file uses.
    if "kMatmulOnCubeOnly" in code:
        return 1, 0
    if "kMatmulServesVectors" in code:
        return 1, 2
    if re.search(r"\b(?:Mmad|Fixpipe|LoadData)\s*[(<]", code):
        return (1, 2) if re.search(r"\bVEC(?:IN|OUT|CALC)\b|Hardware\s*::\s*UB\b", code) else (1, 0)
    return 0, 1


def _parameter_list(code: str, start: int) -> int:
    """The opening bracket of the parameters of the function whose qualifiers are at `start`."""
    while (opening := code.find("(", start)) >= 0 and _ATTRIBUTE.search(code[start:opening]):
        if (start := closing(code, opening)) < 0:
            return -1
    return opening


def function_after(code: str, qualifier: int) -> tuple[int, int, int, int] | None:
    """The two round and the two curly brackets of a function, if `qualifier` is in its definition."""
    opening = _parameter_list(code, qualifier)
    end = closing(code, opening) if opening >= 0 else -1
    brace = re.compile(r"[{;]").search(code, end) if end >= 0 else None
    if not brace or brace[0] == ";" or (last := closing(code, brace.start())) < 0:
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
    scopes, scoped_to = list[str | None](), 0
    for mark in re.finditer(r"__global__\b", code):
        if mark.start() < done:
            continue
        if not (brackets := function_after(code, mark.end())):
            done = len(code) if code.find(";", mark.end()) < 0 else mark.end()
            continue
        opening, end, first, last = brackets
        start = max(done, *(code.rfind(stop, done, mark.start()) for stop in ";{}"))
        header, done = code[start:opening], last
        name = re.compile(r"\b(\w+)\s*(?:<[^()]*>\s*)?$").search(code, mark.end(), opening)
        if not name:
            continue
        spans = split_commas(code, opening + 1, end, in_types=True)
        _follow_scopes(code, scoped_to, opening, scopes)
        scoped_to = opening
        yield KernelDefinition(
            name=name[1],
            parameters=tuple(p for p in (_parameter(code[a:b]) for a, b in spans) if p != ("void", "")),
            is_template=bool(re.search(r"\btemplate\b", header)),
            cores=_cores(header, code[first:last], code),
            name_at=name.start(),
            body=(first, last),
            namespaces=tuple(scope for scope in scopes if scope is not None),
            template_parameters=_template_parameters(header),
        )
