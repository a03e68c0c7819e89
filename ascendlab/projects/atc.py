"""The `atc` command: single-operator JSON to model files, in the emulator's own format."""

import sys
from pathlib import Path

import click

from ascendlab.emulator.runtime.models.model import MAGIC, to_bytes
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind
from ascendlab.language import tr, translatable
from ascendlab.projects.singleop import AtcError, convert, read_entries
from ascendlab.spec.chips import Chip, find_chip

__all__ = ["AtcError", "build_models"]

_FILE = OutputKind(translatable("a model that ascendlab wrote"), MAGIC)
_FAILED = 255
_NO_EFFECT = (
    "log",
    "op_select_implmode",
    "optypelist_for_implmode",
    "op_compiler_cache_mode",
    "op_compiler_cache_dir",
    "op_debug_level",
    "debug_dir",
    "core_type",
    "aicore_num",
    "deterministic",
)
"""Options about logs, caches and the choice among equivalent kernels, of which the emulator has none."""
_PRECISION = ("precision_mode", "precision_mode_v2")
_KEEPS_PRECISION = ("must_keep_origin_dtype", "allow_fp32_to_fp16", "origin")
_CONFLICTS = {
    "framework": None,
    "insert_op_conf": None,
    "model": None,
    "display_model_info": "0",
    "mode": "0",
}
"""What cannot go with --singleop, but for this one value."""


def build_models(description: str | Path, output: str | Path, soc: str | Chip) -> list[Path]:
    """What `atc --singleop=DESCRIPTION --output=OUTPUT --soc_version=SOC` does. Returns the files written.

    Nothing is written unless every entry converts.
    """
    try:
        chip = soc if isinstance(soc, Chip) else find_chip(soc)
    except ArgumentError as error:
        raise AtcError("E10001", f"--soc_version: {error}") from None
    files: dict[Path, bytes] = {}
    warnings: dict[str, None] = {}
    for index, entry in enumerate(read_entries(Path(description))):
        converted = convert(index, entry, chip)
        path = Path(output) / converted.file_name
        if path in files:
            raise AtcError(
                "E10032",
                tr(
                    "Entry {index} has the name of an earlier one, and would replace its {file}.",
                    index=index,
                    file=path.name,
                ),
            )
        files[path] = to_bytes(converted.model)
        warnings |= dict.fromkeys(converted.warnings)
    for warning in warnings:
        click.echo(warning)
    try:
        for path in files:
            _FILE.check(path)
        for path, content in files.items():
            _FILE.write(path, content)
    except ArgumentError as error:
        raise AtcError("E10001", f"--output: {error}") from None
    except OSError as error:
        raise AtcError(
            "E10001",
            tr(
                "--output: cannot write into the directory {output}: {reason}.",
                output=output,
                reason=error.strerror,
            ),
        ) from None
    return list(files)


def _options(words: tuple[str, ...]) -> dict[str, str]:
    options, rest = {}, iter(words)
    for word in rest:
        if not word.startswith("-"):
            raise AtcError(
                "E10001",
                tr("{word!r} is not an option. Write --name=value, with no space around the =.", word=word),
            )
        name, equals, value = word.lstrip("-").partition("=")
        options[name] = value if equals else next(rest, "")
    return options


def _run(options: dict[str, str]) -> None:
    if "singleop" not in options and options.keys() & {"model", "framework", "om"}:
        raise AtcError(
            "E10001", tr("Converting a whole network (--model) is not emulated; only --singleop is.")
        )
    for name in ("singleop", "output", "soc_version"):
        if not options.get(name):
            raise AtcError(
                "E10007",
                tr("--{name} is required: atc --singleop=FILE --output=DIR --soc_version=CHIP", name=name),
            )
    for name, value in options.items():
        if name in _CONFLICTS:
            if value != _CONFLICTS[name]:
                raise AtcError(
                    "E10001",
                    tr("--{name}={value} cannot be used together with --singleop.", name=name, value=value),
                )
        elif name in _PRECISION:
            if value not in _KEEPS_PRECISION:
                click.echo(
                    tr(
                        "Warning: --{name}={value} is not emulated; the models compute in the JSON's types.",
                        name=name,
                        value=value,
                    )
                )
        elif name not in ("singleop", "output", "soc_version", *_NO_EFFECT):
            raise AtcError("E10001", tr("The option --{name} is not emulated.", name=name))
    for path in build_models(options["singleop"], options["output"], options["soc_version"]):
        click.echo(tr("Wrote {file} (ascendlab's emulated format; no NPU can load it)", file=path.name))


@click.command("atc", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument(
    "words", nargs=-1, metavar="--singleop=FILE --output=DIR --soc_version=CHIP", type=click.UNPROCESSED
)
def command(words: tuple[str, ...]) -> None:
    """Convert each operator that FILE describes into a model in DIR, for ascendlab's emulator."""
    click.echo("ATC start working now, please wait for a moment.")
    try:
        _run(_options(words))
    except AtcError as error:
        click.echo(
            f"ATC run failed, Please check the detail log, Try 'atc --help' for more information\n{error}"
        )
        sys.exit(_FAILED)
    click.echo("ATC run success, welcome to the next use.")
