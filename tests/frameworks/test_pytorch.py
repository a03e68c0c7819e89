import copy

import pytest

from ascendlab import ops, projects
from tests.manual import run_examples

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True, scope="module")
def _imports():
    global torch, pytorch
    import torch

    from ascendlab.frameworks import pytorch


@pytest.fixture
def tanh(backend):
    return pytorch.register(
        "test::tanh", lambda x: ops.tanh(x, via="kernel"), backward=lambda grad, inputs, y: grad * (1 - y * y)
    )


def test_opcheck_passes(tanh, scale, nms, boxes):
    scaled = pytorch.register("test::scale", scale, backward=lambda grad, x, y, factor, extra: grad * factor)
    x = torch.linspace(-3, 3, 35).reshape(5, 7).T.requires_grad_()
    calls = [(tanh, (x,), {}), (scaled, (x,), {"factor": 3.0})]
    calls.append((pytorch.register("test::nms", nms), tuple(map(torch.from_numpy, boxes)), {}))
    for call in calls:
        assert set(torch.library.opcheck(*call).values()) == {"SUCCESS"}
    scaled(x, factor=3.0).sum().backward()
    assert torch.equal(x.grad, torch.full((7, 5), 3.0))


def test_a_model_trains_through_the_tanh_kernel_as_through_pytorchs(tanh):
    torch.manual_seed(0)
    x = torch.linspace(-2, 2, 33)[:, None]
    start = torch.nn.ModuleList([torch.nn.Linear(1, 8), torch.nn.Linear(8, 1)])

    def losses(activation):
        layers = copy.deepcopy(start)
        optimizer = torch.optim.SGD(layers.parameters(), lr=0.1)
        for _ in range(40):
            optimizer.zero_grad()
            loss = (layers[1](activation(layers[0](x))) - x.sin()).square().mean()
            loss.backward()
            optimizer.step()
            yield loss.item()

    ours = list(losses(tanh))
    assert ours == pytest.approx(list(losses(torch.tanh)), rel=1e-3) and ours[-1] < ours[0] / 10


def test_bfloat16_crosses_over(backend):
    tanh = pytorch.register("test::aclnn_tanh", lambda x: ops.tanh(x))
    x = torch.linspace(-2, 2, 9, dtype=torch.bfloat16)
    torch.testing.assert_close(tanh(x), torch.tanh(x))


def test_attributes_and_two_outputs(nms, boxes, backend):
    pytorch.register("test::nms", nms)
    kept, count = torch.ops.test.nms(*map(torch.from_numpy, boxes), iou_threshold=0.3)
    assert (kept.tolist(), count.item()) == ([1, 2, -1], 2)


def test_an_optional_input(backend):
    add = pytorch.register(
        "test::add", lambda x, bias=None: x if bias is None else x + bias, backward=lambda g, *_: (g, g)
    )
    x = torch.ones(2, requires_grad=True)
    (add(x) + add(x, x)).sum().backward()
    assert x.grad.tolist() == [3, 3]


def test_a_kernels_mistake_stops_the_model(scale, backend):
    with pytest.raises(projects.OperatorError, match="out-of-bounds"):
        pytorch.register("test::scale", scale)(torch.ones(8), extra=100)


def test_the_manuals_example(manual):
    x = torch.ones(3, requires_grad=True)
    run_examples("docs/frameworks.md", [1], **manual, torch=torch, x=x)
    torch.ops.lab.scale(x, factor=3.0).sum().backward()
    assert x.grad.tolist() == [3, 3, 3]
