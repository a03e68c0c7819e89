"""The vendor's commands that are not emulated. Each says what to use instead."""

import click

from ascendlab.errors import AscendLabError
from ascendlab.language import tr, translatable

_FINDINGS = translatable("A failed kernel is explained on standard error, and in plog.")
_TIMELINE = translatable("`msprof op simulator ./program` gives an estimated timeline.")
INSTEAD = {
    "msdebug": translatable("Build with `-g -O0`, and run the program under gdb."),
    "msobjdump": translatable("Kernels are built for this CPU, so use `readelf` or `objdump`."),
    "msopst": translatable(
        "Install the package, and call the operator from Python or through its aclnn functions."
    ),
    "optype_collector": translatable("`ascendlab packages` lists the installed operators."),
    "show_kernel_debug_data": translatable("`printf` and `DumpTensor` print straight to the terminal."),
    **dict.fromkeys(("asys", "msaicerr", "msnpureport"), _FINDINGS),
    **dict.fromkeys(("cannsim", "mskpp"), _TIMELINE),
}


@click.command(
    add_help_option=False, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.pass_context
def command(ctx: click.Context) -> None:
    raise AscendLabError(
        tr("ascendlab does not emulate this command. {instead}", instead=tr(INSTEAD[str(ctx.info_name)]))
    )
