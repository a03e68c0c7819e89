import difflib
import textwrap

import click

from ascendlab.errors import ArgumentError
from ascendlab.findings.kinds import all_kinds
from ascendlab.language import listed, sentences, tr, translatable

_KERNEL_SETTING = translatable(
    """The examples are part of a kernel that already has a TPipe `pipe`, two GlobalTensor<float> `xGm`
and `zGm` of 256 elements, and two LocalTensor<float> `a` and `b` of 64 elements, of which `a` holds data."""
)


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
            click.echo(f"{entry.name:22}{tr(entry.title)}")
        return
    found = kinds.get(kind.lower().replace("_", "-"))
    if found is None:
        close = difflib.get_close_matches(kind, kinds, n=1)
        hint = (
            tr("Did you mean {kind}?", kind=close[0])
            if close
            else tr("The kinds are {kinds}.", kinds=listed(kinds, ""))
        )
        raise ArgumentError(sentences(tr("There is no kind of finding called {kind!r}.", kind=kind), hint))
    paragraphs = [
        f"{found.name}: {tr(found.title)}",
        tr(found.summary),
        tr("On an NPU: {symptom}.", symptom=tr(found.on_npu)),
        *([tr(_KERNEL_SETTING)] if found.in_kernel else []),
        tr("Wrong:"),
        _example(found.wrong),
        tr("Right:"),
        _example(found.right),
        tr("More: lesson {lesson}.", lesson=tr(found.lesson)),
    ]
    click.echo("\n\n".join(paragraphs))
