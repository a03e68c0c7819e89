"""What the modes of `msprof` share: their console, their output folder and their options."""

import random
import shutil
import string
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ascendlab.errors import ArgumentError
from ascendlab.files import writing
from ascendlab.language import listed, tr

SETTINGS = {"help_option_names": ["-h", "--help"], "allow_interspersed_args": False}
SWITCH = click.Choice(["on", "off"], case_sensitive=False)


class WithMode(click.Command):
    """Its first word may name another command, as `op` does in `msprof op`; else that word is a program."""

    mode: click.Command

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args[:1] == [self.mode.name]:
            return self.mode.make_context(f"{info_name} {args[0]}", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)

    def invoke(self, ctx: click.Context) -> Any:
        return click.Command.invoke(ctx.command, ctx)


def without_effect(names: Iterable[str]) -> Callable[[click.Command], click.Command]:
    """Adds options of the vendor's for what is not emulated. Each says so, unless it is turned off."""

    def warn(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None and value.lower() != "off":
            log("WARN", tr("{option} is not emulated, and has no effect.", option=option.opts[0]))

    def add(command: click.Command) -> click.Command:
        command.params += [
            click.Option([f"--{name}"], expose_value=False, hidden=True, callback=warn) for name in names
        ]
        return command

    return add


def log(level: str, message: str) -> None:
    click.echo(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {f'[{level}]':7} {message}")


def say_emulated() -> None:
    log(
        "INFO", tr("This is ascendlab's emulated msprof. Every time is an estimate, and nothing is measured.")
    )


def chosen_metrics(text: str, known: Mapping[str, Iterable[str]]) -> list[str]:
    """`known` gives what each name of `--aic-metrics` stands for here, which may be nothing."""
    by_name, chosen = {name.lower(): list(parts) for name, parts in known.items()}, list[str]()
    for name in map(str.strip, text.split(",")):
        if name.lower() not in by_name:
            raise ArgumentError(
                tr("--aic-metrics takes {known}, and not {name!r}.", known=listed(known, "or"), name=name)
            )
        if not by_name[name.lower()]:
            log("WARN", tr("{option} is not emulated, and has no effect.", option=f"--aic-metrics={name}"))
        chosen += by_name[name.lower()]
    return list(dict.fromkeys(chosen))


def stamp() -> str:
    return time.strftime("%Y%m%d%H%M%S")


def letters() -> str:
    return "".join(random.choices(string.ascii_uppercase, k=16))


def check_output(parent: Path) -> Path:
    """Before the application runs, so that a long run is not lost."""
    parent = parent.expanduser().resolve()
    with writing(parent):
        parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=parent).close()
    return parent


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft, which becomes `path` only when it is whole."""
    draft = path.with_name(f".{path.name}.tmp")
    with writing(path):
        try:
            draft.mkdir(parents=True)
            yield draft
            draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
