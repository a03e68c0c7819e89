from pathlib import Path

import click

from ascendlab.errors import ArgumentError
from ascendlab.language import printable, tr
from ascendlab.trace import Launch, read_profiles


@click.command("profile")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--kernel", metavar="NAME", default="", help="Only the kernels whose names start with this.")
@click.option(
    "--beside", metavar="FILE", type=click.Path(path_type=Path), help="A saved launch, for its estimate."
)
def command(path: Path, kernel: str, beside: Path | None) -> None:
    """Summarise what msprof or the vendor's simulator wrote.

    PATH is their output folder, or an op_summary_*.csv, OpBasicInfo.csv or trace.json in it.
    """
    profiles, launch = read_profiles(path), Launch.load(beside) if beside else None
    if not (chosen := [one for one in profiles if one.kernel.lower().startswith(kernel.lower())]):
        raise ArgumentError(
            tr(
                "No kernel starts with {kernel!r}. There are {kernels}.",
                kernel=kernel,
                kernels=sorted({p.kernel for p in profiles}),
            )
        )
    click.echo(printable("\n\n".join(repr(one.beside(launch) if launch else one) for one in chosen)))
