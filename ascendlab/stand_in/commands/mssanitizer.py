"""The `mssanitizer` command of the emulated CANN tree. The emulator checks every run; this sorts what it finds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ascendlab.emulator.runtime.memory_use import Span, merged
from ascendlab.emulator.runtime.watching import Watch
from ascendlab.files import OutputKind
from ascendlab.findings import Finding
from ascendlab.findings.render import headline, to_text
from ascendlab.language import listed, tr, translatable
from ascendlab.stand_in.commands.application import command_line, entries, journal_folder, run_watched

_ILLEGAL, _HAZARD = "illegal access", "Potential hazard detected"
_TOOLS = {
    "memcheck": {
        **dict.fromkeys(("out-of-bounds", "unallocated", "use-after-free", "workspace-too-small"), _ILLEGAL),
        **dict.fromkeys(("device-reads-host", "host-reads-device", "ub-overflow"), _ILLEGAL),
        "misaligned": "misaligned access",
        "core-overlap": "out of bounds",
    },
    "racecheck": dict.fromkeys(("race", "core-overlap", "missing-sync"), _HAZARD),
    "initcheck": {"uninitialized": "uninitialized read"},
    "synccheck": {"unpaired-flag": "Unpaired set_flag instructions detected", "deadlock": "deadlock"},
}
"""For each tool, the kinds of finding that it reports, under the vendor's headings. Any tool reports the others."""
_LEAKS = "LeakCheck: detected memory leaks"
_ACCEPTED = "cache-size demangle full-backtrace max-debuglog-size check-device-heap"
_NOT_EMULATED = "block-id check-cann-heap check-cross-npu-races check-dcci padding"
_YES_OR_NO = click.Choice(["yes", "no"], case_sensitive=False)
_LOG_FILE = OutputKind(translatable("a log of mssanitizer"), rb"\[mssanitizer\]|======")


def _heading(finding: Finding, tools: Sequence[str]) -> str:
    heading = _TOOLS[tools[0]][finding.kind] if tools else _LEAKS if finding.kind == "leak" else finding.kind
    now, earlier = (str(finding.facts.get(name, "")).removesuffix("s") for name in ("action", "other_action"))
    if heading == _HAZARD and now and earlier:
        return f"Potential {now[0].upper()}A{earlier[0].upper()} hazard detected"
    return f"illegal {now}" if heading == _ILLEGAL and now else heading


@dataclass
class _Report:
    tools: Collection[str]
    leaks: bool
    warnings: bool
    lines: list[str] = field(default_factory=list)
    failed: bool = False
    _seen: set[Finding] = field(default_factory=set)

    def say(self, text: str) -> None:
        self.lines.append(f"[mssanitizer] {text}")

    def add(self, finding: Finding, kernel: str = "", *, fatal: bool = False) -> bool:
        """Whether it is for the chosen tools. A `fatal` error stopped its kernel, and so is for any of them."""
        if finding.kind == "leak" and not self.leaks or finding.severity != "error" and not self.warnings:
            return False
        owners = [tool for tool, kinds in _TOOLS.items() if finding.kind in kinds]
        chosen = [tool for tool in owners if tool in self.tools]
        is_error = finding.severity == "error" or finding.kind == "leak"
        shown, new = bool(chosen or not owners or fatal and is_error), finding not in self._seen
        self._seen.add(finding)
        if new and shown:
            heading = _heading(finding, [*chosen, *owners])
            level = "ERROR" if is_error else finding.severity.upper()
            self.lines += [
                f"====== {level}: {heading}{f' in {kernel}' if kernel else ''}",
                to_text(finding),
                "",
            ]
            self.failed |= is_error
        elif new:
            place = f"{finding.file}:{finding.line}: " if finding.place else ""
            other = tr(
                "Also found, which --tool={tool} explains: {finding}",
                tool=owners[0],
                finding=place + headline(finding),
            )
            self.say(other)
        return shown and (is_error or finding.severity == "warning")

    def add_launch(self, name: str, findings: Sequence[dict[str, Any]], finished: bool) -> None:
        self.say(f"Start {' '.join(self.tools)} sanitizer on kernel {name}")
        found = [self.add(Finding.from_json(one), name, fatal=not finished) for one in findings]
        outcome = "See all detected errors above" if any(found) else "No error detected"
        self.say(f"Sanitizer finished on kernel {name}. {outcome}.")


