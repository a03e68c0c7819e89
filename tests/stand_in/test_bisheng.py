"""`bisheng` as the vendor's guide and samples call it, and the tree that their scripts look into."""

import configparser
import shutil
from pathlib import Path

import pytest

from ascendlab.cann.toolkit import Cann, NoNpuError, find_cann
from ascendlab.stand_in.lab_environment import lab_environment
from ascendlab.stand_in.tree import ensure_tree
from ascendlab.system.emulated_paths import machines_own
from tests.commands import execute

HOST = """#include "acl/acl.h"
int main() {
    uint8_t* memory;
    aclrtSetDevice(0);
    aclrtMalloc((void**)&memory, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    probe<<<1, nullptr, nullptr>>>(memory, memory, memory);
    return aclrtSynchronizeDevice() || aclrtFree(memory);
}
"""
PROBE = '#include "kernel_operator.h"\n%s\n__global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR z) {\n%s\n}\n'


@pytest.fixture
def shell(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("scale"), tmp_path / "我的 算子")

    def run(script, **files):
        for name, text in files.items():
            (folder / f"{name}.asc").write_text(text)
        return execute("bash", "-ec", f'eval "$(ascendlab env)"; {script}', cwd=folder)

    return run


@pytest.mark.slow
def test_a_static_library_links_with_plain_gxx_and_needs_no_search_path_for_the_ai_core(shell):
    result = shell(
        "bisheng -lib -x asc scale.cpp -o libscale.a --npu-arch=dav-2201; "
        'c++ main.cpp -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -L. '
        "-lscale -lascendc_runtime -lascendcl -o demo; ./demo; ASCENDLAB_SOC=Ascend910B3 ./demo no-blocks"
    )
    assert result.stdout == "31.5, 48 cores\n15, 40 cores\n"


@pytest.mark.slow
def test_device_code_in_another_source_needs_dc(shell):
    files = {
        "one": PROBE % ("__aicore__ int answer();", 'AscendC::printf("%d\\n", answer());') + HOST,
        "two": "__aicore__ int answer() { return 42; }\n",
    }
    refused = shell("bisheng one.asc two.asc --npu-arch=dav-2201", **files)
    assert refused.returncode == 1 and "one.asc:4" in refused.stderr and "bisheng -dc" in refused.stderr
    result = shell("bisheng -dc one.asc; bisheng -dc two.asc; bisheng one.o two.o -o demo; ./demo")
    assert (result.stdout, result.stderr) == ("42\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "offsets"), [("-DHAVE_WORKSPACE", "0 16"), ("-DHAVE_WORKSPACE -DHAVE_TILING", "16 0")]
)
def test_have_workspace_gives_the_kernel_the_users_part(shell, options, offsets):
    body = 'AscendC::printf("%d %d %d\\n", int(y - x) >> 20, int(z - x) >> 20, GetSysWorkSpacePtr() == x);'
    result = shell(
        f"bisheng one.asc {options}; ./a.out", one=PROBE % ("using namespace AscendC;", body) + HOST
    )
    assert (result.stdout, result.stderr) == (f"{offsets} 1\n", "")


def test_make_follows_a_header(shell):
    rule = "scale.o: scale.cpp\n\tbisheng -c -x asc -MMD -MP scale.cpp\n-include scale.d\n"
    script = (
        f"printf -- '{rule}' > Makefile; make -s; make -q; touch -d tomorrow factor.h; make -q || echo stale"
    )
    assert shell(script).stdout == "stale\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "script", ["cann/set_env.sh", "ascend-toolkit/set_env.sh", "ascend-toolkit/latest/bin/setenv.bash"]
)
def test_the_install_path_has_each_releases_script(shell, script):
    inner = f'source "${{install_path}}/{script}"; command -v bisheng; python3 -c "import ascendlab, numpy"'
    result = shell(f"env -u ASCEND_HOME_PATH PATH=/usr/bin:/bin bash -ec '{inner}'")
    assert (result.stdout, result.returncode) == (f"{ensure_tree().root}/bin/bisheng\n", 0)


def test_the_built_in_operators_are_also_below_opp():
    api = ensure_tree().root / "opp/built-in/op_impl/ai_core/tbe/op_api"
    assert "aclnnMuls(" in (api / "include/aclnnop/aclnn_mul.h").read_text()
    assert (api / "lib/linux/aarch64/libopapi.so").is_file()


def test_platform_config_has_the_chips_figures():
    config = configparser.ConfigParser()
    config.read(ensure_tree().root / "compiler/data/platform_config/Ascend310P1.ini")
    assert config["version"]["Short_SoC_version"] == "Ascend310P"
    assert [config["SoCInfo"][key] for key in ("ai_core_cnt", "vector_core_cnt")] == ["10", "8"]


