import json

import numpy as np
import pytest

from ascendlab import acl, projects, workbook
from ascendlab.errors import AscendLabError
from ascendlab.projects import OperatorError
from ascendlab.projects.building import build_package
from tests.commands import execute

X = np.arange(40, dtype=np.float32)
KERNEL, HOST = "op_kernel/add_custom.cpp", "op_host/add_custom.cpp"


def only_finding(build):
    with pytest.raises(OperatorError) as raised:
        build()
    return raised.value.findings[0]


@pytest.mark.slow
def test_an_edit_is_noticed_and_a_rebuild_is_used_at_once(project, edit, found):
    projects.install(projects.build(project))
    add = projects.operator("AddCustom")
    edit(project / KERNEL, "Add(z, x, y", "Mul(z, x, y")
    assert np.array_equal(add(X, X), X + X)
    assert [(finding.kind, finding.severity) for finding in found] == [("stale-package", "warning")]
    projects.install(projects.build(project))
    assert np.array_equal(add(X, X), X * X) and len(found) == 1


def test_a_project_for_the_orange_pi_runs_on_one_whatever_lies_around(project, edit, found):
    edit(project / HOST, '.AddConfig("ascend910b").AddConfig("ascend910_93")', "")
    for source in (project / HOST, project / KERNEL):
        source.write_bytes("// 加法\n".encode("gbk") + source.read_bytes().replace(b"\n", b"\r\n"))
    header = project / "op_host/add_custom_tiling.h"
    header.write_bytes(b"\xef\xbb\xbf" + header.read_bytes())
    for junk in (
        "CMakeLists.txt",
        "CMakePresets.json",
        "op_host/.ipynb_checkpoints/a.cpp",
        "op_host/old/a.cpp",
    ):
        (project / junk).parent.mkdir(exist_ok=True)
        (project / junk).write_text("#error")
    add = projects.load(project)
    assert add.chip.name == "Ascend310B4" and np.array_equal(add(X, X), X + X) and found == []
    assert only_finding(lambda: projects.load(project, soc="Ascend910B1")).kind == "wrong-chip"


def test_the_command_prints_a_finding_with_no_second_label(project):
    (project / KERNEL).unlink()
    result = execute("ascendlab", "build", project)
    assert result.returncode == 1 and result.stderr.startswith("error[")


@pytest.mark.slow
def test_a_chinese_path_builds_in_a_locale_that_is_not_utf_8(project, tmp_path):
    copy = workbook.copy(project, tmp_path / "另一个 算子")
    result = execute("ascendlab", "build", copy, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert result.returncode == 0 and list(copy.glob("build_out/*.run")), result.stderr


def test_build_sh_follows_the_presets(project, backend):
    def presets(units, vendor):
        variables = {"ASCEND_COMPUTE_UNIT": {"value": units}, "vendor_name": vendor}
        (project / "CMakePresets.json").write_text(
            json.dumps({"configurePresets": [{"cacheVariables": variables}]})
        )
        return build_package(project, follow_presets=True)

    assert "build is for ascend310p" in only_finding(lambda: presets("ascend310p", "a")).message
    with pytest.raises(AscendLabError, match="vendor name"):
        presets("ascend910b", "../a")
    assert projects.install(presets("ascend910_93", "mine")).name == "mine"
    finding = only_finding(lambda: projects.operator("AddCustom")(X, X))
    assert finding.kind == "wrong-chip" and "add ascend910b to ASCEND_COMPUTE_UNIT" in finding.help


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("GM_ADDR workspace, GM_ADDR tiling", "GM_ADDR tiling, GM_ADDR workspace", "receives `workspace`"),
        ("GM_ADDR workspace, ", "", "takes 4 parameters, but it is launched with 5"),
        ("void add_custom(", "void AddCustom(", "needs a kernel called `add_custom`"),
    ],
)
def test_a_kernel_that_does_not_fit_its_opdef(project, edit, old, new, words):
    edit(project / KERNEL, old, new)
    finding = only_finding(lambda: projects.load(project))
    assert finding.kind == "host-kernel-mismatch" and words in finding.message
    assert any("__global__" in place.text for place in (finding.place, *finding.related))


