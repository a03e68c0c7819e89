from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.findings.render import to_text
from ascendlab.language import printable, tr
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.trace.pipes import PIPE_ORDER

_COLUMNS = 72


def _echo(text: str) -> None:
    click.echo(printable(text))


def _lanes(launch: Launch, core: int) -> Iterator[str]:
    timeline, events = launch.timeline(), launch.trace.events
    mine = (events["core"] == core) & (events["kind"] == Kind.WORK)
    if not mine.any():
        yield tr("Timeline of {core}: it ran no instruction.", core=launch.cores.name(core))
        return
    first, last = timeline.start[mine].min(), timeline.end[mine].max()
    yield tr(
        "Timeline of {core}, {first:,.2f} to {last:,.2f} µs; a digit is a tile's last:",
        core=launch.cores.name(core),
        first=first,
        last=last,
    )
    moments = first + (np.arange(_COLUMNS) + 0.5) * (last - first) / _COLUMNS
    for name in PIPE_ORDER:
        if len(work := np.flatnonzero(mine & (events["pipe"] == PIPES.index(name)))):
            latest = work[np.maximum(np.searchsorted(timeline.start[work], moments, "right") - 1, 0)]
            busy = (timeline.start[latest] <= moments) & (moments < timeline.end[latest])
            yield f"  {name:<5}{''.join(np.where(busy, (timeline.tile[latest] % 10).astype(str), '.'))}"


@click.command("show")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--core", type=click.IntRange(0), help="The core to draw. By default, the one that ends last.")
@click.option("--source", is_flag=True, help="Print the kernel's source too.")
@click.option(
    "--chrome-trace",
    metavar="OUT.json",
    type=click.Path(path_type=Path),
    help="Export the timeline for Perfetto.",
)
def command(file: Path, core: int | None, source: bool, chrome_trace: Path | None) -> None:
    """Show a saved launch: its findings, output and estimated timeline.

    FILE comes from `launch.save(path)` or `ascendlab run --save-launches DIR`. Nothing in it is run.
    """
    launch = Launch.load(file)
    ends = launch.timeline().core_end
    if core is not None and core >= len(ends):
        raise ArgumentError(
            tr("--core is {core}, and this launch has cores 0 to {last}.", core=core, last=len(ends) - 1)
        )
    _echo(str(launch))
    for finding in launch.findings:
        _echo(f"\n{to_text(finding)}")
    if launch.output:
        _echo(f"\n{tr('Output:')}\n{launch.output.rstrip()}")
    _echo("\n" + "\n".join(_lanes(launch, int(ends.argmax()) if core is None else core)))
    for name, text in launch.sources.items() if source else ():
        _echo(f"\n{name}:")
        _echo("\n".join(f"{number:>5} | {line}" for number, line in enumerate(text.split("\n"), 1)))
    if chrome_trace:
        launch.export_chrome_trace(chrome_trace)
