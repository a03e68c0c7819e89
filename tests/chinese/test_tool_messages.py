"""What the toolchain, operator projects and the commands say in Chinese."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from ascendlab import projects
from ascendlab.cann.toolkit import NoNpuError, find_cann
from ascendlab.cli import doctor
from ascendlab.compiler.build import build_library
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.sources import Source
from ascendlab.errors import AscendLabError
from ascendlab.language import width
from ascendlab.projects.atc import build_models
from ascendlab.spec.chips import DEFAULT_CHIP
from tests.commands import execute, invoke

pytestmark = pytest.mark.usefixtures("chinese")


def english_in(text):
    """Two lower-case words in a row, outside code."""
    return re.findall(r"\b[a-z]{2,} [a-z]{2,}\b", re.sub(r"`[^`]*`", "", text), re.ASCII)


def test_a_compile_error_keeps_the_compilers_words_and_gets_a_chinese_hint():
    with pytest.raises(CompileError) as raised:
        build_library(Source.from_text("int x = 1；"), DEFAULT_CHIP)
    finding = raised.value.findings[0]
    assert english_in(finding.message) and "全角" in finding.help


def test_a_tiling_functions_faults(opp, found):
    faulty = projects.load(Path(__file__).parents[1] / "projects/sampler", "Faulty")
    expected = {
        "refuse": "`Faulty`的Tiling函数返回了`GRAPH_FAILED`",
        "null": "它要取的是输入1，但本次调用只有1个",
        "key": "Tiling函数选择了TilingKey 7，但核函数只处理1",
        "exit": "退出码为3",
    }
    for fault, words in expected.items():
        with pytest.raises(projects.OperatorError) as raised:
            faulty(np.zeros(8, np.float32), fault=fault)
        [finding] = raised.value.findings
        said = "".join([finding.message, *finding.notes, finding.on_npu, finding.help])
        assert words in said and not english_in(said)


def test_a_failed_expectation(tmp_path):
    invoke("repo", "--root", tmp_path, "--genop_aicpu", "math/plus")
    test = tmp_path / "math/plus/tests/ut/op_kernel_aicpu/test_plus.cpp"
    test.write_text('#include "gtest/gtest.h"\nTEST(Sums, Wrong) { EXPECT_EQ(1 + 1, 3); }\n')
    said = invoke("repo", "--root", tmp_path, "-u").output
    assert "测试`Sums.Wrong`未通过，因为`1 + 1 == 3`不成立：两个值分别是2和3。" in said


def test_a_prototypes_mistake_is_three_sentences_with_no_space_between(tmp_path):
    tensor = {"name": "x", "param_type": "required", "format": "ND", "type": "flaot16"}
    (tmp_path / "op.json").write_text(json.dumps([{"op": "Op", "input_desc": [tensor]}]))
    with pytest.raises(
        AscendLabError, match='^Op的输入0 `x`："flaot16"不是数据类型。是不是指float16？可选：'
    ):
        projects.generate(tmp_path / "op.json", tmp_path / "Op")


def test_atc_keeps_the_vendors_code(tmp_path):
    tensor = {"format": "ND", "type": ["float16"], "shape": [8]}
    (tmp_path / "op.json").write_text(json.dumps([{"op": "Add", "input_desc": [tensor]}]))
    with pytest.raises(AscendLabError, match="^E10032: 条目0：.*应为字符串。类型列表属于msopgen"):
        build_models(tmp_path / "op.json", tmp_path, "Ascend910B1")


def test_the_failed_step_is_chinese_for_people_and_english_for_programs(monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", "/absent")
    with pytest.raises(NoNpuError, match="“查找CANN”") as raised:
        find_cann()
    assert raised.value.step == "find CANN"


def test_the_doctors_columns_line_up(monkeypatch):
    monkeypatch.setattr(doctor, "_CHECKS", dict.fromkeys(doctor._CHECKS, lambda: "|"))
    lines = invoke("doctor").output.splitlines()
    assert "正常    编译器        |" in lines and len(set(map(width, lines))) == 1


def test_the_language_reaches_the_vendors_commands_in_the_c_locale(tmp_path):
    script = 'eval "$(ascendlab env)"; msopgen compile -i .'
    result = execute("bash", "-c", script, cwd=tmp_path, LC_ALL="C")
    assert (
        result.returncode == 1
        and "不是算子工程" in result.stderr
        and not english_in(result.stderr.replace(str(tmp_path), ""))
    )