def test_swapped_names_are_a_warning(project, edit, found):
    edit(project / KERNEL, "add_custom(GM_ADDR x, GM_ADDR y,", "add_custom(GM_ADDR y, GM_ADDR x,")
    projects.load(project)
    assert [
        (finding.severity, "`y` of `add_custom` receives `x`" in finding.message) for finding in found
    ] == [("warning", True)]


@pytest.mark.parametrize(
    ("file", "old", "new", "kind"),
    [
        (KERNEL, "tilingData.tileLength", "tilingData.tileSize", "compile-error"),
        (HOST, "set_tileLength", "set_tileSize", "compile-error"),
        (HOST, '"z").ParamType(REQUIRED).DataType(types)', '"z").DataType({ge::DT_FLOAT})', "bad-prototype"),
        pytest.param(HOST, '"ascend310b"', '"Ascend310B4"', "wrong-chip", marks=pytest.mark.slow),
        pytest.param(HOST, 'Input("y")', 'Input("y);/*")', "bad-prototype", marks=pytest.mark.slow),
    ],
)
def test_a_mistake_is_found_at_its_line(project, edit, file, old, new, kind):
    edit(project / file, old, new)
    finding = only_finding(lambda: projects.build(project))
    assert (finding.kind, finding.file) == (kind, str(project / file)) and new in finding.place.text
    assert not list(project.glob("build_out/*.run"))


def test_the_folder_above_a_project_points_to_it(project):
    with pytest.raises(AscendLabError, match=f"Did you mean {project}"):
        projects.build(project.parent)


def test_what_real_projects_get_away_with(project, edit, found):
    """A kernel named like a C function, no output, a semicolon that ASSERT supplies, a stale host launcher."""
    for source in (HOST, "op_host/add_custom_tiling.h"):
        edit(project / source, "AddCustom", "Div")
    edit(project / HOST, 'this->Output("z")', 'this->Input("z")')
    edit(project / HOST, "GetOutputShape(0)->GetStorageShape", "GetInputShape(2)->GetStorageShape")
    edit(project / KERNEL, "void add_custom(", "void div(")
    edit(project / KERNEL, "op.Init(x, y, z,", "op.Init(z, y, x,")
    edit(project / KERNEL, "tileLength = tile;", "tileLength = tile\n ASSERT(tile != 0);")
    launcher = "#ifndef __CCE_KT_TEST__\nvoid go() { div<<<1, nullptr, gone>>>(); }\n#endif\n"
    (project / KERNEL).write_text(f"#define K_MAX_SHAPE_DIM 0\n{(project / KERNEL).read_text()}{launcher}")
    assert np.array_equal(projects.load(project)(X * 0, X, X), X + X) and found == []


@pytest.mark.slow
def test_a_field_that_the_host_never_sets(project, edit, found):
    edit(project / HOST, "tiling.set_tileLength(tile);", "")
    projects.load(project)
    [finding] = found
    assert (finding.kind, finding.place.token) == ("host-kernel-mismatch", "tileLength")


def test_a_kernel_that_uses_workspace_it_did_not_ask_for(project, edit, found):
    edit(project / KERNEL, "op.Init(x, y, z,", "op.Init(x, y, GetUserWorkspace(workspace),")
    with pytest.raises(OperatorError, match="asks for 0 bytes of workspace"):
        projects.load(project)(X, X)


def test_a_kernel_that_writes_nothing(project, edit, found):
    edit(project / KERNEL, "op.Process();", "")
    projects.load(project)(X, X)
    assert [finding.message for finding in found] == ["`add_custom` ended without writing to its output `z`."]


def test_an_idle_kernel_is_told_even_if_the_caller_has_filled_its_output(project, edit, opp, found):
    edit(project / KERNEL, "op.Process();", "")
    projects.install(projects.build(project))
    acl.run_aclnn("aclnnAddCustom", acl.Tensor(X), acl.Tensor(X), y := acl.Tensor(np.ones_like(X)))
    acl.synchronize()
    assert (y.numpy() == 1).all()
    assert [(one.kind, one.on_npu) for one in found] == [("uninitialized", "the same: it keeps what it held")]


