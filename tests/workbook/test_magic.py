import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from ascendlab import projects, workbook
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.findings import Finding, Place, to_html, to_text
from ascendlab.jupyter import Cell
from ascendlab.kernels import CompileError, failed_cell

PROGRAM = """#include <cstdio>
#include "acl/acl.h"
__global__ __vector__ void put(__gm__ int* out) { *out = 1; }
int main() {
    aclrtSetDevice(0);
    put<<<1, nullptr, nullptr>>>(nullptr);
    printf("%d\\n", aclrtSynchronizeStream(nullptr));
    aclrtFree(nullptr);
}"""


@pytest.fixture(scope="module")
def shell():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "ascendlab")
    yield shell
    InteractiveShell.clear_instance()


def test_a_cell_defines_its_kernels_and_an_edit_replaces_them(shell):
    out = np.zeros(1, np.int32)
    for operator, expected in (("+", 10), ("*", 21)):
        cell = (
            f"// no int main() here\n__global__ void combine(__gm__ int* out) {{ *out = LEFT {operator} 7; }}"
        )
        shell.run_cell_magic("ascendc", "-D LEFT=3", cell)
        shell.user_ns["combine"][1](out)
        assert out[0] == expected


@pytest.mark.parametrize("ending", ["", "int main() {}"])
def test_an_error_is_at_the_line_that_the_editor_shows(shell, ending):
    with pytest.raises(CompileError) as error:
        shell.run_cell_magic("ascendc", "", f"int a;\nint b = c;\n{ending}")
    assert [(finding.file, finding.line) for finding in error.value.findings] == [("<cell>", 3)]
    assert not any("ascendlab/" in line for line in error.value._render_traceback_())


def test_a_cell_with_a_main_runs_and_its_findings_quote_the_cell(shell, found, capsys):
    shell.run_cell_magic("ascendc", "", PROGRAM)
    assert capsys.readouterr().out == "507015\n"
    assert [(f.kind, f.file, f.line) for f in found] == [
        ("crash", "<cell>", 4),
        ("invalid-argument", "<cell>", 9),
    ]
    assert found[1].place.text == "    aclrtFree(nullptr);"


@pytest.mark.parametrize("line", ["--tiemout 3", "--timeout 0", "-I 'no such folder'", "-D 'open"])
def test_a_wrong_option_shows_the_usage(shell, line):
    with pytest.raises(ArgumentError, match="Usage: %%ascendc"):
        shell.run_cell_magic("ascendc", line, "int a;")


@pytest.mark.parametrize("name", ["headers", "ops.KERNEL_FOLDER"])
def test_an_option_whose_variable_was_lost_in_a_restart_says_so(shell, name):
    with pytest.raises(ArgumentError, match=f"Python has no `{name}`.*restart"):
        shell.run_cell_magic("ascendc", f'-I "{{{name}}}"', "int a;")


def test_a_findings_text_stays_text_in_html():
    evil = "<img src=x onerror=alert(1)>"
    finding = Finding(
        "race", "error", f"`{evil}`", Place(evil, 1, evil, label=evil), notes=(evil,), help=evil
    )
    assert "<img" not in to_html(finding) and to_html(finding).count("&lt;img") == 6


def test_the_underline_allows_for_tabs_and_wide_characters():
    lines = to_text(Finding("race", "error", "", Place("a.asc", 7, "\t/* 加法 */ Add(z);", "Add"))).split(
        "\n"
    )
    assert lines[3:5] == ["7 |     /* 加法 */ Add(z);", "  | " + " " * 15 + "^^^"]


def test_a_cell_with_a_main_finds_installed_packages(shell, opp, found, capsys, tmp_path):
    projects.install(projects.build(workbook.data("operator_project/AddCustom"), out=tmp_path))
    program = """#include <cstdio>
#include "aclnn_add_custom.h"
int main() { printf("%d", aclnnAddCustomGetWorkspaceSize(nullptr, nullptr, nullptr, nullptr, nullptr)); }"""
    shell.run_cell_magic("ascendc", "", program)
    assert capsys.readouterr().out == "161001"


