import click

from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.custom_ops.definition import ANY_FAMILY
from ascendlab.findings import show
from ascendlab.language import listed, tr


@click.command("packages")
def command() -> None:
    """List the installed operator packages that programs find, in order of priority."""
    search = registry.search()
    for vendor in search.vendors:
        click.echo(f"{vendor.manifest.vendor}: {vendor.folder}")
        for operator in vendor.manifest.operators:
            chips = listed(operator.combinations, "").replace(ANY_FAMILY, tr("any chip"))
            line = tr("{operator}, for {chips}", operator=operator.name, chips=chips)
            if (first := search.find(operator.name)) and first[0] is not vendor:
                line = tr("{operator} (hidden by {folder})", operator=line, folder=first[0].folder)
            click.echo(f"  {line}")
    if not search.vendors:
        click.echo(tr("No package is on the search path."))
    for place in search.empty_places:
        click.echo(tr("note: {place}", place=place))
    for warning in {one for vendor in search.vendors for one in registry.priority_warnings(vendor)}:
        show(warning)