def test_matmul_tiling_travels_in_a_nested_class(sampler, found):
    a, b = np.random.default_rng(3).integers(-4, 5, (2, 48, 48)).astype(np.float16)
    product = projects.load(sampler.with_name("matmul"))
    assert np.array_equal(product(a[:20], b, out=(20, 48)), a[:20].astype(np.float32) @ b) and found == []
    assert product.tiling(a[:20], b, out=(20, 48)).fields["cube"]["M"] == 20


def test_tiling_data_can_be_written_in_place(project, edit, found):
    buffer = "context->GetRawTilingData()->GetData()"
    edit(
        project / HOST,
        "AddCustomTilingData tiling;",
        f"AddCustomTilingData tiling; tiling.SetDataPtr({buffer});",
    )
    edit(project / HOST, "tiling.SaveToBuffer(", "// (")
    assert np.array_equal(projects.load(project)(X, X), X + X) and found == []


@pytest.mark.parametrize("names", [("kernel.cpp", "kernel - 副本.cpp"), ("add_custom.cpp", "add_custom.cc")])
def test_two_definitions_of_the_kernel_are_an_error_that_names_both(project, names):
    text = (project / KERNEL).read_text()
    (project / KERNEL).unlink()
    for name in names:
        (project / "op_kernel" / name).write_text(text)
    finding = only_finding(lambda: projects.load(project))
    assert all(name in finding.message for name in names) and finding.related
    (project / "op_kernel" / names[1]).write_text(f"#if 0\n{text}\n#endif")
    assert np.array_equal(projects.load(project)(X, X), X + X)


def test_beside_the_file_that_cann_builds_a_backup_is_pointed_out(project, found):
    backup = (project / KERNEL).read_text().replace("Add(z", "Mul(z")
    (project / "op_kernel/add_custom - 副本.cpp").write_text(backup)
    assert np.array_equal(projects.load(project)(X, X), X + X)
    assert [(one.severity, "副本" in one.message) for one in found] == [("warning", True)]


@pytest.mark.parametrize(
    "name", ["op_kernel_aicpu/nms_aicpu.cpp", "op_host/nms_infershape.cpp", "op_graph/nms_proto.h"]
)
def test_so_are_two_of_any_other_part(tmp_path, name):
    original = workbook.copy(workbook.data("ai_cpu/nms"), tmp_path / "nms") / name
    backup = workbook.copy(original, original.with_stem(f"{original.stem} (2)"))
    message = only_finding(lambda: projects.load(tmp_path / "nms")).message
    assert original.name in message and backup.name in message


def test_a_private_format_is_never_taken_for_numpys_order(project, edit, found):
    edit(project / HOST, "ge::FORMAT_ND", "ge::FORMAT_FRACTAL_NZ")
    projects.install(projects.build(project))
    assert only_finding(lambda: projects.operator("AddCustom")(X, X)).kind == "not-emulated"

    def call(**view):
        storage = np.ones((1, 1, 16, 16), np.float32)
        x, z = (acl.Tensor(storage, format=acl.ACL_FORMAT_FRACTAL_NZ, **view) for _ in "xz")
        acl.run_aclnn("aclnnAddCustom", x, x, z)
        acl.synchronize()
        return z.numpy()

    assert (call() == 2).all() and found == []
    with pytest.raises(acl.AclError, match="storage shape"):
        call(shape=(10, 10))


@pytest.mark.parametrize("form", ["in a header", "by a macro", "in a folder"])
def test_a_backup_is_never_built_in_place_of_the_kernel(project, form):
    folder, text = project / "op_kernel", (project / KERNEL).read_text()
    (project / KERNEL).unlink()
    backup = folder / ("old/add_custom.cpp" if form == "in a folder" else "kernel - 副本.cpp")
    backup.parent.mkdir(exist_ok=True)
    backup.write_text(text.replace("Add(z", "Mul(z"))
    (folder / "impl.h").write_text(text)
    by_macro = "#define ENTRY __global__\n" + text.replace("__global__", "ENTRY")
    (folder / "kernel.cpp").write_text(
        {"in a header": '#include "impl.h"', "by a macro": by_macro}.get(form, text)
    )
    finding = only_finding(lambda: projects.load(project))
    assert "kernel.cpp" in finding.message and backup.name in finding.message
