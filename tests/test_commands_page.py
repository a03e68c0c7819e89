"""docs/commands.md agrees with the commands."""

import re
from pathlib import Path
from unittest.mock import Mock

import click
import pytest

from ascendlab import cli
from ascendlab.cann.toolkit import UNASKED_VARIABLE
from ascendlab.findings import report
from ascendlab.notebook import kernel_extension, magics
from ascendlab.projects import atc, installer
from ascendlab.spec.chips import CHIPS
from ascendlab.stand_in.commands import bisheng_options, msopgen
from tests.commands import execute

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/commands.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^##+ ([^\n]+)\n(.*?)(?=^##|\Z)", PAGE))


def _flags_by_heading():
    def walk(name, command):
        if isinstance(command, click.Group):
            context = click.Context(command)
            for inner in command.list_commands(context):
                yield from walk(f"{name} {inner}", command.get_command(context, inner))
        elif command.help != "Not emulated.":
            yield f"`{name}`", command

    commands = dict([*walk("ascendlab", cli.main), *walk("msopgen", msopgen.command)])
    commands |= {"`%%ascendc`": magics._options, "A package's `.run` file": installer.install}
    return {
        heading: {flag for option in command.params for flag in option.opts if flag.startswith("-")}
        for heading, command in commands.items()
    }


FLAGS = _flags_by_heading()


def _listed_flags(heading):
    first_cells = re.findall(r"(?m)^\| (.*?) \|", SECTIONS[heading])
    return set(re.findall(r"`(-[\w-]+)", " ".join(first_cells)))


@pytest.mark.parametrize("heading", FLAGS)
def test_a_command_has_a_section_with_exactly_its_flags(heading):
    assert _listed_flags(heading) == FLAGS[heading]


def test_no_section_is_for_a_command_that_is_gone():
    assert {heading for heading in SECTIONS if heading.startswith(("`ascendlab", "`msopgen"))} <= FLAGS.keys()


def test_the_flags_that_the_vendors_commands_accept_are_listed():
    assert {f"--{name}" for name in (*atc._NO_EFFECT, *atc._PRECISION)} <= _listed_flags("`atc`")
    accepted = {flag.rstrip("=") for flag in (*bisheng_options._WITH_VALUE, *bisheng_options._IGNORED)}
    assert accepted <= _listed_flags("`bisheng`")
    assert {f"dav-{chip.arch}" for chip in CHIPS} == set(re.findall(r"dav-\d+", SECTIONS["`bisheng`"]))


def test_every_magic_is_listed():
    kernel_extension.load_ipython_extension(shell := Mock())
    names = [f"`%%{call.args[0].__name__}`" for call in shell.register_magic_function.call_args_list]
    assert set(names) == {heading for heading in SECTIONS if heading.startswith("`%%")}


def test_every_make_target_is_listed():
    targets = re.search(r"(?m)^\.PHONY:(.*)", (ROOT / "Makefile").read_text("utf-8"))[1].split()
    assert set(re.findall(r"`make ([\w-]+)", SECTIONS["Make targets"])) == set(targets)


def test_every_variable_is_listed():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "ascendlab").rglob("*.py"))
    read = re.findall(r'(?:environ\.get\(|envvar=|VARIABLE = )"([A-Z]\w+)"', source)
    not_settings = {
        report.HISTORY_VARIABLE,
        report.JOURNAL_VARIABLE,
        report.SAVE_VARIABLE,
        report.TIMED_VARIABLE,
        report.WATCH_VARIABLE,
    }
    not_settings |= {"ASCENDLAB_TIMEOUT_SETTING", "CONDA_EXE", UNASKED_VARIABLE, "PATH", "SEED", "SHELL"}
    assert "ASCENDLAB_LANG" in read
    assert set(read) - not_settings <= set(re.findall(r"`(\w+)`", SECTIONS["Environment variables"]))


def test_links_to_sections_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.+)", (ROOT / "docs" / page).read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\(([\w.-]*)#([^)]+)\)", PAGE)
    assert links and [link for link in links if link[1] not in anchors(link[0] or "commands.md")] == []


@pytest.mark.slow
def test_the_examples_run(opp, tmp_path):
    [script] = re.findall(r"(?s)```sh\n(.*?)```", PAGE)
    result = execute("bash", "-ec", script, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("block 1\n") == 3  # From run, show and ./hello.
    assert "AddCustom, for ascend910b" in result.stdout and "数据竞争" in result.stdout
    written = ["report.json", "trace.json", "Skeleton/op_kernel/add_custom.cpp", "models/*.om"]
    assert [pattern for pattern in written if not list(tmp_path.glob(pattern))] == []


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("ascendlab explain nothing", 1),
        ("ascendlab explain --nothing", 2),
        ("echo 'int main() { return 7; }' > p.cpp; ascendlab run p.cpp", 7),
        ("echo 'int main() { *(int*)0 = 1; }' > p.cpp; ascendlab run p.cpp", 139),
        ('eval "$(ascendlab env)"; atc --model=net.onnx', 255),
    ],
)
def test_exit_statuses(command, status, tmp_path):
    assert execute("bash", "-c", command, cwd=tmp_path).returncode == status