def _unused(allocations: Sequence[dict[str, Any]]) -> Iterator[str]:
    used = defaultdict[tuple[str, int, str], list[Span]](list)
    for one in allocations:
        used[one["id"], one["size"], one["place"]] += map(tuple, one["used"])
    spare = {key: key[1] - sum(end - start for start, end in merged(spans)) for key, spans in used.items()}
    spare = {key: size for key, size in spare.items() if size}
    for (_, whole, place), size in spare.items():
        yield f"====== WARNING: Unused memory of {size} byte(s)"
        yield f"======    on GM, of {whole} byte(s) allocated{f' in {place}' if place else ''}"
    if spare:
        yield f"====== SUMMARY: {sum(spare.values())} byte(s) unused memory in {len(spare)} allocation(s)"


class _OptionsAfterProgram(click.Command):
    """The vendor's samples put `--tool=...` after the program. Any other word there is the program's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for one in self.params for name in one.opts if name.startswith("--")}
        own = [one for one in args if "=" in one and one.partition("=")[0] in names and "--" not in args]
        return super().parse_args(ctx, [*own, *(one for one in args if one not in own)])


@click.command(
    cls=_OptionsAfterProgram,
    context_settings={"help_option_names": ["-h", "--help"], "allow_interspersed_args": False},
    params=[click.Option([f"--{name}"], hidden=True) for name in f"{_ACCEPTED} {_NOT_EMULATED}".split()],
)
@click.option("-t", "--tool", "tools", multiple=True, default=["memcheck"], type=click.Choice(list(_TOOLS)))
@click.option("--leak-check", default="no", type=_YES_OR_NO, help="Report memory that is never freed.")
@click.option("--check-unused-memory", default="no", type=_YES_OR_NO, help="Report bytes that no task uses.")
@click.option("--kernel-name", help="Only the kernels whose names contain this.")
@click.option("--log-file", type=Path, help="Write the report here, and not to the terminal.")
@click.option("--log-level", default="warn", type=click.Choice(["info", "warn", "error"]))
@click.version_option("emulated", "-v", "--version", message="mssanitizer %(version)s (ascendlab)")
@click.argument("words", nargs=-1, metavar="[--] PROGRAM [ARGS]...")
@click.pass_context
def command(ctx: click.Context, /, words: Sequence[str], log_file: Path | None, **options: Any) -> None:
    """Run a program under ascendlab's checker (its emulation of CANN's mssanitizer).

    The exit status is the program's, or 1 if that is 0 and an error is reported.
    """
    program, name = command_line(words), options["kernel_name"]
    if log_file:
        _LOG_FILE.check(log_file := log_file.expanduser())
    report = _Report(
        dict.fromkeys(options["tools"]), options["leak_check"] == "yes", options["log_level"] != "error"
    )
    report.say(tr("This is ascendlab's emulated mssanitizer. The findings are those of its own checker."))
    for option in _NOT_EMULATED.split():
        if options[option.replace("-", "_")] not in (None, "no"):
            report.say(tr("{option} is not emulated, and has no effect.", option=f"--{option}"))
    with journal_folder() as folder:
        watch = Watch(
            folder, "findings", [f"*{name}*"] if name else [], usage=options["check_unused_memory"] == "yes"
        )
        status = run_watched(program, watch)
        told = list(entries(watch))
    for what, fields in told:
        if what == "finding":
            report.add(Finding.from_json(fields))
        elif what == "checked":
            report.add_launch(**fields)
    report.lines += _unused([fields for what, fields in told if what == "allocation"])
    if not any(what == "checked" for what, _ in told):
        passed = dict.fromkeys(fields["name"] for what, fields in told if what == "passed")
        report.say(
            tr("No kernel was checked: --kernel-name matches none of {names}.", names=listed(passed, ""))
            if passed
            else tr("No kernel was checked: the program ran no Ascend C kernel on the emulator.")
        )
    if status:
        report.say(tr("The program ended with status {status}.", status=status))
    text = "".join(f"{line}\n" for line in report.lines)
    if log_file:
        _LOG_FILE.write(log_file, text)
        click.echo(f"[mssanitizer] {tr('The report is in {path}.', path=log_file)}")
    else:
        click.echo(text, nl=False)
    ctx.exit(status or int(report.failed))
