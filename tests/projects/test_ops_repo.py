"""AI Core operators in a repository. tests/ai_cpu/test_repository.py has the AI CPU's, and the bad commands."""

import re
from pathlib import Path

import numpy as np
import pytest

import ascendlab
from ascendlab import acl, projects
from ascendlab.projects.ops_repo.repository import repository_name
from tests.commands import execute, invoke, output_of

HOST_TESTS = """\
#include <gtest/gtest.h>
#include "infershape_case_executor.h"
#include "tiling_case_executor.h"
using Tensor = gert::TilingContextPara::TensorDescription;
const Tensor x({{10000}, {10000}}, ge::DT_FLOAT, ge::FORMAT_ND), other({{3}, {3}}, ge::DT_FLOAT, ge::FORMAT_ND);
gert::TilingContextPara twoCores("Plus", {x, x}, {x}, nullptr, 2);
gert::InfershapeContextPara shapes("Plus", {x, x}, {other});
struct Sizes : testing::TestWithParam<int> {
    static void TearDownTestCase() { std::puts("torn down"); }
};
TEST(Good, FiveTilesOnTwoCores) { ExecuteTestCase(twoCores, ge::GRAPH_SUCCESS, 0, "10000 6144 2048 ", {0}); }
TEST(Good, Refusal) { ExecuteTestCase({"Plus", {x, other}, {x}}, ge::GRAPH_FAILED); }
TEST(Good, Shape) { ExecuteTestCase(shapes, ge::GRAPH_SUCCESS, {{10000}}); }
TEST(Good, DISABLED_Never) { FAIL(); }
TEST(Good, Skipped) { GTEST_SKIP(); FAIL(); }
TEST(Bad, Data) { ExecuteTestCase(twoCores, ge::GRAPH_SUCCESS, 0, "1 ", {0}); }
TEST(Bad, Key) { ExecuteTestCase(twoCores, ge::GRAPH_SUCCESS, 5, std::vector<size_t>{0}); }
TEST(Bad, Workspace) { ExecuteTestCase(twoCores, ge::GRAPH_SUCCESS, 0, "10000 6144 2048 ", {32}); }
TEST(Bad, Status) { ExecuteTestCase({"Plus", {x, other}, {x}}, ge::GRAPH_SUCCESS); }
TEST(Bad, Name) { ExecuteTestCase({"Pluss", {x, x}, {x}}, ge::GRAPH_FAILED); }
TEST(Bad, Shape) { ExecuteTestCase(shapes, ge::GRAPH_SUCCESS, {{3}}); }
TEST_P(Sizes, Small) { ASSERT_LT(GetParam(), 3) << "too big"; }
INSTANTIATE_TEST_SUITE_P(Some, Sizes, testing::Values(2, 4));
struct Last : testing::TestWithParam<int*> {};
TEST_P(Last, Crash) { *GetParam() = 1; }
INSTANTIATE_TEST_SUITE_P(Null, Last, testing::Values(nullptr));
"""

KERNEL_TESTS = """\
#include <gtest/gtest.h>
#include "data_utils.h"
#include "tikicpulib.h"
__global__ __aicore__ void fill(GM_ADDR y, int stride) {
    AscendC::TPipe pipe; ASSERT(stride >= 0); assert(y != nullptr);
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    auto local = queue.AllocTensor<int32_t>();
    AscendC::Duplicate(local, int32_t(VALUE + AscendC::GetBlockIdx()), 8);
    queue.EnQue(local);
    local = queue.DeQue<int32_t>();
    AscendC::GlobalTensor<int32_t> out;
    out.SetGlobalBuffer((__gm__ int32_t*)y + stride * AscendC::GetBlockIdx());
    AscendC::DataCopy(out, local, 8);
    queue.FreeTensor(local);
}
uint8_t* Fill(int stride) {
    auto* y = (uint8_t*)AscendC::GmAlloc(64);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(fill, 2, y, stride);
    return y;
}
TEST(Fill, Race) { AscendC::GmFree(Fill(0)); }
TEST(Fill, SameRace) { AscendC::GmFree(Fill(0)); }
TEST(Fill, Right) {
    uint8_t* y = Fill(8);
    WriteFile("y.bin", y, 64);
    AscendC::GmFree(y);
    EXPECT_EQ(system("python3 ../../../../experimental/math/plus/compare.py 7"), 0);
}
TEST(Fill, Unnoticed) { system("python3 ../../../../experimental/math/plus/compare.py 9"); }
"""


@pytest.fixture
def plus(tmp_path, opp):
    root = tmp_path / "my 算子"
    assert invoke("new", "ops-repo", root).exit_code == 0
    assert invoke("repo", "--root", root, "--genop=experimental/math/plus").exit_code == 0
    return root / "experimental/math/plus"


def build_sh(operator, *flags):
    return execute("bash", "build.sh", "--experimental", *flags, cwd=operator.parents[2])


