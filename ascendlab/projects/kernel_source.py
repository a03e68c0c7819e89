"""Reads what an AI Core kernel expects of its host, and checks it against the OpDef."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.compiler.units import Unit
from ascendlab.emulator.custom_ops.definition import Parameter, TilingLayout
from ascendlab.emulator.custom_ops.source_text import code_of, place
from ascendlab.findings import Finding, Severity
from ascendlab.language import tr

Location = tuple[Path, int]

_BRANCH = re.compile(r"\s*#\s*(?:if|el|endif)")
_KEY = re.compile(r"\bTILING_KEY_IS\s*\(\s*([^()]{0,100}?)\s*\)")
_NUMBER = r"(0[xX][0-9a-fA-F]+|0|[1-9]\d{0,19})[uUlL]*"
_READ = re.compile(r"\bGET_TILING_DATA\w*\s*\((?:[^,();]{1,200},){1,3}\s*(\w+)\s*\)")


def compiled_lines(units: Iterable[Unit]) -> dict[Path, set[int]]:
    """The lines of each file that the preprocessor kept, in any of these units."""
    kept = defaultdict[Path, set[int]](set)
    for part in (part for unit in units for part in unit.body.parts if part.origin == "learner"):
        lines = enumerate(part.text.split("\n"), part.line)
        kept[Path(part.file).resolve()] |= {number for number, text in lines if text.strip()}
    return dict(kept)


def _without_dropped_branches(code: str, kept: set[int]) -> str:
    """A branch of an `#if` that has no kept line loses its code. Its directives stay."""
    lines, start = code.split("\n"), 0
    for end in [*(index for index, line in enumerate(lines) if _BRANCH.match(line)), len(lines)]:
        if not any(number in kept for number in range(start + 1, end + 1)):
            for index in range(start, end):
                is_directive = lines[index].lstrip().startswith("#")
                is_continued = index > start and lines[index - 1].rstrip().endswith("\\")
                lines[index] *= is_directive or is_continued
        start = end + 1
    return "\n".join(lines)


class KernelSource:
    """Finds the uses of macros, which the front end does not see."""

    def __init__(self, files: list[Path], kept: Mapping[Path, set[int]] | None = None) -> None:
        """With `kept`, from `compiled_lines`, code that is never compiled is left out."""
        self._code = {file: code_of(file) for file in files}
        for file in files if kept is not None else ():
            self._code[file] = _without_dropped_branches(
                self._code[file], (kept or {}).get(file.resolve(), set())
            )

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


def check_signature(kernel: KernelFacts, parameters: list[Parameter], opdef: Location) -> list[Finding]:
    """A kernel is called by position, so its names are only evidence of what its author meant."""
    function, declared = kernel.name, [parameter.name for parameter in parameters]
    wanted, names = [*declared, "workspace", "tiling"], [name for _, name in kernel.parameters]

    def mismatch(severity: Severity, message: str, token: str) -> list[Finding]:
        return [
            Finding(
                "host-kernel-mismatch",
                severity,
                message,
                place(Path(kernel.spot.file), kernel.spot.line, token),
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
    if kernel.tiling_parameter not in ("", names[-1]):
        got = wanted[names.index(kernel.tiling_parameter)]
        message = tr(
            "The tiling data is read from `{tiling_name}`, which in that position receives `{got}`.",
            tiling_name=kernel.tiling_parameter,
            got=got,
        )
        return mismatch("error", message, kernel.tiling_parameter)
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
