import ctypes
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ascendlab import acl, projects
from ascendlab.emulator.custom_ops import archive, registry
from ascendlab.emulator.custom_ops.places import MANIFEST
from ascendlab.emulator.custom_ops.vendor import SOURCES, PackageError, Vendor
from ascendlab.stand_in.tree import tree_location
from tests.commands import execute


def repacked(package, target, **changes):
    """The package with other fields in its manifest, and a header that tells it apart."""
    files = archive.unpack(package).files
    manifest = json.loads(files[MANIFEST]) | changes
    files |= {
        MANIFEST: json.dumps(manifest).encode(),
        "op_api/include/mark.h": manifest["built_from"].encode(),
    }
    target.write_bytes(archive.pack(files, "exit 1"))
    return target


def everything(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_the_run_file_installs_and_its_script_uninstalls(add_package, opp):
    (opp / "vendors").mkdir()
    (opp / "vendors/config.ini").write_bytes(b"\xef\xbb\xbf# mine\r\nload_priority = customize-2, other\r\n")
    result = execute(add_package, "--quiet")
    assert result.returncode == 0 and result.stdout.splitlines()[-1] == "SUCCESS"
    vendor = opp / "vendors/customize"
    assert (opp / "vendors/config.ini").read_text() == "load_priority=customize,customize-2,other\n# mine\n"
    assert "aclnnAddCustomGetWorkspaceSize" in (vendor / "op_api/include/aclnn_add_custom.h").read_text()
    assert (vendor / "op_api/lib/libcust_opapi.so").read_bytes().startswith(b"\x7fELF")

    (vendor / "notes.txt").write_text("mine")
    assert execute(vendor / "scripts/uninstall.sh").stdout == "Successfully deleted customize.\n"
    assert everything(opp / "vendors") == ["config.ini", "customize", "customize/notes.txt"]
    assert (opp / "vendors/config.ini").read_text() == "load_priority=customize-2,other\n# mine\n"


def test_install_path_writes_set_env_and_no_config(add_package, tmp_path):
    root = tmp_path / "我的 $(touch pwned) 'ops'"
    assert execute("bash", add_package, f"--install-path={root}").returncode == 0
    assert os.listdir(root / "vendors") == ["customize"]
    script = root / "vendors/customize/bin/set_env.bash"
    shown = execute(
        "bash", "-uc", 'source "$0"; echo "$ASCEND_CUSTOM_OPP_PATH"', script, ASCEND_CUSTOM_OPP_PATH="/x"
    )
    assert shown.stdout == f"{root}/vendors/customize:/x\n"


@pytest.mark.parametrize(
    ("options", "environment", "words"),
    [
        (["--install-path=ops"], {}, "absolute path"),
        ([], {"ASCEND_OPP_PATH": ""}, "env ASCEND_OPP_PATH no exist"),
        ([], {"ASCEND_CUSTOM_OPP_PATH": "/a:/b"}, "several places"),
    ],
)
def test_the_installer_names_a_bad_root(add_package, options, environment, words):
    result = execute(add_package, *options, **environment)
    assert result.returncode == 1 and words in result.stderr and "Traceback" not in result.stderr


def test_priority(add_package, opp, tmp_path):
    def winner():
        return registry.search().find("AddCustom")[0].manifest.vendor

    packages = {name: repacked(add_package, tmp_path / f"{name}.run", vendor=name) for name in "abc"}
    projects.install(packages["a"])
    projects.install(packages["b"])
    assert winner() == "b"
    projects.install(packages["a"])
    assert (opp / "vendors/config.ini").read_text() == "load_priority=a,b\n"
    elsewhere = projects.install(packages["c"], tmp_path / "elsewhere")
    assert winner() == "c"
    for folder, next_winner in ((elsewhere, "a"), (opp / "vendors/a", "b")):
        projects.uninstall(folder)
        assert winner() == next_winner
    projects.uninstall(opp / "vendors/b")
    assert everything(opp) == ["vendors"]


def test_not_found_lists_the_places_and_the_package_that_is_not_searched(add_package, opp, tmp_path, found):
    vendor = projects.install(add_package, tmp_path / "ops")
    phase, x = acl.aclnnAddCustomGetWorkspaceSize, acl.Tensor(np.ones(8, np.float32))
    os.environ["ASCEND_CUSTOM_OPP_PATH"] = str(tmp_path / "ops")
    with pytest.raises(projects.OperatorError) as raised:
        phase(x, x, x, ctypes.c_uint64(), ctypes.c_void_p())
    [finding] = raised.value.findings
    assert finding.kind == "package-not-found"
    assert (
        f"{tmp_path / 'ops'} holds no package" in finding.notes[0]
        and f"{opp}/vendors/config.ini" in finding.notes[1]
    )
    assert f"{vendor}/bin/set_env.bash" in finding.help
    assert not hasattr(acl, "aclnnAddCustom")


def test_an_upgrade_replaces_everything_and_says_what_is_gone(add_package, sampler_package, tmp_path, capsys):
    vendor = projects.install(repacked(sampler_package, tmp_path / "old.run", vendor="customize"))
    projects.install(add_package)
    assert "Affine" in capsys.readouterr().err
    assert {file.name for file in (vendor / "op_api/include").rglob("*.h")} == {"aclnn_add_custom.h"}
    assert len(os.listdir(vendor / ".versions")) == 1


_KILLED_AT = """
import os, signal, sys
from pathlib import Path
from ascendlab.projects.installing import install_package

old, new, root = map(Path, sys.argv[1:])
for limit in range(1000):
    install_package(old, root, list_in_config=True)
    if not (child := os.fork()):
        steps = iter(range(limit))

        def step(event, arguments):
            if event in ("open", "os.mkdir", "os.rename", "os.symlink", "os.remove", "os.rmdir"):
                next(steps, None) is not None or os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(step)
        install_package(new, root, list_in_config=True)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(status, flush=True)
    input()
"""


@pytest.mark.slow
def test_an_install_killed_at_any_step_leaves_one_whole_version(add_package, opp, tmp_path):
    old, new = (repacked(add_package, tmp_path / name, built_from=f"/gone/{name}") for name in ("old", "new"))
    command, folder, seen = [sys.executable, "-c", _KILLED_AT, old, new, opp], opp / "vendors/customize", []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as installer:
        for status in map(int, installer.stdout):
            vendor = registry.search().find("AddCustom")[0]
            assert vendor.sources().root == folder / SOURCES  # This checks every source's checksum.
            assert (folder / "op_api/include/mark.h").read_text() == vendor.manifest.built_from
            assert sorted(os.listdir(opp / "vendors")) == ["config.ini", "customize"]
            seen.append((status, vendor.manifest.built_from))
            if status == 0:
                break
            print(file=installer.stdin, flush=True)
        installer.kill()
    assert {*seen} == {(-signal.SIGKILL, "/gone/old"), (-signal.SIGKILL, "/gone/new"), (0, "/gone/new")}


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_package_changes_nothing(add_package, opp, tmp_path, fraction, cut):
    content = bytearray(add_package.read_bytes())
    start = content.index(b"\n# ascendlab-package")
    position = start + int(fraction * (len(content) - start))
    content[position:] = b"" if cut else bytes([content[position] ^ 0x40]) + content[position + 1 :]
    (tmp_path / "damaged.run").write_bytes(content)
    with pytest.raises(PackageError, match="damaged"):
        projects.install(tmp_path / "damaged.run")
    assert everything(opp) == []


def test_a_run_file_cut_short_refuses_itself(add_package, tmp_path):
    (tmp_path / "cut.run").write_bytes(add_package.read_bytes()[:2000])
    result = execute("sh", tmp_path / "cut.run")
    assert result.returncode == 1 and "damaged" in result.stderr


@pytest.mark.parametrize("name", ["../../escaped", "/tmp/escaped", "op_api/../../escaped", ".current/x"])
def test_no_member_leaves_the_vendor_folder(add_package, opp, tmp_path, name):
    (tmp_path / "bad.run").write_bytes(
        archive.pack(archive.unpack(add_package).files | {name: b""}, "exit 1")
    )
    with pytest.raises(PackageError, match="damaged"):
        projects.install(tmp_path / "bad.run")
    assert everything(opp) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"vendor": "../x"}, "damaged"),
        ({"vendor": "config.ini"}, "damaged"),
        ({"version": 99}, "newer ascendlab"),
    ],
)
def test_a_bad_manifest_is_refused(add_package, tmp_path, changes, words):
    with pytest.raises(PackageError, match=words):
        projects.install(repacked(add_package, tmp_path / "bad.run", **changes))