PUT = "__global__ void put(__gm__ int* out) { *out = 1; }"


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ("", PUT.replace("1;", "2")),
        ("", PUT.replace("__global__ void", "__global viod")),
        ("--timeout soon", PUT),
    ],
)
def test_a_name_whose_cell_failed_says_so_until_the_cell_is_fixed(shell, line, cell):
    out, names = np.zeros(1, np.int32), shell.user_ns
    shell.run_cell_magic("ascendc", "", f"{PUT}\n__global__ void other() {{}}")
    with pytest.raises(AscendLabError):
        shell.run_cell_magic("ascendc", line, cell)
    for use in (lambda: names["put"][1](out), lambda: names["put"].launch(1, out)):
        with pytest.raises(AscendLabError, match="`put` cannot be launched.*failed to compile"):
            use()
    assert out[0] == 0 and names["other"][1]().ok
    shell.run_cell_magic("ascendc", "", PUT)
    assert names["put"][1](out).ok and out[0] == 1


def test_a_failed_cell_takes_all_of_its_kernels_and_no_other_variable(shell, monkeypatch):
    monkeypatch.setattr(failed_cell, "running_cell", lambda: Cell(1, "one cell"))
    shell.run_cell_magic("ascendc", "", PUT)
    shell.user_ns["data"] = 5
    with pytest.raises(CompileError):
        shell.run_cell_magic("ascendc", "", "__global__ void data() {} __global__ void never_built() { x }")
    assert shell.user_ns["data"] == 5
    assert all("cannot be launched" in repr(shell.user_ns[name]) for name in ("put", "never_built"))


def test_a_timeout_names_the_cells_own_flag(shell, found):
    shell.run_cell_magic("ascendc", "--timeout 0.1", "__global__ void spin() { for (;;) {} }")
    shell.user_ns["spin"][1]()
    assert "`%%ascendc --timeout 1`" in found[0].help


CELL = f"%%ascendc\nconstexpr int N = 1;\n{PUT}"


@pytest.fixture
def run_as(shell, monkeypatch):
    """Runs text as the cell with this id, or with none. Returns whether it succeeded."""

    def run(cell, text):
        monkeypatch.setattr(failed_cell, "running_cell", lambda: cell and Cell(1, cell))
        return shell.run_cell(text).success

    return run


@pytest.mark.parametrize("cell", [None, "own"])
@pytest.mark.parametrize(
    "broken",
    [
        CELL + " oops",
        f"size = 8\n{CELL}",
        CELL.replace("%%ascendc", "%%ascend"),
        CELL.replace("%%ascendc", "%ascendc"),
        CELL.replace("%%ascendc", ""),
        CELL.replace("constexpr", "/* todo\n"),
        CELL + " oops int main() {}",
    ],
)
def test_no_form_of_a_failed_cells_kernel_runs(shell, run_as, cell, broken):
    out = np.zeros(1, np.int32)
    assert run_as(cell, CELL) and run_as("next", "big = put.with_constants(N=2); same = put; go = put[1]")
    assert not run_as(cell, broken)
    launches = ("put[1]", "big[1]", "same[1]", "go")
    for launch in launches:
        with pytest.raises(AscendLabError, match="`put` cannot be launched"):
            shell.ev(launch)(out)
    assert out[0] == 0 and run_as(cell, CELL)
    assert all(shell.ev(launch)(out).ok for launch in launches)


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize(
    "other",
    [
        "%%ascendc\n__aicore__ inline void put(__gm__ int* a) {}\n__global__ void other() { oops }",
        "%%ascendc\n__global__ void other(__gm__ int* a) { put((__gm__ int*)a); }",
        f"kernels.compile('''{PUT}'''",
        f"size = 8\n%%check reverse\n{PUT}",
    ],
)
def test_an_unrelated_failure_leaves_a_kernel_alone(shell, run_as, ids, other):
    assert run_as(ids and "own", CELL) and not run_as(ids and "other", other)
    assert shell.user_ns["put"][1](np.zeros(1, np.int32)).ok


@pytest.mark.parametrize("above", ["# 我的\n", "\n\n", "// a\n/* b\n c */\n", "  \r\n# a\r\n"])
def test_comments_may_stand_above_the_magic_and_lines_keep_their_numbers(shell, above):
    error = shell.run_cell(f"{above}%%ascendc\nint a;\nint b = c;").error_in_exec
    assert [finding.line for finding in error.findings] == [above.count("\n") + 3]


@pytest.mark.parametrize(
    ("cell", "advice"),
    [
        (f'#include "kernel_operator.h"\n{CELL}', "only comments may stand above it"),
        (PUT, "Make `%%ascendc` the first"),
    ],
)
def test_a_misplaced_or_missing_magic_is_explained(shell, capsys, cell, advice):
    assert not shell.run_cell(cell).success and advice in capsys.readouterr().err
