"""The `msprof` command of the emulated CANN tree."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ascendlab.emulator.runtime.watching import Watch
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.stand_in.commands import msopprof, profiler
from ascendlab.stand_in.commands.application import command_line, entries, journal_folder, run_watched
from ascendlab.stand_in.commands.profiler import SETTINGS, SWITCH, log
from ascendlab.trace.msprof.application import write_application
from ascendlab.trace.msprof.metrics import METRICS
from ascendlab.trace.msprof.tasks import ProfiledTask

_TABLES = "mindstudio_profiler_output"
_KNOWN_METRICS = {name: [name] for name in METRICS} | {
    "PipelineExecuteUtilization": ["PipeUtilization"],
    "MemoryAccess": ["Memory"],
}
_ALWAYS_ON = "task-time runtime-api ascendcl aic-mode aic-freq type python-path storage-limit"
_NOT_EMULATED = (
    "aicpu ai-vector-core aiv-mode aiv-metrics aiv-freq analyze delay duration dvpp-freq dvpp-profiling dynamic "
    "ge-api hccl host-sys host-sys-pid host-sys-usage host-sys-usage-freq instr-profiling instr-profiling-freq "
    "iteration-id iteration-count l2 llc-profiling model-execution model-id msproftx mstx-domain-include "
    "mstx-domain-exclude pid reports rule summary-format sys-cpu-freq sys-cpu-profiling sys-devices "
    "sys-hardware-mem sys-hardware-mem-freq sys-interconnection-freq sys-interconnection-profiling "
    "sys-io-profiling sys-io-sampling-freq sys-period sys-pid-profiling sys-pid-sampling-freq sys-profiling "
    "sys-sampling-freq task-block task-memory clear"
)


def _settings(text: str) -> dict[str, str]:
    pairs = [part.strip().partition("=") for part in text.split(";") if part.strip()]
    if not all(name and equals for name, equals, _ in pairs):
        raise ArgumentError(
            tr("--environment takes NAME=VALUE, with ; between them, and not {text!r}.", text=text)
        )
    return {name: value for name, _, value in pairs}


def _show_exported(folder: Path) -> None:
    if not (found := sorted([*folder.glob(_TABLES), *folder.glob(f"PROF_*/{_TABLES}")])):
        raise ArgumentError(
            tr(
                "{folder} holds no tables. The emulated msprof writes them as it runs a program, "
                "and cannot parse an NPU's raw data.",
                folder=folder,
            )
        )
    for tables in found:
        log("INFO", tr("The tables are already in {folder}.", folder=tables))


def _explain(tasks: Sequence[ProfiledTask]) -> None:
    for name, chip, caveat in dict.fromkeys((one.name, one.chip, one.caveat) for one in tasks if one.caveat):
        log("INFO", tr("{kernel}, on an emulated {chip}: {caveat}.", kernel=name, chip=chip, caveat=caveat))
    for name in dict.fromkeys(task.name for task in tasks if task.failed):
        log("ERROR", tr("{kernel} did not run to its end, so it has no estimate.", kernel=name))
    if untimed := dict.fromkeys(task.name for task in tasks if not task.cores and not task.failed):
        reason = tr(
            "Only Ascend C kernels have an estimate. These are in task_time and op_statistic as N/A, "
            "and not in op_summary: {names}.",
            names=listed(untimed, ""),
        )
        log("WARN", reason)
    if not tasks:
        log("WARN", tr("The program ran no kernel and no operator on the emulator."))


@profiler.without_effect(_NOT_EMULATED.split())
@click.command(
    cls=profiler.WithMode,
    context_settings=SETTINGS,
    params=[click.Option([f"--{name}"], expose_value=False, hidden=True) for name in _ALWAYS_ON.split()],
)
@click.option("--application", help="The program and its arguments, as one word.")
@click.option("--output", default=".", type=Path, help="Where to make the PROF folder.")
@click.option("--environment", default="", help="NAME=VALUE for the program, with ; between them.")
@click.option("--ai-core", default="on", type=SWITCH, help="Whether op_summary has a metric's columns.")
@click.option("--aic-metrics", default="PipeUtilization", help="Which metric.")
@click.option("--export", default="off", type=SWITCH, help="Say where the tables of --output are.")
@click.option("--parse", default="off", type=SWITCH, hidden=True)
@click.option("--query", default="off", type=SWITCH, hidden=True)
@click.argument("words", nargs=-1, metavar="[PROGRAM [ARGS]...]")
@click.pass_context
def command(
    ctx: click.Context, /, words: Sequence[str], application: str | None, output: Path, **options: Any
) -> None:
    """Write the estimated time of each kernel of a program (ascendlab's emulation of CANN's msprof).

    `msprof op` and `msprof op simulator` look inside one kernel.
    """
    if not (words or application) and "on" in (options["export"], options["parse"], options["query"]):
        _show_exported(output.expanduser())
        return
    program, settings = command_line(words, application), _settings(options["environment"])
    metric, *others = profiler.chosen_metrics(options["aic_metrics"], _KNOWN_METRICS)
    if others:
        raise ArgumentError(tr("Here --aic-metrics takes one name. `msprof op` takes several."))
    output = profiler.check_output(output)
    log("INFO", "Start profiling....")
    profiler.say_emulated()
    tasks, calls = list[ProfiledTask](), Counter[str]()
    with journal_folder() as folder:
        watch = Watch(folder, "times")
        status = run_watched(program, watch, settings)
        for what, fields in entries(watch):
            if what == "task":
                tasks.append(ProfiledTask(**fields))
            elif what == "call" and fields["name"].startswith(("acl", "rt")):
                calls[fields["name"]] += 1
    if status:
        log("ERROR", tr("The program ended with status {status}.", status=status))
    _explain(tasks)
    result = output / f"PROF_000001_{profiler.stamp()}000_{profiler.letters()}"
    with profiler.new_folder(result) as draft:
        wanted = metric if options["ai_core"] == "on" else None
        write_application(draft / _TABLES, tasks, calls, wanted, profiler.stamp())
    log("INFO", "Profiling finished.")
    log("INFO", f"Process profiling data complete. Data is saved in {result}")
    ctx.exit(status)


assert isinstance(command, profiler.WithMode)
command.mode = msopprof.command
