import re

import pytest
from click.testing import CliRunner

from ascendlab.errors import ArgumentError
from ascendlab.spec.chips import CHIPS
from ascendlab.stand_in.commands import not_emulated, npu_smi
from ascendlab.stand_in.layout import COMMANDS


def info(arguments, chip="Ascend910B4"):
    words = ["info", *arguments.split()]
    return CliRunner().invoke(npu_smi.command, words, env={"ASCENDLAB_SOC": chip}, catch_exceptions=False)


@pytest.mark.parametrize("chip", [chip.name for chip in CHIPS])
def test_the_board_gives_the_chips_name_by_the_vendors_recipe(chip):
    fields = dict(re.findall(r"\t(.*?) +: (.*)", info("-t board -i 0 -c 0", chip).stdout))
    name = fields["Chip Name"]
    assert chip == (f"{name}_{fields['NPU Name']}" if "NPU Name" in fields else fields["Chip Type"] + name)


def test_the_table_and_the_lists():
    shown = info("").stdout
    assert re.search(r"(?m)^\| 0 +910B4 +\| OK", shown) and "/ 32768" in shown and "emulated" in shown
    assert len({len(row) for row in shown.splitlines() if row[0] in "+|"}) == 1
    assert info("-m").stdout.splitlines()[1].split() == ["0", "0", "0", "Ascend", "910B4"]
    assert re.search(r"Total Count +: 1", info("-l").stdout) and "emulated" in info("-l").stderr


@pytest.mark.parametrize(
    ("arguments", "said"), [("-t board -i 1", "one device"), ("-t ecc -i 0", "not emulated")]
)
def test_what_the_device_lacks_is_refused(arguments, said):
    with pytest.raises(ArgumentError, match=said):
        info(arguments)


def test_a_command_that_is_not_emulated_names_another(run):
    assert {name for name, module in COMMANDS.items() if module == not_emulated.__name__} == set(
        not_emulated.INSTEAD
    )
    result = run("msdebug", "--help", "./demo")
    assert result.returncode == 1 and re.fullmatch(r"msdebug: .*not emulate.*gdb.*\n", result.stderr)
