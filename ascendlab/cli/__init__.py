"""The `ascendlab` command. Each module here is one subcommand, loaded only when it is called."""

import importlib
import pkgutil
from typing import Any

import click

from ascendlab.errors import AscendLabError
from ascendlab.system.processes import signals_as_interrupts


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with signals_as_interrupts():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except (AscendLabError, OSError) as error:
            if isinstance(error, AscendLabError) and error.is_labelled:
                click.echo(error, err=True)
                ctx.exit(1)
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ascendlab")
def main() -> None:
    """Learn Ascend operator development: real Ascend C and AscendCL, with or without an NPU."""