def test_what_cann_made_is_named_and_left_alone(add_package, opp, tmp_path):
    (tmp_path / "real.run").write_text("#!/bin/sh\n# This script was generated using Makeself 2.4.0\n")
    with pytest.raises(PackageError, match="built by CANN"):
        projects.install(tmp_path / "real.run")
    (opp / "vendors/customize/op_impl").mkdir(parents=True)
    with pytest.raises(PackageError, match="not put there by ascendlab"):
        projects.install(add_package)
    with pytest.raises(PackageError, match="holds no package that ascendlab installed"):
        projects.uninstall(opp / "vendors/customize")
    assert everything(opp / "vendors") == ["customize", "customize/op_impl"]
    with pytest.raises(PackageError, match="built by CANN"):
        Vendor.read(opp / "vendors/customize")


def test_a_package_outlives_its_project(project, tmp_path, found):
    package = shutil.copy(projects.build(project), tmp_path)
    shutil.rmtree(project)
    vendor, x = projects.install(package), np.ones(5, np.float32)
    assert np.array_equal(projects.operator("AddCustom")(x, x), x + x) and found == []
    (vendor / SOURCES / "op_kernel/add_custom.cpp").write_text("")
    with pytest.raises(projects.OperatorError, match="changed or lost after it was installed"):
        projects.operator("AddCustom")(x, x, out=(5,))


