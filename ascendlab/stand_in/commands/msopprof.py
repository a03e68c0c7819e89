"""`msprof op` and `msprof op simulator`, which newer releases also call `msopprof`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from ascendlab.emulator.runtime.watching import Watch
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec.chips import find_chip
from ascendlab.stand_in.commands import profiler
from ascendlab.stand_in.commands.application import command_line, entries, journal_folder, run_watched
from ascendlab.stand_in.commands.profiler import SETTINGS, SWITCH, log
from ascendlab.stand_in.programs import TIMED_OUT
from ascendlab.trace import Launch, Timeline
from ascendlab.trace.msprof.metrics import METRICS
from ascendlab.trace.msprof.operator import basic_information, write_tables
from ascendlab.trace.msprof.simulator import core_numbers, write_simulation
from ascendlab.trace.msprof.tasks import ProfiledTask, caveat

_TIMELINE, _WAITS = "timeline", "ResourceConflictRatio"
_ON_DEVICE: dict[str, Sequence[str]] = {
    **{name: [name] for name in METRICS},
    **dict.fromkeys(("Default", "Roofline", "MemoryDetail"), tuple(METRICS)),
    **dict.fromkeys(("TimelineDetail", "PipeTimeline", "InstrTimeline"), (_TIMELINE,)),
    "BasicInfo": ["BasicInfo"],
    **dict.fromkeys(("KernelScale", "Occupancy", "Source", "PcSampling"), ()),
}
_IN_SIMULATOR = {"PipeUtilization": [_TIMELINE], _WAITS: [_WAITS], "PMSampling": []}
_LAST_CORE = 49

_Writer = Callable[[Path, ProfiledTask, Timeline | None, str], None]
"""Takes the operator's folder, and last the suffix of its tables' names."""


def _patterns(names: str | None) -> list[str]:
    if names is not None and not re.fullmatch(r"[\w*]+(\|[\w*]+)*", names, re.ASCII):
        raise ArgumentError(
            tr(
                "--kernel-name takes letters, digits, _ and *, with | between names, and not {names!r}.",
                names=names,
            )
        )
    return [f"{name}*" for name in names.split("|")] if names else []


def _core_ids(text: str | None) -> set[int]:
    parts = text.split("|") if text is not None else []
    if not all(re.fullmatch(r"[0-9]{1,2}", part) and int(part) <= _LAST_CORE for part in parts):
        raise ArgumentError(
            tr(
                "--core-id takes numbers from 0 to {most}, with | between them, and not {text!r}.",
                most=_LAST_CORE,
                text=text,
            )
        )
    return set(map(int, parts))


def _explain_no_operator(passed: Sequence[str]) -> None:
    if passed:
        reason = tr(
            "The program ran {count:operator} ({names}), and --kernel-name and --launch-skip-before-match "
            "leave none of them.",
            count=len(passed),
            names=listed(dict.fromkeys(passed), ""),
        )
    else:
        reason = tr("The program ran no kernel and no operator on the emulator.")
    log("ERROR", reason)


def _timeline(task: ProfiledTask) -> Timeline | None:
    if task.saved:
        launch = Launch.load(task.saved)
        log(
            "INFO",
            tr(
                "{kernel}, on an emulated {chip}: {caveat}.",
                kernel=task.name,
                chip=task.chip,
                caveat=caveat(launch),
            ),
        )
        return launch.timeline()
    if task.failed:
        log("ERROR", tr("{kernel} did not run to its end, so it has no estimate.", kernel=task.name))
    else:
        reason = tr(
            "{kernel} runs no Ascend C kernel here, so it has no estimate. Choose a kernel with --kernel-name.",
            kernel=task.name,
        )
        log("WARN", reason)
    return None


def _write_all(folder: Path, tasks: Sequence[ProfiledTask], write: _Writer) -> None:
    """One operator fills the folder itself. Of several, each run has NAME/NUMBER, and its tables a time."""
    runs, several = Counter[str](), len(tasks) > 1
    for task in tasks:
        name = re.sub(r"\W+", "_", task.name)[:60]
        own = folder / name / str(runs[name]) if several else folder
        runs[name] += 1
        (own / "dump").mkdir(parents=True)
        write(own, task, _timeline(task), f"_{profiler.stamp()}" if several else "")
        if task.saved:
            (own / "dump" / f"{name}.launch").write_bytes(Path(task.saved).read_bytes())


def _profile(
    write: _Writer, options: Mapping[str, Any], settings: Mapping[str, str] = {}, minutes: int | None = None
) -> int:
    if options["config"] or options.get("export"):
        raise ArgumentError(
            tr(
                "--config and --export need the vendor's machine code, and are not emulated. Name a program instead."
            )
        )
    command, names = command_line(options["words"], options["application"]), _patterns(options["kernel_name"])
    output, most = profiler.check_output(options["output"]), options["launch_count"]
    log("INFO", "Op profiling analysis start.")
    profiler.say_emulated()
    with journal_folder() as folder:
        watch = Watch(
            folder, "launches", names, options["launch_skip_before_match"], most, options["kill"] == "on"
        )
        status = run_watched(command, watch, settings, minutes and 60 * minutes)
        told = list(entries(watch))
        if minutes and status == TIMED_OUT:
            log("WARN", tr("The program was stopped by --timeout. Only kernels that had ended are shown."))
            status = 0
        elif any(what == "killed" for what, _ in told):
            status = 0
        tasks = [ProfiledTask(**fields) for what, fields in told if what == "task"][:most]
        if status:
            log("ERROR", tr("The program ended with status {status}.", status=status))
        if not tasks:
            _explain_no_operator([fields["name"] for what, fields in told if what == "passed"])
            return status or 1
        status = status or any(task.failed for task in tasks)
        if not status:
            log("INFO", "Profiling running finished. All task success.")
        result = output / f"OPPROF_{profiler.stamp()}_{profiler.letters()}"
        with profiler.new_folder(result) as draft:
            _write_all(draft, tasks, write)
    log("INFO", f"Profiling results saved in {result}")
    log("INFO", "Profiling data parse finished.")
    log("INFO", "Op profiling finish. Welcome to next use.")
    return int(status)


def _simulate(folder: Path, timeline: Timeline, cores: set[int], waits: bool, suffix: str) -> None:
    used = core_numbers(timeline)
    if cores and not cores & used and not suffix:  # Among several kernels, a small one may miss them.
        raise ArgumentError(
            tr(
                "{kernel} used only the cores from 0 to {last}, so --core-id leaves nothing to show.",
                kernel=timeline.run.kernel,
                last=max(used),
            )
        )
    if cores and not cores & used:
        return
    times = write_simulation(folder / "simulator", timeline, cores, waits=waits, suffix=suffix)
    log("INFO", "Core operator results run in simulator as follow:")
    click.echo(f"{'core_name':20}{'duration_time(us)':20}running_time(us)")
    for name, duration, running in times:
        click.echo(f"{name:20}{duration:<20.2f}{running:.2f}")


def _shared_options(command: click.Command) -> click.Command:
    command.params += [
        click.Option(["--application"], help="The program and its arguments, as one word."),
        click.Option(["--output"], default=".", type=Path, help="Where to make the OPPROF folder."),
        click.Option(["--kernel-name"], help="How the names start, with | between them."),
        click.Option(
            ["--launch-count"], default=1, type=click.IntRange(1, 5000), help="How many to profile."
        ),
        click.Option(
            ["--launch-skip-before-match"],
            default=0,
            type=click.IntRange(0, 1000),
            help="How many to pass over.",
        ),
        click.Option(["--core-id"], help="The cores of the timeline, with | between them."),
        click.Option(["--kill"], default="off", type=SWITCH, help="End the program after the last of them."),
        click.Option(["--config"], hidden=True),
        click.Argument(["words"], nargs=-1, metavar="[PROGRAM [ARGS]...]"),
    ]
    return profiler.without_effect(["mstx", "mstx-include", "dump"])(command)


@_shared_options
@click.command(context_settings=SETTINGS)
@click.option("--soc-version", help="The chip to emulate.")
@click.option("--aic-metrics", default=_WAITS, help="PipeUtilization leaves out the waits.")
@click.option("--timeout", type=click.IntRange(1, 2880), help="Stop the program after this many minutes.")
@click.option("--export", hidden=True)
@click.pass_context
def simulator(
    ctx: click.Context, /, soc_version: str | None, aic_metrics: str, timeout: int | None, **options: Any
) -> None:
    """Write a kernel's estimated timeline (ascendlab's emulation of `msprof op simulator`)."""
    cores = _core_ids(options["core_id"])
    waits = profiler.chosen_metrics(aic_metrics, _IN_SIMULATOR) != [_TIMELINE]
    on_path = re.search(r"/simulator/(Ascend\w+)/lib", os.environ.get("LD_LIBRARY_PATH", ""))
    soc = soc_version or (on_path and on_path[1])

    def write(folder: Path, task: ProfiledTask, timeline: Timeline | None, suffix: str) -> None:
        if timeline:
            _simulate(folder, timeline, cores, waits, suffix)

    ctx.exit(_profile(write, options, {"ASCENDLAB_SOC": find_chip(soc).name} if soc else {}, timeout))


@_shared_options
@click.command("op", cls=profiler.WithMode, context_settings=SETTINGS)
@click.option("--aic-metrics", default="Default", help="The tables to write, with commas between them.")
@click.option("--warm-up", type=click.IntRange(0, 500), help="Accepted: the estimate needs no warming up.")
@click.option(
    "--replay-mode",
    type=click.Choice(["kernel", "application", "range"]),
    help="Accepted: nothing is replayed.",
)
@click.pass_context
def command(ctx: click.Context, /, aic_metrics: str, **options: Any) -> None:
    """Write a kernel's estimated times as tables (ascendlab's emulation of `msprof op`).

    With `simulator` as the first word, write its timeline instead.
    """
    cores = _core_ids(options["core_id"])
    wanted = profiler.chosen_metrics(aic_metrics, _ON_DEVICE) or list(METRICS)

    def write(folder: Path, task: ProfiledTask, timeline: Timeline | None, suffix: str) -> None:
        write_tables(folder, task, timeline, [metric for metric in wanted if metric in METRICS], suffix)
        if timeline:
            log("INFO", f"Performance Summary Report:\n\n\t1) {timeline.bottleneck.advice}\n")
        rows = [
            f"\t{name}: {'NA' if value is None else f'{value:.6f}' if isinstance(value, float) else value}\n"
            for name, value in basic_information(task, timeline).items()
        ]
        log("INFO", f"Operator Basic Information:\n\n{''.join(rows)}")
        if timeline and _TIMELINE in wanted:
            _simulate(folder, timeline, cores, True, suffix)

    ctx.exit(_profile(write, options))


assert isinstance(command, profiler.WithMode)
command.mode = simulator
