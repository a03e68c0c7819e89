import pytest

from ascendlab import projects
from ascendlab.errors import ArgumentError
from tests.manual import run_examples

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True, scope="module")
def _imports():
    global tf, wrap
    import tensorflow as tf

    from ascendlab.frameworks.tensorflow import wrap


@pytest.mark.parametrize("traced", [False, True])
def test_values_and_gradients(scale, backend, traced):
    scaled = wrap(scale, backward=lambda grad, x, y, factor, extra: grad * factor)

    def step(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = scaled(x * x, factor=3.0)
        return y, tape.gradient(y, x)

    y, slope = (tf.function(step) if traced else step)(tf.constant([1.0, 2.0]))
    assert (y.numpy().tolist(), slope.numpy().tolist()) == ([3, 12], [6, 12])


@pytest.mark.parametrize("rows", [3, None])
def test_a_graph_knows_the_shapes_from_the_operators_own_inference(nms, boxes, backend, rows):
    wrapped = wrap(nms)
    graph = tf.function(lambda b, s: wrapped(b, s, iou_threshold=0.3), autograph=False).get_concrete_function(
        tf.TensorSpec([rows, 4]), tf.TensorSpec([rows])
    )
    assert [(one.shape.as_list(), one.dtype) for one in graph.outputs] == [
        ([rows], tf.int32),
        ([1], tf.int32),
    ]
    assert graph(*map(tf.constant, boxes))[0].numpy().tolist() == [1, 2, -1]


def test_mistakes_are_explained(scale, backend):
    scaled, x = wrap(scale), tf.Variable([1.0])
    with pytest.raises(projects.OperatorError, match="out-of-bounds"):
        scaled(x, extra=100)
    with pytest.raises(tf.errors.OpError, match="out-of-bounds"):
        tf.function(scaled)(x, extra=100)
    with tf.GradientTape() as tape:
        y = scaled(x)
    with pytest.raises(ArgumentError, match="no gradient"):
        tape.gradient(y, x)


def test_the_manuals_example(manual):
    scaled = run_examples("docs/frameworks.md", [3], **manual, tf=tf, x=tf.ones(3))["scaled"]
    assert scaled(tf.ones(3), factor=3.0).numpy().tolist() == [3, 3, 3]
