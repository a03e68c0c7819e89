import numpy as np
import pytest

from ascendlab import projects, workbook
from ascendlab.errors import ArgumentError
from tests.manual import run_examples

pytestmark = pytest.mark.slow

CHAIN = """g (float[N, 3] x) => (float[N, 3] y) {
    a = Relu(x)
    b = lab.Scale<alpha = 3.0>(a)
    c = Neg(b)
    d = lab.Scale(c)
    y = Add(d, x)
}"""


@pytest.fixture(autouse=True, scope="module")
def _imports():
    global parse_model, Plugin, Session
    from onnx.parser import parse_model

    from ascendlab.frameworks.onnx import Plugin, Session


def model(graph):
    return parse_model('<ir_version: 8, opset_import: ["" : 15, "lab" : 1]>' + graph)


def test_custom_nodes_between_standard_ones(scale, backend, tmp_path):
    (path := tmp_path / "模型 1.onnx").write_bytes(model(CHAIN).SerializeToString())
    session = Session(path, {"lab::Scale": Plugin(scale, {"alpha": "factor"})})
    for rows in (1, 5):
        x = np.arange(-2, 3 * rows - 2, dtype=np.float32).reshape(rows, 3)
        np.testing.assert_array_equal(session.run(None, {"x": x})[0], x - 6 * np.maximum(x, 0))


def test_two_outputs_of_another_type(nms, boxes, backend):
    graph = """g (float[N, 4] b, float[N] s) => (int32[K] y) {
        kept, count = lab.Nms<iou_threshold = 0.3>(b, s)
        zero = Constant<value = int32[1] {0}>()
        y = Slice(kept, zero, count)
    }"""
    assert Session(model(graph), {"Nms": nms}).run(None, dict(zip("bs", boxes, strict=True)))[0].tolist() == [
        1,
        2,
    ]


def test_a_node_inside_a_branch(scale, backend):
    graph = """g (bool c, float[2] x) => (float[2] y) {
        y = If(c) <then_branch = t () => (float[2] p) { p = lab.Scale(x) },
                   else_branch = e () => (float[2] q) { q = Neg(x) }>
    }"""
    feed = {"c": np.array(True), "x": np.float32([1, 2])}
    assert Session(model(graph), {"Scale": scale}).run(None, feed)[0].tolist() == [2, 4]


def test_mismatches_are_refused_before_anything_runs(scale):
    with pytest.raises(ArgumentError, match="has the attribute `alpha`"):
        Session(model(CHAIN), {"Scale": scale})
    with pytest.raises(ArgumentError, match="no node of type 'Scael'.*lab::Scale"):
        Session(model(CHAIN), {"Scael": scale})


def test_a_kernels_mistake_is_raised_as_itself(scale, backend):
    session = Session(model(CHAIN), {"Scale": Plugin(scale, lambda attributes: {"extra": 100})})
    with pytest.raises(projects.OperatorError, match="out-of-bounds"):
        session.run(None, {"x": np.ones((2, 3), np.float32)})


def test_the_manuals_example(manual, opp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    projects.install(projects.build(workbook.data("operator_project/AddCustom"), out=tmp_path))
    graph = """g (float[8, 2048] x) => (float[8, 2048] y) {
        a = lab.Scale<alpha = 3.0>(x)
        y = lab.Shift(a, x)
    }"""
    (tmp_path / "model.onnx").write_bytes(model(graph).SerializeToString())
    x = np.ones((8, 2048), np.float32)
    session = run_examples("docs/frameworks.md", [2], **manual, x=x)["session"]
    assert (session.run(None, {"x": x})[0] == 4).all()
