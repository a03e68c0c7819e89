"""Refuses a kernel that was built for another chip. native/aicore/recording.cpp chooses a program's default."""

from ascendlab.emulator.runtime.refusal import RT_PARAM_INVALID, Refusal
from ascendlab.language import tr
from ascendlab.spec.chips import Chip, find_chip


def check_runs_on(chip: Chip, kernel: str, built_for: str) -> None:
    """The chips of one architecture run the same code. A kernel of an earlier release does not say."""
    if built_for and (built := find_chip(built_for.split()[0])).arch != chip.arch:
        raise Refusal(
            RT_PARAM_INVALID,
            tr(
                "`{kernel}` is built for an {built} (dav-{built_arch}), but this chip is an {chip} (dav-{arch})",
                kernel=kernel,
                built=built.name,
                built_arch=built.arch,
                chip=chip.name,
                arch=chip.arch,
            ),
            kind="wrong-chip",
            help=tr(
                "run it with ASCENDLAB_SOC={built}, or build it again with `--npu-arch=dav-{arch}` or "
                "SOC_VERSION={chip}",
                built=built.name,
                arch=chip.arch,
                chip=chip.name,
            ),
        )
