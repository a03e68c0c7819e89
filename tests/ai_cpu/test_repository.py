import platform

import numpy as np
import pytest

from ascendlab import projects
from tests.commands import invoke, output_of


@pytest.fixture
def repo(tmp_path):
    root = tmp_path / "my 算子"
    assert invoke("new", "ops-repo", root).exit_code == 0
    assert invoke("repo", "--root", root, "--genop_aicpu=new_class/add_example").exit_code == 0
    return root


@pytest.mark.slow
def test_generate_build_install_call_and_uninstall(repo, opp, backend, found):
    said = output_of("bash", repo / "build.sh", "--genop_aicpu=image/plus_2d")
    assert "Create the AI CPU initial directory for plus_2d under image success" in said
    flags = ["--pkg", "--soc=ascend950", "--vendor_name=mine", "--ops=plus_2d", "-j16"]
    name = f"cann-ops-cv-mine_linux-{platform.machine()}.run"
    assert f'Self-extractable archive "{name}" successfully created.' in output_of(
        "bash", repo / "build.sh", *flags
    )
    output_of(repo / "build_out" / name)

    said = output_of(
        "bash", repo / "build.sh", "--run_example", "plus_2d", "eager", "cust", "--vendor_name=mine"
    )
    assert "y[5] = 65" in said and "run test_aclnn_plus_2d, execute samples success" in said
    for dtype in (np.int32, np.float32):
        x, y = np.random.default_rng(0).integers(-99, 99, (2, 37, 41)).astype(dtype)
        np.testing.assert_array_equal(projects.operator("Plus2d")(x, y), x + y, strict=True)
    assert found == []
    with pytest.raises(projects.OperatorError):
        projects.operator("AddExample")  # --ops left it out.

    output_of("bash", opp / "vendors/mine_cv/scripts/uninstall.sh")
    assert not (opp / "vendors/mine_cv").exists()
    with pytest.raises(projects.OperatorError):
        projects.operator("Plus2d")


@pytest.mark.slow
def test_the_unit_tests_pass_and_can_fail(repo):
    assert "[  PASSED  ] 2 tests." in output_of("bash", repo / "build.sh", "-u")
    kernel = repo / "new_class/add_example/op_kernel_aicpu/add_example_aicpu.cpp"
    kernel.write_text(kernel.read_text().replace("x1[i] + x2[i]", "x1[i] - x2[i]"))
    failed = invoke("repo", "--root", repo, "-u")
    assert failed.exit_code == 1
    assert (
        "AddExampleTest.AddsIntegers` fails" in failed.output and "test_add_example.cpp:17" in failed.output
    )


@pytest.mark.parametrize(
    "flags, reason",
    [
        ("--genop_aicpu=add", "<class>/<op>"),
        ("--genop_aicpu=../up", "<class>/<op>"),
        ("--genop_aicpu=image/AddTwo", "lower case"),
        ("--genop_aicpu=image/add_example", "new_class/add_example is already there"),
        ("--genop_aicpu=build_out/other", "not searched"),
        ("--genop=image/plus_2d", "Use that name"),
        ("--genop=image/delete", "does not allow"),
        ("-u --opapi", "--opapi is not emulated"),
        ("-u --ophost", "no test to run in tests/ut/op_host"),
        ("--pkg --genop_aicpu=image/other", "exactly one"),
        ("--pkg --ops=nothing", "It has add_example"),
        ("--pkg --ops=add_example --experimental", "leave out --experimental"),
        ("--pkg --soc=pentium", "not the name of a chip"),
        ("--pkg --vendor_name=../x", "vendor name"),
        ("--run_example add_example graph", "Graph mode is not emulated"),
        ("--run_example add_example eager cust", "not installed"),
    ],
)
def test_a_bad_command_says_why_and_writes_nothing(repo, flags, reason):
    before = sorted(repo.parent.rglob("*"))
    result = invoke("repo", "--root", repo, *flags.split())
    assert result.exit_code and reason in result.output
    assert sorted(repo.parent.rglob("*")) == before


def test_a_new_repository_keeps_edited_files(repo):
    (repo / "README.md").write_text("mine")
    assert "nothing was written" in invoke("new", "ops-repo", repo).output
    assert (repo / "README.md").read_text() == "mine"