def test_the_payload_is_a_zip_that_any_tool_can_list(add_package):
    with zipfile.ZipFile(io.BytesIO(add_package.read_bytes())) as payload:
        assert f"{SOURCES}/op_host/add_custom_tiling.h" in payload.namelist()


@pytest.mark.parametrize(
    "text",
    [
        'load_priority="b,a"\n',
        "load_priority = 'b', 'a'\r\n",
        "load_priority=b,a  # b first, then a\n",
        'load_priority = "b", "a" // c',
        "load_priority=b,a /* c */",
        "LOAD_PRIORITY=“b”，a ; 顺序",
        "# load_priority=a\nload_priority=b,a",
    ],
)
def test_a_config_is_read_as_it_was_meant_and_what_cann_makes_of_it_is_said(
    add_package, opp, tmp_path, found, text
):
    for name in "ab":
        projects.install(repacked(add_package, tmp_path / name, vendor=name))
    (config := opp / "vendors/config.ini").write_bytes(text.encode())
    assert [vendor.folder.name for vendor in registry.search().vendors] == ["b", "a"]
    assert projects.operator("AddCustom")(np.ones(3, "f"), np.ones(3, "f")).sum() == 6
    assert [(one.severity, one.help) for one in found] == [
        ("warning", "make the first line `load_priority=b,a`")
    ]
    projects.install(add_package)
    assert config.read_text("utf-8").startswith("load_priority=customize,b,a\n")
    assert ("#" in text) == ("#" in config.read_text("utf-8"))


def test_a_package_in_the_default_place_is_found_by_another_python(add_package, home, monkeypatch):
    monkeypatch.delenv("ASCEND_OPP_PATH")
    projects.install(add_package)
    before = tree_location().root
    monkeypatch.setattr(sys, "version", "3.99.1")
    assert tree_location().root != before and projects.operator("AddCustom").name == "AddCustom"