@pytest.fixture
def no_cann(monkeypatch, tmp_path):
    for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setattr("ascendlab.cann.toolkit.DEFAULT_PLACES", [str(tmp_path / "Ascend/cann")])
    return tmp_path / "Ascend"


def test_the_workbook_has_the_vendors_commands_and_still_no_npu(no_cann, monkeypatch):
    no_cann.symlink_to(ensure_tree().install_path)
    environment = lab_environment()
    assert shutil.which("bisheng", path=environment["PATH"])
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(NoNpuError):
        find_cann()


def test_the_workbook_hides_no_real_toolkit(no_cann):
    (no_cann / "cann").mkdir(parents=True)
    assert "ASCEND_HOME_PATH" not in lab_environment()


@pytest.mark.slow
def test_a_program_runs_as_its_own_chip_and_is_refused_on_another_architecture(shell):
    shell("bisheng -x asc scale.cpp main.cpp -o demo --npu-arch=dav-3002")
    assert shell("./demo").stdout == "31.5, 1 cores\n"
    assert shell("ASCENDLAB_SOC=Ascend310B4 ./demo").stdout == "31.5, 1 cores\n"
    other = shell("ASCENDLAB_SOC=Ascend910B1 ./demo")
    assert other.stdout.startswith("15,")
    assert "error[wrong-chip]" in other.stderr and "scale.cpp:31" in other.stderr
    assert "Ascend310B" in other.stderr and "--npu-arch=dav-2201" in other.stderr


@pytest.mark.slow
def test_a_program_that_compiles_its_own_kernel_runs_as_that_chip(shell, tmp_path):
    (tmp_path / "rtc.cpp").write_text("""#include <cstdio>
        #include "acl/acl.h"
        #include "acl/acl_rt_compile.h"
        int main() {
            aclrtcProg program;
            const char* option = "--npu-arch=dav-3510";
            aclrtcCreateProg(&program, "__global__ __vector__ void k() {}", "k.asc", 0, nullptr, nullptr);
            const int status = aclrtcCompileProg(program, 1, &option);
            aclInit(nullptr);
            printf("%d %s", status != 0, aclrtGetSocName());
            aclrtcDestroyProg(&program), aclFinalize();
        }""")
    shell(f"bisheng -x c++ '{tmp_path}/rtc.cpp' -o demo -lascendcl -lacl_rtc")
    assert shell("./demo").stdout == "0 Ascend950PR_9599"
    chosen = shell("ASCENDLAB_SOC=Ascend910B3 ./demo")
    assert chosen.stdout == "1 Ascend910B3" and "ASCENDLAB_SOC=Ascend950PR_9599" in chosen.stderr


@pytest.mark.slow
def test_a_static_library_takes_objects_by_any_name_and_nothing_else(shell):
    made = shell(
        "echo 'int seven() { return 7; }' > f.cpp; c++ -c f.cpp -o f.obj; "
        "bisheng -lib f.obj -L . -lm -o libf.a; nm libf.a"
    )
    assert "seven" in made.stdout
    refused = shell("bisheng -lib libf.a -o libg.a")
    assert refused.returncode and "libf.a is not a source or an object file" in refused.stderr


def test_the_trees_commands_and_variables_are_not_taken_for_the_machines(tmp_path, monkeypatch):
    tree = ensure_tree()
    for name, value in (tree.environment() | {"PATH": f"{tree.root / 'bin'}:{tmp_path}"}).items():
        monkeypatch.setenv(name, value)
    assert shutil.which("gdb") and not machines_own("gdb") and not machines_own("cmake")
    assert [name for name, value in Cann(tmp_path).environment().items() if str(tree.root) in value] == []


@pytest.mark.slow
def test_only_msprof_chooses_the_chip_of_a_program_for_the_simulator(shell):
    shell("bisheng -x asc scale.cpp main.cpp -o demo --npu-arch=dav-2201 --run-mode=sim")
    assert shell("ASCENDLAB_SOC=Ascend310B4 ./demo").stdout == "31.5, 48 cores\n"
    assert (
        "on an emulated Ascend910B4" in shell("msprof op simulator --soc-version=Ascend910B4 ./demo").stdout
    )


@pytest.mark.slow
def test_it_serves_as_the_c_and_cxx_compiler_that_cmake_exports(shell):
    text = "#ifdef __cplusplus\n#error\n#endif\nint main(void) { int class = 7; return class; }\n"
    result = shell(
        "mv plain.asc plain.c; export CXX=bisheng; bisheng -MD -c plain.c; bisheng plain.o -o demo; "
        "grep -c /plain.c plain.d; ./demo",
        plain=text,
    )
    assert (result.returncode, result.stdout) == (7, "1\n")
