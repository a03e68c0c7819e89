import click

from ascendlab.packages import registry
from ascendlab.packages.definition import ANY_FAMILY


@click.command("packages")
def command() -> None:
    """List the installed operator packages that programs find, in order of priority."""
    search = registry.search()
    for vendor in search.vendors:
        click.echo(f"{vendor.manifest.vendor}: {vendor.folder}")
        for operator in vendor.manifest.operators:
            chips = ", ".join(operator.combinations).replace(ANY_FAMILY, "any chip")
            first = search.find(operator.name)
            hidden = f" (hidden by {first[0].folder})" if first and first[0] is not vendor else ""
            click.echo(f"  {operator.name}, for {chips}{hidden}")
    if not search.vendors:
        click.echo("No package is on the search path.")
    for place in search.empty_places:
        click.echo(f"note: {place}")
