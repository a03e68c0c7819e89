"""atc, the model file, and how a call finds its model."""

import ctypes
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ascendlab import acl
from ascendlab.acl import DeviceArray
from ascendlab.emulator.runtime.models.model import from_bytes
from ascendlab.projects import atc

X = np.arange(6, dtype=np.float32).reshape(2, 3)
FIRST_RELEASE = Path(__file__).with_name("format_1.om")


def tensor(shape=(2, 3), type="float32", **more):
    return {"format": "ND", "shape": shape, "type": type} | more


def entry(op="Add", inputs=2, desc=None, **more):
    desc = desc or tensor()
    return {"op": op, "input_desc": [desc] * inputs, "output_desc": [desc]} | more


def adds(value):
    return entry("Adds", 1, attr=[{"name": "value", "type": "float", "value": value}])


def cast(value):
    attribute = {"name": "dst_type", "type": "data_type", "value": value}
    return entry("Cast", 1, name="cast", output_desc=[tensor(type="float16")], attr=[attribute])


@pytest.fixture
def convert(tmp_path):
    def run(entries, *options, soc="Ascend910B1"):
        path = tmp_path / "算子 op.json"
        path.write_bytes(entries if isinstance(entries, bytes) else json.dumps(entries).encode())
        arguments = [
            f"--singleop={path}",
            "--output",
            str(tmp_path / "models"),
            f"--soc_version={soc}",
            *options,
        ]
        return CliRunner().invoke(atc.command, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def load(convert, tmp_path, backend):
    def run(*entries, **options):
        assert convert(entries, **options).exit_code == 0
        return acl.load_models(tmp_path / "models")

    return run


def execute(op, *inputs, shape=None, **attributes):
    out = DeviceArray(inputs[0].shape if shape is None else shape, inputs[0].dtype)
    acl.run_model(op, [DeviceArray.from_numpy(array) for array in inputs], [out], attributes)
    acl.synchronize()
    return out.numpy()


def test_files_are_named_as_cann_names_them(convert, tmp_path):
    unused = {"format": "RESERVED", "type": "UNDEFINED", "shape": []}
    square = tensor([2, 2], "FP16", format="nd")
    result = convert(
        [
            entry(desc=tensor([3, 3], "int32")),
            entry(name="my-add.v2"),
            entry("Tanh", 1, tensor([-1], shape_range=[[1, -1]]), name="../outside"),
            {"op": "MatMul", "input_desc": [square, square, unused], "output_desc": [square]},
        ]
    )
    lines = result.output.splitlines()
    assert lines[0] == "ATC start working now, please wait for a moment."
    assert lines[-1] == "ATC run success, welcome to the next use."
    assert sorted(path.name for path in (tmp_path / "models").iterdir()) == [
        "0_Add_3_2_3_3_3_2_3_3_3_2_3_3.om",
        "2_Tanh_0_2_-1_0_2_-1.om",
        "3_MatMul_1_2_2_2_1_2_2_2_28_40_1_2_2_2.om",
        "my-add.v2.om",
    ]


@pytest.mark.parametrize(
    ("entries", "code", "words"),
    [
        (b"[{", "E10025", "line 1"),
        (b"[" * 100_000, "E10025", "nested"),
        (b"\xff\xfe[\0]\0", "E10025", "UTF-8"),
        (entry(), "E10032", "a list"),
        ([3], "E10032", "an object"),
        ([entry(op="")], "E10026", "empty"),
        ([entry(desc=tensor(type="fp32"))], "E10027", "Write float32"),
        ([entry(desc=tensor(type="DT_FLOAT16"))], "E10027", "Write float16"),
        ([entry(desc=tensor(type="UNDEFINED"))], "E10027", "RESERVED"),
        ([entry(desc=tensor(origin_shape=[6]))], "EZ3002", "not emulated"),
        ([entry(desc=tensor(format="FRACTAL_NZ"))], "EZ3002", "not emulated"),
        ([cast("float16")], "E10030", "Write DT_FLOAT16"),
        ([cast(99)], "E10030", "DT_FLOAT16"),
        ([cast(True)], "E10030", "True"),
        ([entry(desc=tensor(format="XY"))], "E10027", "'XY'"),
        ([entry(desc={"format": "ND", "type": "half"})], "E10032", "input_desc[0].shape is missing"),
        ([entry(desc=tensor(["2"]))], "E10032", "shape[0]"),
        ([entry(desc=tensor(type=["half"]))], "E10032", "msopgen"),
        ([entry(desc=tensor([-1]))], "E13014", "shape_range"),
        ([entry(desc=tensor([-1], shape_range=[[5, 2]]))], "E13014", "[5, 2]"),
        ([entry(desc=tensor([1 << 16, 1 << 15]))], "E13014", "elements"),
        ([entry(inputs=1)], "E13014", "(x1, x2)"),
        ([entry("Adds", 1)], "E13014", "`value`"),
        ([entry(attr=[{"name": "", "type": "int", "value": 1}])], "E10029", "empty name"),
        ([adds("two")], "E10030", "'two'"),
        ([entry(attr=[{"name": "a", "type": "double", "value": 1}])], "E13006", "'double'"),
        ([entry("Addmm", 3)], "EZ3003", "MatMul, Mul and Add"),
        ([entry("tanh", 1)], "EZ3003", "did you mean Tanh"),
        ([entry("Tanh", 1, tensor(type="int32"))], "EZ3002", "int32"),
        ([entry(output_desc=[tensor([3, 2])])], "EZ3002", "`y` has shape [3, 2]"),
        ([entry(input_desc=[tensor(), tensor(type="half")])], "EZ3002", "Cast"),
        ([entry(), entry("Nothing")], "EZ3003", "Entry 1"),
        ([entry(name="a"), entry("Mul", name="a")], "E10032", "a.om"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_json_gets_canns_code_and_writes_nothing(convert, tmp_path, entries, code, words):
    result = convert(entries)
    assert result.exit_code == 255
    assert "\nATC run failed" in result.output and f"\n{code}: " in result.output and words in result.output
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(
    ("option", "code"),
    [
        ("--framework=5", "E10001"),
        ("--mode=1", "E10001"),
        ("--soc_version=Ascend910B", "E10001"),
        ("--no_such=1", "E10001"),
        ("--output=", "E10007"),
        ("--singleop=absent.json", "E10023"),
        ("--singleop=.", "E10024"),
    ],
)
def test_bad_options(convert, option, code):
    assert f"\n{code}: " in convert([entry()], option).output


def test_a_data_type_attribute_is_a_name_or_a_code(convert, tmp_path):
    for value in ("DT_FLOAT16", 1):
        assert convert([cast(value)]).exit_code == 0
        assert from_bytes((tmp_path / "models/cast.om").read_bytes()).attributes["dst_type"].value == 1


def test_a_type_that_only_the_manual_knows_gets_a_warning(convert):
    result = convert([entry(desc=tensor(type="fp16"))])
    assert result.exit_code == 0 and result.output.count("its parser refuses it") == 1


def test_json_from_windows_gives_the_same_model(convert, tmp_path):
    models = []
    text = json.dumps([entry(name="add", comment="加法")], indent=2, ensure_ascii=False)
    for content in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("gbk")):
        assert convert(content, "--log=error").exit_code == 0
        models.append((tmp_path / "models/add.om").read_bytes())
    assert len(set(models)) == 1


def test_the_directory_is_read_once_and_three_levels_deep(convert, tmp_path, found):
    convert([entry(name="add"), entry("Mul", name="mul")])
    models = tmp_path / "models"
    (models / "a/b/c").mkdir(parents=True)
    (models / "add.om").rename(models / "a/b/any name.om")
    (models / "mul.om").rename(models / "a/b/c/mul.om")
    (models / "real.om").write_bytes(b"IMOD" + bytes(300))
    assert acl.aclopSetModelDir(tmp_path / "absent") == 100014
    found.clear()
    assert [acl.aclopSetModelDir(models), acl.aclopSetModelDir(models)] == [0, 100002]
    [skipped] = found
    assert skipped.severity == "warning" and "`real.om`" in skipped.message and "real CANN" in skipped.message
    assert (execute("Add", X, X) == 2 * X).all()
    with pytest.raises(acl.AclError, match="100024"):
        execute("Mul", X, X)


@pytest.mark.parametrize(
    ("call", "difference"),
    [
        (lambda: execute("Add", X.T, X.T), "the shape of input 0 is [3, 2] here, and [2, 3] in the model"),
        (
            lambda: execute("Add", X, X.astype("f2")),
            "the type of input 1 is float16 here, and float32 in the model",
        ),
        (lambda: execute("Add", X), "the number of inputs is 1 here, and 2 in the model"),
        (lambda: execute("add", X, X), "the operator type is `add` here, and `Add` in the model"),
        (lambda: execute("Adds", X, value=0.2), "`value` is float 0.2 here, and float 0.1 in the model"),
        (lambda: execute("Adds", X), "`value` is not set here"),
        (lambda: execute("Tanh", np.zeros((9, 3), "f4")), "is [9, 3] here, and [1..8, 3] in the model"),
    ],
)
def test_a_miss_shows_the_nearest_model_and_the_field(load, found, call, difference):
    load(
        entry(),
        entry(desc=tensor([7], "int8")),
        adds(0.1),
        entry("Tanh", 1, tensor([-1, 3], shape_range=[[1, 8]])),
    )
    with pytest.raises(acl.AclError, match="100024"):
        call()
    assert found[0].kind == "no-matching-model" and difference in found[0].message


def test_attributes_choose_among_models(load):
    load(adds(0.1), adds(2), adds(float("inf")))
    assert np.isposinf(execute("Adds", X, value=np.inf)).all()
    assert (execute("Adds", X, value=2.0) == X + 2).all()
    assert execute("Adds", X, value=0.1 + 1e-7) == pytest.approx(X + 0.1)


def test_one_dynamic_model_serves_its_range(load, found):
    load(entry(desc=tensor([-1, 3], shape_range=[[1, -1]])))
    for rows in (1, 50):
        assert (execute("Add", np.ones((rows, 3), "f4"), X[1:]) == X[1:] + 1).all()
    with pytest.raises(acl.AclError, match="do not broadcast"):
        execute("Add", X, np.ones((5, 3), "f4"))
    desc, buffer = acl.aclCreateTensorDesc(0, 2, [-1, 3], 2), acl.aclCreateDataBuffer(None, 0)
    assert acl.aclopExecuteV2("Add", 2, [desc] * 2, [buffer] * 2, 1, [desc], [buffer], None, None) == 100000
    assert execute("Anything", X[:0]).shape == (0, 3)


def test_a_model_for_another_chip_does_not_match(load, found):
    load(entry(), soc="Ascend310B4")
    with pytest.raises(acl.AclError, match="the chip is Ascend910B1 here, and Ascend310B4 in the model"):
        execute("Add", X, X)


def test_matmul_transposes_and_adds_its_bias(load):
    flags = [{"name": "transpose_x1", "type": "bool", "value": True}]
    load(
        {
            "op": "MatMulV2",
            "input_desc": [tensor(), tensor(), tensor([3])],
            "output_desc": [tensor([3, 3])],
            "attr": flags,
        }
    )
    assert (execute("MatMulV2", X, X, X[0], shape=(3, 3), transpose_x1=True) == X.T @ X + X[0]).all()


def test_compile_and_execute_needs_no_model_but_a_whole_buffer(found):
    x, y = DeviceArray.from_numpy(X), DeviceArray(X.shape, X.dtype)
    desc = acl.aclCreateTensorDesc(acl.ACL_FLOAT, 2, X.shape, acl.ACL_FORMAT_ND)
    assert (acl.aclGetTensorDescSize(desc), acl.aclGetTensorDescElementCount(desc)) == (24, 6)
    for size, status in ((6, 145000), (24, 0)):
        buffers = [acl.aclCreateDataBuffer(x, size)], [acl.aclCreateDataBuffer(y, size)]
        assert (
            acl.aclopCompileAndExecute(
                "Tanh", 1, [desc], buffers[0], 1, [desc], buffers[1], None, 0, 0, None, None
            )
            == status
        )
    acl.synchronize()
    assert y.numpy() == pytest.approx(np.tanh(X))


def test_every_truncation_and_every_changed_byte_is_refused(found):
    data = FIRST_RELEASE.read_bytes()
    assert {acl.aclopLoad(data, size) for size in range(1, len(data))} == {100013}
    changed = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]
    assert {acl.aclopLoad(model, len(model)) for model in changed} == {100012, 100013}
    assert acl.aclopLoad(b"IMOD" + bytes(300), 304) == 100012
    assert found[-1].kind == "not-emulated" and "real CANN" in found[-1].message


def test_a_model_of_the_first_format_still_runs(backend):
    data = FIRST_RELEASE.read_bytes()
    assert from_bytes(data).op == "Adds"
    assert acl.aclopLoad(data, len(data)) == 0
    assert (execute("Adds", X, value=0.5) == X + 0.5).all()


def test_a_handle_runs_the_model_that_it_was_made_for(load, found):
    load(entry())
    desc = acl.aclCreateTensorDesc(acl.ACL_FLOAT, 2, [2, 3], acl.ACL_FORMAT_ND)
    arrays = [DeviceArray.from_numpy(one) for one in (X, X * X, X * 0)]
    *inputs, output = (acl.aclCreateDataBuffer(one, X.nbytes) for one in arrays)
    handle = ctypes.c_void_p()
    assert acl.aclopCreateHandle("Add", 2, [desc] * 2, 1, [desc], None, handle) == 0
    assert acl.aclopExecWithHandle(handle, 2, inputs, 1, [output], None) == 0
    acl.synchronize()
    assert np.array_equal(arrays[2].numpy(), X + X * X) and found == []
    assert acl.aclopExecWithHandle(handle, 1, inputs, 1, [output], None) == acl.ACL_ERROR_OP_INPUT_NOT_MATCH
    acl.aclopDestroyHandle(handle)
    assert acl.aclopExecWithHandle(handle, 2, inputs, 1, [output], None) != 0
    assert acl.aclopCreateHandle("Sub", 2, [desc] * 2, 1, [desc], None, handle) != 0


def test_aclop_cast_needs_a_loaded_model(load, found):
    x, y = DeviceArray.from_numpy(X), DeviceArray(X.shape, np.float16)
    arguments = []
    for array, code in ((x, acl.ACL_FLOAT), (y, acl.ACL_FLOAT16)):
        desc = acl.aclCreateTensorDesc(code, 2, [2, 3], acl.ACL_FORMAT_ND)
        arguments += [desc, acl.aclCreateDataBuffer(array, array.nbytes)]
    assert acl.aclopCast(*arguments, 0, None) != 0
    load(cast(0) | {"attr": [{"name": "dst_type", "type": "int", "value": acl.ACL_FLOAT16}]})
    assert acl.aclopCast(*arguments, 0, None) == 0
    acl.synchronize()
    assert np.array_equal(y.numpy(), X.astype(np.float16))


def test_slice_takes_its_bounds_from_tensors(load, found):
    bounds = tensor([2], "int32")
    load({"op": "Slice", "input_desc": [tensor(), bounds, bounds], "output_desc": [tensor([1, 2])]})
    assert execute("Slice", X, *np.int32([[1, 1], [1, -1]]), shape=(1, 2)).tolist() == [[4, 5]]
    with pytest.raises(acl.AclError, match="507018"):
        execute("Slice", X, *np.int32([[1, 2], [1, 2]]), shape=(1, 2))
    assert "do not turn `x`" in found[0].message