@pytest.mark.parametrize(
    ("folder", "for_ai_core", "for_ai_cpu"),
    [("ops-math", "math", "math"), ("ops-nn", "nn", "nn"), ("ops-$(x)", "math", "cv"), ("ops", "math", "cv")],
)
def test_packages_are_named_for_the_repository_even_after_a_move(tmp_path, folder, for_ai_core, for_ai_cpu):
    assert invoke("new", "ops-repo", tmp_path / folder).exit_code == 0
    root = (tmp_path / folder).rename(tmp_path / "ops-moved")
    assert repository_name(root, ai_core=True) == for_ai_core
    assert repository_name(root, ai_core=False) == for_ai_cpu


@pytest.mark.slow
def test_the_manuals_commands(tmp_path, opp):
    page = (Path(__file__).parents[2] / "docs/ops-repo.md").read_text("utf-8")
    (folder := tmp_path / "my 算子").mkdir()
    said = output_of("bash", "-ec", re.search(r"(?s)```bash\n(.*?)```", page)[1], cwd=folder)
    assert "[  PASSED  ] 2 tests." in said and "[  PASSED  ] 1 test." in said
    assert "y[5] = 65" in said and "execute samples success" in said


TILING_CLASS = """\
#include <gtest/gtest.h>
#include "op_host/tiling_base_class.h"
struct Steps : Ops::Base::TilingBaseClass {
    Steps(bool capable, char failing) : TilingBaseClass(nullptr), capable(capable), failing(failing) {}
    ge::graphStatus Step(char name) { return ran += name, name == failing ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS; }
    ge::graphStatus GetShapeAttrsInfo() override { return Step('a'); }
    ge::graphStatus GetPlatformInfo() override { return Step('b'); }
    bool IsCapable() override { return capable; }
    ge::graphStatus DoOpTiling() override { return Step('c'); }
    ge::graphStatus DoLibApiTiling() override { return Step('d'); }
    ge::graphStatus GetWorkspaceSize() override { return Step('e'); }
    ge::graphStatus PostTiling() override { return Step('f'); }
    uint64_t GetTilingKey() const override { return 0; }
    bool capable;
    char failing;
    std::string ran;
};
TEST(Steps, InOrder) {
    Steps all(true, 'f'), some(true, 'c'), unfit(false, 0);
    EXPECT_TRUE(all.DoTiling() == ge::GRAPH_FAILED && all.ran == "abcdef");
    EXPECT_TRUE(some.DoTiling() == ge::GRAPH_FAILED && some.ran == "abc");
    EXPECT_TRUE(unfit.DoTiling() == ge::GRAPH_PARAM_INVALID && unfit.ran == "ab");
}
"""


@pytest.mark.slow
def test_a_tiling_class_runs_its_steps_until_one_fails(plus):
    (plus / "tests/ut/op_host/test_plus_tiling.cpp").write_text(TILING_CLASS)
    result = build_sh(plus, "-u", "--ophost", "--gtest_filter=Steps.*")
    assert "[  PASSED  ] 1 test." in result.stdout, result.stdout + result.stderr


@pytest.mark.slow
def test_a_kernel_test_with_kernels_of_its_own_does_not_build_the_operators(plus):
    (plus / "op_kernel/plus.cpp").write_text("#error needs macros that the test does not give")
    (plus / "tests/ut/op_kernel/test_plus.cpp").write_text(
        '#include <gtest/gtest.h>\n#include "tikicpulib.h"\n'
        "__global__ __aicore__ void own() {}\nTEST(Own, Runs) { ICPU_RUN_KF(own, 1); }\n"
    )
    result = build_sh(plus, "-u", "--opkernel")
    assert "[  PASSED  ] 1 test." in result.stdout, result.stdout + result.stderr


@pytest.mark.slow
def test_one_package_holds_both_engines(plus, opp, backend, found):
    root = plus.parents[2]
    assert invoke("repo", "--root", root, "--genop_aicpu=experimental/image/slow_plus").exit_code == 0
    assert "--soc" in invoke("repo", "--root", root, "--pkg", "--experimental", "--soc=ascend310b").output
    built = build_sh(plus, "--pkg")
    assert built.returncode == 0, built.stderr
    output_of("bash", "-c", "./build_out/*.run", cwd=root)
    assert (opp / "vendors/custom_math").is_dir()
    for name, dtype, length in [
        ("Plus", np.int32, 200_003),
        ("Plus", np.float32, 1),
        ("SlowPlus", np.int32, 9),
    ]:
        x, y = np.random.default_rng(0).integers(-99, 99, (2, length)).astype(dtype)
        np.testing.assert_array_equal(projects.operator(name)(x, y), x + y, strict=True)
    assert found == []


