import difflib
import textwrap

import click

from ascendlab.errors import ArgumentError
from ascendlab.findings.kinds import all_kinds

_KERNEL_SETTING = """The examples are part of a kernel that already has a TPipe `pipe`, two GlobalTensor<float> `xGm`
and `zGm` of 256 elements, and two LocalTensor<float> `a` and `b` of 64 elements, of which `a` holds data.
"""


def _example(section: str) -> str:
    return textwrap.indent(
        "\n".join(line for line in section.splitlines() if not line.startswith("```")), "    "
    )


@click.command("explain")
@click.argument("kind", required=False)
def command(kind: str | None) -> None:
    """Explain a kind of finding, with a wrong and a right example. Without KIND, list the kinds."""
    kinds = all_kinds()
    if kind is None:
        for entry in kinds.values():
            click.echo(f"{entry.name:22}{entry.title}")
        return
    found = kinds.get(kind.lower().replace("_", "-"))
    if found is None:
        close = difflib.get_close_matches(kind, kinds, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The kinds are {', '.join(kinds)}."
        raise ArgumentError(f"There is no kind of finding called {kind!r}. {hint}")
    click.echo(f"{found.name}: {found.title}\n\n{found.summary}\n\nOn an NPU: {found.on_npu}.\n")
    if found.in_kernel:
        click.echo(_KERNEL_SETTING)
    click.echo(f"Wrong:\n\n{_example(found.wrong)}\n\nRight:\n\n{_example(found.right)}\n")
    click.echo(f"More: lesson {found.lesson}.")
