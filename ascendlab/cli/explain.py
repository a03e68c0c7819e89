import difflib
import textwrap

import click

from ascendlab.errors import ArgumentError
from ascendlab.findings.kinds import Kind, all_kinds
from ascendlab.language import sentences, tr, translatable
from ascendlab.reference.entries import entries, last_name, lookup, pages
from ascendlab.spec.chips import chosen_chip

_KERNEL_SETTING = translatable(
    """The examples are part of a kernel that already has a TPipe `pipe`, two GlobalTensor<float> `xGm`
and `zGm` of 256 elements, and two LocalTensor<float> `a` and `b` of 64 elements, of which `a` holds data."""
)


def _example(section: str) -> str:
    return textwrap.indent(
        "\n".join(line for line in section.splitlines() if not line.startswith("```")), "    "
    )


def _about_kind(found: Kind) -> str:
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
    return "\n\n".join(paragraphs)


def _about_calls(names: list[str], soc: str | None) -> str:
    from ascendlab.reference.describing import describe_all  # It loads the compiler.

    return describe_all(names, chosen_chip(soc))


def _index() -> str:
    kinds = "\n".join(f"{kind.name:22}{tr(kind.title)}" for kind in all_kinds().values())
    calls = (
        textwrap.fill(
            " ".join(name for entry in page for name in entry.names), 110, initial_indent=f"{tr(title)}\n"
        )
        for title, page in pages().items()
    )
    return "\n\n".join([kinds, *calls])


def _unknown(name: str) -> ArgumentError:
    from ascendlab.compiler.diagnostics import why_absent

    known = {one.lower(): one for one in (*all_kinds(), *map(last_name, entries()))}
    close = difflib.get_close_matches(last_name(name).lower(), known, n=1)
    hint = (
        tr("Did you mean {kind}?", kind=known[close[0]])
        if close
        else tr("`ascendlab explain` lists them all.")
    )
    missing = tr("There is no kind of finding, and no emulated call, called {name!r}.", name=name)
    return ArgumentError(why_absent(last_name(name)) or sentences(missing, hint))


@click.command("explain")
@click.argument("name", required=False)
@click.option("--soc", metavar="CHIP", help="The chip whose element types are shown.")
def command(name: str | None, soc: str | None) -> None:
    """Explain a kind of finding, or an Ascend C call such as DataCopyPad. Without NAME, list them all."""
    if name is None:
        click.echo(_index())
    elif kind := all_kinds().get(name.lower().replace("_", "-")):
        click.echo(_about_kind(kind))
    elif calls := lookup(name):
        click.echo(_about_calls(calls, soc))
    else:
        raise _unknown(name)
