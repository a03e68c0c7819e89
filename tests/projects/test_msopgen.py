import json

import numpy as np
import pytest
from click.testing import CliRunner

from ascendlab import projects
from ascendlab.emulator.custom_ops.interface import arguments
from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.errors import AscendLabError
from ascendlab.stand_in.commands.msopgen import command


def tensor(name, types="fp16", **more):
    return {"name": name, "param_type": "required", "format": "ND", "type": types} | more


def attribute(name, kind, default):
    return {"name": name, "param_type": "optional", "type": kind, "default_value": default}


SIMPLE = {"op": "SinhCustom", "input_desc": [tensor("x")], "output_desc": [tensor("y")]}


@pytest.fixture
def msopgen(tmp_path):
    def generate(prototype, *options, out="out", unit="ai_core-Ascend910B1"):
        content = prototype if isinstance(prototype, bytes) else json.dumps(prototype).encode()
        (tmp_path / "op.json").write_bytes(content)
        line = [
            "gen",
            "-i",
            str(tmp_path / "op.json"),
            "-c",
            unit,
            "-lan",
            "cpp",
            "-out",
            str(tmp_path / out),
            *options,
        ]
        result = CliRunner().invoke(command, line, catch_exceptions=False)
        assert result.output.endswith("Generation completed.\n")
        files = (path for path in (tmp_path / out).rglob("*") if path.is_file())
        return {str(path.relative_to(tmp_path / out)): path.read_text() for path in files}

    return generate


@pytest.mark.parametrize(
    ("name", "snake"),
    [("AddCustom", "add_custom"), ("ABCDef", "abc_def"), ("Abc2DEf", "abc2_d_ef"), ("NLLLoss", "nll_loss")],
)
def test_snake_case(name, snake):
    assert snake_case(name) == snake


def test_the_usual_tree(msopgen):
    files = msopgen([SIMPLE], unit="ai_core-ascend310B4,ai_core-ascend910b2c")
    assert {name.split("/")[0] for name in files} == {
        *(
            "build.sh",
            "CMakeLists.txt",
            "CMakePresets.json",
            "framework",
            "op_host",
            "op_kernel",
        )
    }
    assert (
        "sinh_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)"
        in files["op_kernel/sinh_custom.cpp"]
    )
    assert "struct SinhCustomTilingData {" in files["op_kernel/sinh_custom_tiling.h"]
    presets = json.loads(files["CMakePresets.json"])["configurePresets"][0]["cacheVariables"]
    assert presets["ASCEND_COMPUTE_UNIT"]["value"] == "ascend310b;ascend910b"
    assert 'AddConfig("ascend310b")' in files["op_host/sinh_custom.cpp"]


def test_a_file_as_people_save_it(msopgen):
    typed = SIMPLE | {"input_desc": [tensor(" x ", ["Float16"], format=["nd"], param_type="Required")]}
    saved = b"\xef\xbb\xbf" + json.dumps(typed, indent=2).replace("\n", "\r\n").encode()
    assert msopgen(saved, out="typed") == msopgen([SIMPLE])


def test_every_kind_of_parameter_survives_a_build(msopgen, tmp_path, found):
    awkward = 'a"); system("x\\ \n??/ 中文 {{ 7 }}'
    prototype = {
        "op": "Everything",
        "input_desc": [
            tensor("var_in", ["fp16", "bf16"]),
            tensor("mask", ["bool", "bool"], param_type="optional"),
            tensor("more", ["int64", "int8"], param_type="dynamic"),
        ],
        "output_desc": [tensor("var_in", ["fp16", "bf16"]), tensor("count", ["int32", "int32"])],
        "attr": [
            attribute("eps", "float", "1e-12"),
            attribute("keep", "bool", "false"),
            attribute("axes", "listInt", "{0, -1}"),
            attribute("none", "list_int", {}),
            attribute("text", "string", awkward),
            {"name": "lambda", "param_type": "required", "type": "int"},
        ],
    }
    msopgen(prototype)
    everything = projects.load(tmp_path / "out")
    defaults = [one.default for one in everything.definition.attributes[:5]]
    assert defaults == [float(np.float32(1e-12)), False, (0, -1), (), awkward]
    assert [argument.declaration for argument in arguments(everything.definition)] == [
        "aclTensor *varInRef",
        "const aclTensor *maskOptional",
        "const aclTensorList *more",
        "double eps",
        "bool keep",
        "const aclIntArray *axesOptional",
        "const aclIntArray *noneOptional",
        "char *textOptional",
        "int64_t lambda",
        "const aclTensor *countOut",
    ]
    x = np.ones(6, np.float16)
    assert everything.tiling(x, None, [x.astype(np.int64)], lambda_=1).data == np.uint32(6).tobytes()
    assert found == []


@pytest.mark.parametrize(
    "name", ["../Evil", "A;B", 'x"', "x\n#include <y>", "$(id)", "算子", "1st", "", "class", 7, "x" * 200]
)
@pytest.mark.parametrize("where", ["op", "input_desc"])
def test_a_name_cannot_be_code_or_a_path(msopgen, tmp_path, name, where):
    with pytest.raises(AscendLabError, match="cannot be a name|reserved"):
        msopgen(SIMPLE | {where: name if where == "op" else [tensor(name)]})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("prototype", "words"),
    [
        (b'[{"op": "A",}]', r"op.json:1:\d+: not JSON"),
        ('[{"op": "加"}]'.encode("gbk"), "not UTF-8"),
        (b"[" * 100_000, "nests too deeply"),
        ([], "a list of objects"),
        ({"op": "Nothing"}, "both missing or empty"),
        (SIMPLE | {"input_desc": [tensor("x", ["fp16", "fp32"])]}, "`x` lists 2 types but `y` lists 1"),
        (SIMPLE | {"input_desc": [tensor("x", "flaot")]}, "Did you mean float"),
        (SIMPLE | {"input_desc": [tensor("x"), tensor("X")]}, "used twice"),
        (SIMPLE | {"input_desc": [tensor("tiling")]}, "reserved"),
        (SIMPLE | {"attrs": []}, 'Did you mean "attr"'),
        (SIMPLE | {"attr": [attribute("n", "int", "1); evil(")]}, "not a value of type int"),
        (SIMPLE | {"attr": [attribute("n", "list_list_int", [])]}, "not an attribute type"),
        ([SIMPLE, SIMPLE | {"op": "Other"}], "Choose one of them with -op"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_prototype_is_named(msopgen, prototype, words):
    with pytest.raises(AscendLabError, match=words):
        msopgen(prototype)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-lan", "py"], "-lan cpp"),
        (["-c", "aicpu"], "not emulated"),
        (["-c", "ai_core-x;y"], "not the name of a chip"),
    ],
)
def test_bad_options_are_named(msopgen, options, words):
    with pytest.raises(AscendLabError, match=words):
        msopgen(SIMPLE, *options)


def test_edits_are_never_overwritten_and_mode_1_adds(msopgen, tmp_path):
    assert msopgen(SIMPLE) == msopgen(SIMPLE)
    (tmp_path / "out/op_kernel/sinh_custom.cpp").write_text("mine")
    with pytest.raises(AscendLabError, match="already has op_kernel/sinh_custom.cpp"):
        msopgen(SIMPLE)
    files = msopgen([SIMPLE, SIMPLE | {"op": "Other"}], "-m", "1", "-op", "Other")
    assert files["op_kernel/sinh_custom.cpp"] == "mine" and "OP_ADD(Other)" in files["op_host/other.cpp"]
