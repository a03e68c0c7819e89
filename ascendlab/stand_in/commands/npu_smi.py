"""The `npu-smi` command of the emulated CANN tree. What only hardware has, such as a temperature, is NA."""

from collections.abc import Mapping

import click

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, padded, tr
from ascendlab.spec.chips import MIB, Chip, chosen_chip

_WIDTHS = (27, 15, 52)
_VERSION = "emulated"

_Fields = Mapping[str, object]


def _names(chip: Chip) -> tuple[str, _Fields]:
    """Its name in the table, and the fields from which scripts put its full name together."""
    name, _, model = chip.name.partition("_")
    if model:
        return name, {"NPU Name": model, "Chip Name": name}
    name = name.removeprefix("Ascend")
    return name, {"Chip Type": "Ascend", "Chip Name": name}


def _memory(chip: Chip) -> str:
    return "HBM" if chip.split_cores else "DDR"


def _table(chip: Chip) -> list[str]:
    def row(*cells: str) -> str:
        widths = _WIDTHS if len(cells) > 1 else (sum(_WIDTHS) + 2,)
        return (
            "|" + "|".join(padded(f" {cell}", room) for cell, room in zip(cells, widths, strict=True)) + "|"
        )

    thin, thick = ("+" + "+".join(mark * room for room in _WIDTHS) + "+" for mark in "-=")
    size = f"0    / {chip.memory_bytes // MIB}"
    heading, usage = ("HBM-Usage(MB)", f"{'0    / 0':18}{size}") if chip.split_cores else ("", size)
    return [
        f"+{'-' * (sum(_WIDTHS) + 2)}+",
        row(f"{f'npu-smi {_VERSION}':33}Version: {_VERSION}"),
        thin,
        row("NPU   Name", "Health", "Power(W)    Temp(C)           Hugepages-Usage(page)"),
        row("Chip", "Bus-Id", f"AICore(%)   Memory-Usage(MB)  {heading}"),
        thick,
        row(f"0     {_names(chip)[0]}", "OK", "NA          NA                0    / 0"),
        row("0", "NA", f"0           {usage}"),
        thick,
        thin,
        row("NPU     Chip", "Process id", "Process name             | Process memory(MB)"),
        thick,
        row("No running processes found in NPU 0"),
        thick,
    ]


def _topics(chip: Chip) -> dict[str, _Fields]:
    capacity, used = f"{_memory(chip)} Capacity(MB)", {f"{_memory(chip)} Usage Rate(%)": 0}
    size, idle = {capacity: chip.memory_bytes // MIB}, {"Aicore Usage Rate(%)": 0}
    clock = {"Aicore Freq(MHZ)": chip.clock_mhz, "Aicore Count": chip.cube_cores}
    return {
        "board": {**_names(chip)[1], "Product Name": _VERSION, "Software Version": _VERSION},
        "common": {**used, **idle, **clock, "Temperature(C)": "NA"},
        "health": {"Health": "OK"},
        "memory": size,
        "power": {"NPU Real-time Power(W)": "NA"},
        "proc-mem": {},
        "product": {"Product Type": _VERSION},
        "temp": {"NPU Temperature (C)": "NA"},
        "usages": {**size, **used, **idle},
    }


def _lines(fields: _Fields) -> list[str]:
    return [f"\t{name:31}: {value}" for name, value in fields.items()]


def _topic(chip: Chip, topic: str, device: int | None, part: int | None) -> list[str]:
    topics = _topics(chip)
    if topic not in topics:
        raise ArgumentError(
            tr("-t {topic} is not emulated. Choose {known}.", topic=topic, known=listed(topics, "or"))
        )
    if device is None:
        raise ArgumentError(tr("-t needs the device too. Add -i 0."))
    lines = _lines({"NPU ID": 0, **({"Chip Count": 1} if part is None else {"Chip ID": 0}), **topics[topic]})
    return lines + ["\tNo process in device."] * (topic == "proc-mem")


class _OnlyInfo(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in ("set", "reset", "upgrade", "clear"):
            raise ArgumentError(
                tr("`{name}` changes hardware, and is not emulated. Only `info` is.", name=cmd_name)
            )
        return super().get_command(ctx, cmd_name)


@click.group(cls=_OnlyInfo, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(_VERSION, "-v", "--version", message="npu-smi version: %(version)s (ascendlab)")
def command() -> None:
    """Describe the emulated chip (ascendlab's emulation of npu-smi)."""


@command.command()
@click.option("-l", "listing", is_flag=True, help="List the devices.")
@click.option("-m", "mapping", is_flag=True, help="List the chips of each device.")
@click.option("-t", "topic", help="What to show, such as board or memory.")
@click.option("-i", "device", type=int, help="The device: 0.")
@click.option("-c", "part", type=int, help="The chip of that device: 0.")
def info(listing: bool, mapping: bool, topic: str | None, device: int | None, part: int | None) -> None:
    """Show the one device, which ASCENDLAB_SOC chooses."""
    chip = chosen_chip()
    if device or part:
        raise ArgumentError(tr("The emulator has one device with one chip: use -i 0 and -c 0."))
    if listing:
        lines = [*_lines({"Total Count": 1}), "", *_lines({"NPU ID": 0, "Chip Count": 1})]
    elif mapping:
        name = _names(chip)[0]
        rows = [("NPU ID", "Chip ID", "Chip Logic ID", "Chip Name")]
        rows.append(("0", "0", "0", name if name.startswith("Ascend") else f"Ascend {name}"))
        lines = ["\t" + "".join(f"{cell:31}" for cell in row).rstrip() for row in rows]
    else:
        lines = _topic(chip, topic, device, part) if topic else _table(chip)
    click.echo("\n".join(lines))
    # Scripts parse the short forms line by line, and search the table for digits and for the chip's name.
    notice = tr("This device is emulated by ascendlab, on the CPU. ASCENDLAB_SOC chooses it.")
    click.echo(notice, err=bool(listing or mapping or topic))
