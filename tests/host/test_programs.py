"""C++ programs, built with the plain compiler against the emulated tree."""

import ctypes
import json
import re
import sys

import numpy as np
import pytest

from ascendlab import acl
from ascendlab.compiler.machine import find_compiler
from ascendlab.findings.kinds import all_kinds
from ascendlab.projects.atc import build_models
from ascendlab.spec.chips import DEFAULT_CHIP, find_chip
from ascendlab.stand_in import programs
from ascendlab.stand_in.headers import generated_headers
from ascendlab.stand_in.tree import ensure_tree
from ascendlab.system.time_limit import TimeLimit
from tests.commands import execute

HOST_KINDS = {
    "missing-sync": "aclrtMemcpy(",
    "host-reads-device": "printf(",
    "device-reads-host": "aclnnTanh(",
    "executor-reused": "aclnnTanh(",
    "workspace-too-small": "aclnnTanh(",
    "invalid-argument": "aclnnTanhGetWorkspaceSize(",
    "no-matching-model": "aclopExecuteV2(",
    "leak": "aclrtMalloc(",
}
SCENES = {
    "null": "*static_cast<volatile int*>(nullptr) = 1;",
    "hang": "for (volatile int spin = 0;; spin = spin + 1) {}",
    "memcpy": "memcpy(host, xDevice, size + 32);",
    "freed": "void* p; aclrtMallocHost(&p, 64); aclrtFreeHost(p); host[0] = *static_cast<float*>(p);",
    "unawaited": "aclrtMemsetAsync(yDevice, 32, 0, 32, stream); exit(7);",
    "pinned": "float* p; aclrtMallocHost((void**)&p, 32); aclrtMemcpyAsync(p, 32, xDevice, 32, "
    'ACL_MEMCPY_DEVICE_TO_HOST, stream); if (argv[2]) aclrtSynchronizeStream(stream); printf("%g", *p);',
    "two leaks": "{ void* p; aclrtMalloc(&p, 32, ACL_MEM_MALLOC_HUGE_FIRST); }" * 2,
    "killed": "raise(SIGKILL);",
    "result on device": "if (aclrtGetDeviceCount(static_cast<uint32_t*>(xDevice)) != 100000) exit(9);",
    "threads": """
        aclrtContext context;
        aclrtGetCurrentContext(&context);
        std::thread([&] {
            printf("%d ", aclrtSynchronizeStream(stream));
            aclrtSetCurrentContext(context);
            printf("%d\\n", aclrtSynchronizeStream(stream));
        }).join();""",
}
PROGRAM = """
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>
#include "acl/acl.h"
#include "aclnnop/aclnn_tanh.h"
int main(int, char** argv) {
    aclrtStream stream;
    void *xDevice, *yDevice;
    float host[8] = {2.5};
    int64_t dims[] = {8};
    uint64_t size = 0;
    aclOpExecutor* executor;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc(&xDevice, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&yDevice, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(xDevice, 32, host, 32, ACL_MEMCPY_HOST_TO_DEVICE);
    aclTensor* x = aclCreateTensor(dims, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims, 1, xDevice);
    aclTensor* y = aclCreateTensor(dims, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims, 1, yDevice);
    SCENES
    ::aclrtFree(xDevice);
    ::aclrtFree(yDevice);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    return aclFinalize();
}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, tree, scenes = tmp_path_factory.mktemp("程序 folder"), ensure_tree(), dict(SCENES)
    for kind in HOST_KINDS:
        for side in ("wrong", "right"):
            scenes[f"{side} {kind}"] = re.sub("```.*", "", getattr(all_kinds()[kind], side))
    body = "".join(f'if (!strcmp(argv[1], "{name}")) {{\n{code}\n}}\n' for name, code in scenes.items())
    (folder / "场景.cpp").write_text(PROGRAM.replace("SCENES", body), encoding="utf-8")
    find_compiler().check(
        ["-g", "-pthread", "-I", tree.include, "场景.cpp", "-o", "scenes", *tree.link_args], cwd=folder
    )
    desc = {"format": "ND", "shape": [8], "type": "float"}
    (folder / "op.json").write_text(json.dumps([{"op": "Tanh", "input_desc": [desc], "output_desc": [desc]}]))
    build_models(folder / "op.json", folder / "models", DEFAULT_CHIP)
    return lambda scene, chip=DEFAULT_CHIP, **options: programs.run_program(
        [folder / "scenes", *scene.split(",")], chip, cwd=folder, **options
    )


@pytest.mark.parametrize("kind", HOST_KINDS)
def test_the_catalogues_examples_do_what_they_say(run, kind):
    wrong, right = run(f"wrong {kind}"), run(f"right {kind}")
    [finding] = wrong.findings
    assert (
        finding.kind == kind and finding.file.endswith("场景.cpp") and HOST_KINDS[kind] in finding.place.text
    )
    assert (wrong.exit_status == 0) == (kind == "leak")
    assert (right.findings, right.exit_status) == ([], 0)


@pytest.mark.parametrize(
    ("scene", "kind", "status"),
    [
        ("null", "crash", 139),
        ("memcpy", "host-reads-device", 139),
        ("freed", "use-after-free", 139),
        ("unawaited", "missing-sync", 7),
        ("result on device", "host-reads-device", 1),
    ],
)
def test_the_line_of_a_bad_ending(run, scene, kind, status):
    report = run(scene)
    assert (report.findings[0].kind, report.findings[0].place.text, report.exit_status) == (
        kind,
        SCENES[scene],
        status,
    )


def test_a_hang_and_a_kill(run, monkeypatch):
    monkeypatch.setattr(programs, "_GRACE_SECONDS", 0)
    hung, killed = run("hang", limit=TimeLimit(2.5)), run("killed")
    assert ([finding.kind for finding in hung.findings], hung.exit_status) == (["timeout"], 124)
    assert ([finding.kind for finding in killed.findings], killed.exit_status) == (["crash"], 137)


def test_leaks_of_one_line_name_it_once(run):
    (finding,) = run("two leaks").findings
    assert finding.message.startswith("2 allocations") and finding.related == ()


def test_pinned_memory_is_stale_until_the_copy_is_awaited(run, capfd):
    early, awaited = run("pinned"), run("pinned,wait")
    assert [finding.kind for finding in early.findings] == ["missing-sync", "leak"]
    assert (early.findings[0].place.text, early.program_status) == (SCENES["pinned"], 0)
    assert [finding.kind for finding in awaited.findings] == ["leak"]
    assert capfd.readouterr().out == "0" + "2.5"


def test_a_board_may_read_device_memory(run, capfd):
    assert run("wrong host-reads-device", find_chip("Ascend310B4")).findings == []
    assert capfd.readouterr().out == "2.500000\n"


def test_a_native_thread_keeps_its_own_context(run, capfd):
    run("threads")
    assert capfd.readouterr().out == "107002 0\n"


def test_inside_python_the_shim_reaches_the_current_backend(backend):
    library, array = ctypes.CDLL(str(ensure_tree().lib / "libascendcl.so")), acl.DeviceArray(4, np.uint8)
    size = ctypes.c_size_t(4)
    assert library.aclrtMemset(ctypes.c_void_p(array.address), size, 9, size) == 0
    assert array.numpy().tolist() == [9] * 4
    assert not hasattr(library, "aclnnTanh")


@pytest.mark.parametrize("language", [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]])
def test_the_headers_are_clean(language):
    source = "".join(f'#include "{path}"\n' for path in generated_headers())
    flags = [
        "-fsyntax-only",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-I",
        ensure_tree(libraries=False).include,
    ]
    assert find_compiler().run([*language, *flags, "-"], stdin=source.encode()).stderr == b""


def shell(script, folder, **variables):
    script = f'set -eu; eval "$(ascendlab env)"; {script}'
    return execute("sh", "-c", script, cwd=folder, **variables)


def test_atc_needs_no_compiler_and_any_home_will_do(tmp_path):
    desc = {"format": "ND", "shape": [1], "type": "half"}
    (tmp_path / "op.json").write_text(
        json.dumps([{"op": "Tanh", "input_desc": [desc], "output_desc": [desc]}])
    )
    script = "touch json.py; atc --singleop=op.json --output=out --soc_version=Ascend310B4"
    script += '; ls "$ASCEND_OPP_PATH/vendors" "$ASCEND_HOME_PATH/$(uname -m)-linux/include/acl/acl.h"'
    result = shell(script, tmp_path, CXX="no-such-compiler", ASCENDLAB_HOME=str(tmp_path / "家 $(it's)"))
    assert result.returncode == 0 and "no libraries yet" in result.stderr
    assert (tmp_path / "out/0_Tanh_1_2_1_1_2_1.om").exists()


SAMPLES = {
    "tanh": np.tanh(np.arange(1, 9) / 10),
    "adds": np.arange(8) + 1.2 * 2,
    "addcmul": np.arange(8) + 1.2 * np.array([1, 1, 1, 2, 2, 2, 3, 3]) ** 2,
    "addcdiv": np.arange(4) + 1.2,
    "addmm": [3, 3, 3, 3],
    "addmv": [3, 3],
    "addr": 1.5 * (np.arange(6) + np.outer([1, 2, 3], [4, 5]).ravel()),
}


def printed_values(output):
    return [float(line.rpartition(" ")[2]) for line in output.splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "how",
    [
        'g++ -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" "$SAMPLE" '
        "-lascendcl -lnnopbase -lopapi; ./a.out",
        '"$PYTHON" -m ascendlab run "$SAMPLE"',
    ],
    ids=["g++", "run"],
)
def test_the_documented_samples(shared, tmp_path, name, how):
    result = shell(how, tmp_path, SAMPLE=str(shared / f"seeds/samples/{name}.cpp"), PYTHON=sys.executable)
    assert result.returncode == 0, result.stderr
    values = printed_values(result.stdout)
    assert values[: 4 if name == "addcdiv" else None] == pytest.approx(list(SAMPLES[name]), abs=1e-5)
    assert ("warning[out-of-bounds]" in result.stderr) == (
        name == "addcdiv"
    ) and "error[" not in result.stderr


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_float16_is_converted_as_numpy_does():
    library = ctypes.CDLL(str(ensure_tree().lib / "libascendcl.so"))
    narrow, widen = library.aclFloatToFloat16, library.aclFloat16ToFloat
    narrow.argtypes, narrow.restype = [ctypes.c_float], ctypes.c_uint16
    widen.argtypes, widen.restype = [ctypes.c_uint16], ctypes.c_float
    every = np.arange(1 << 16, dtype=np.uint16)
    values = every.view(np.float16).astype(np.float32)
    np.testing.assert_array_equal([widen(bits) for bits in every.tolist()], values)
    values = np.concatenate([values, (values[:-1] + values[1:]) / 2, np.float32([65520, 1e-9, -1e30])])
    narrowed = np.uint16([narrow(value) for value in values.tolist()]).view(np.float16)
    np.testing.assert_array_equal(narrowed, values.astype(np.float16))