@pytest.mark.slow
def test_the_ascend_950_has_a_kernel_file_and_a_folder_of_its_own(plus, opp):
    definition, kernel = plus / "op_host/plus_def.cpp", plus / "op_kernel/plus.cpp"
    own = """OpAICoreConfig own;
        own.ExtendCfgInfo("opFile.value", "plus_apt");
        this->AICore().AddConfig("ascend910b").AddConfig("ascend950", own);"""
    definition.write_text(definition.read_text().replace('this->AICore().AddConfig("ascend910b");', own))
    kernel.with_stem("plus_apt").write_text(kernel.read_text() + "static_assert(__NPU_ARCH__ == 3510);\n")
    kernel.write_text(kernel.read_text() + "static_assert(__NPU_ARCH__ == 2201);\n")
    (plus / "op_host/arch35").mkdir()
    tiling = (plus / "op_host/plus_tiling.cpp").rename(plus / "op_host/arch35/plus_tiling.cpp")
    tiling.write_text(tiling.read_text().replace('"../op_kernel/', '"../../op_kernel/'))
    built = build_sh(plus, "--pkg", "--soc=ascend950")
    assert built.returncode == 0, built.stderr
    output_of("bash", "-c", "./build_out/*.run", cwd=plus.parents[2])
    x = np.arange(200_003, dtype=np.int32)
    with ascendlab.use("cpu", soc="Ascend950PR_9599"), acl.capture_findings() as found:
        np.testing.assert_array_equal(projects.operator("Plus")(x, x), 2 * x, strict=True)
    assert found == []


@pytest.mark.slow
def test_each_failure_of_a_host_test_is_told_at_its_line(plus):
    (plus / "tests/ut/op_host/test_plus_infershape.cpp").unlink()
    (plus / "tests/ut/op_host/test_plus_tiling.cpp").write_text(
        HOST_TESTS, encoding="utf-8-sig", newline="\r\n"
    )
    result = build_sh(plus, "-u", "--ophost")
    assert result.returncode == 1
    assert "[  PASSED  ] 4 tests." in result.stdout and "[  FAILED  ] 8 tests" in result.stdout
    assert "[  SKIPPED ] 1 test" in result.stdout and result.stdout.count("torn down") == 1
    told = re.findall(r"(?s)The test `\S+` (.*?)\.\n\s*--> [^\n]*test_plus_tiling.cpp:(\d+)", result.stderr)
    assert {int(line): " ".join(words.split()).removeprefix("fails, because ") for words, line in told} == {
        16: 'the tiling data is "10000 6144 2048 ", and "1 " is expected',
        17: "the tiling key is 0, and 5 is expected",
        18: "the workspace sizes are {0}, and {32} is expected",
        19: "the operator's function returned GRAPH_FAILED, and GRAPH_SUCCESS is expected",
        20: "no tiling function is registered for `Pluss`",
        21: "output 0 has the shape {10000}, and {3} is expected",
        22: "`GetParam() < 3` is false: the values are 4 and 3",
        25: "used a null pointer",
    }
    assert "it returned here" in result.stderr and "too big" in result.stderr
    assert build_sh(plus, "-u", "--ophost", "--gtest_filter=Good.*:Some*-*/1").returncode == 0
    assert (
        "No test in tests/ut/op_host matches" in build_sh(plus, "-u", "--ophost", "--gtest_filter=No").stderr
    )


@pytest.mark.slow
def test_the_checker_fails_a_kernel_test_and_an_ignored_script_gets_a_warning(plus):
    (plus / "op_kernel/plus.cpp").unlink()
    (plus / "compare.py").write_text(
        "import sys, numpy\nfirst = int(sys.argv[1])\n"
        "sys.exit(numpy.fromfile('y.bin', 'int32').tolist() != [first] * 8 + [first + 1] * 8)"
    )
    (plus / "tests/ut/op_kernel/test_plus.cpp").write_text(KERNEL_TESTS)
    cmake = plus / "tests/ut/op_kernel/CMakeLists.txt"
    cmake.write_text(
        'set(options "-DVALUE=7") # 注释\nAddOpTestCase(plus "ascend950;ascend910b" "${options}" "")\n',
        encoding="utf-8-sig",
        newline="\r\n",
    )
    result = build_sh(plus, "-u", "--opkernel")
    assert result.returncode == 1
    assert re.findall(r"(OK|FAILED) +\] Fill\.(\w+)", result.stdout)[:4] == [
        ("FAILED", "Race"),
        ("FAILED", "SameRace"),
        ("OK", "Right"),
        ("OK", "Unnoticed"),
    ], result.stdout + result.stderr
    assert re.search(r"error\[core-overlap\].*\n.*test_plus.cpp:14", result.stderr)
    assert re.search(r"compare.py 9` failed, and `Fill.Unnoticed`.*\n.*test_plus.cpp:31", result.stderr)


@pytest.mark.parametrize(
    ("cmake", "reason"),
    [
        ('AddOpTestCase(plus "ascend950" "" "")', "kernel tests are left out"),
        ('AddOpTestCase(plus "ascend910b" "" "gone.cpp")', "gone.cpp, which is not there"),
        ("AddOpTestCase(plus", "CMakeLists.txt:1"),
    ],
)
def test_kernel_tests_that_cannot_run_do_not_pass(plus, cmake, reason):
    (plus / "tests/ut/op_kernel/CMakeLists.txt").write_text(cmake)
    result = invoke("repo", "--root", plus.parents[2], "-u", "--opkernel", "--experimental")
    assert result.exit_code == 1 and reason in result.output
