"""The device `npu`, from Python. Expected values are those of PyTorch on the CPU."""

import copy
import ctypes
import io
import sys

import pytest

from ascendlab import ops
from ascendlab.errors import ArgumentError
from tests.manual import run_examples

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True, scope="module")
def _imports(vendor_modules):
    global torch, torch_npu
    import torch
    import torch_npu


@pytest.fixture(autouse=True)
def _seeded(backend):
    torch.manual_seed(0)


def kinds(found):
    return [(finding.kind, finding.severity) for finding in found]


def test_a_tensor_lives_in_the_devices_memory(backend, found):
    x = torch.arange(6.0).reshape(2, 3)
    there = x.npu()
    assert str(there.device) == "npu:0" and there.is_npu and torch.npu.is_available()
    copied = torch.empty(2, 3)
    assert backend.c.aclrtMemcpy(copied.data_ptr(), 24, there.data_ptr(), 24, 2) == 0
    assert torch.equal(copied, x) and there.T[2].tolist() == [2, 5] and found == []
    assert torch.npu.get_device_name() == backend.chip.name
    assert torch.npu.memory_allocated() == 512
    del there
    assert torch.npu.memory_allocated() == 0


CALLS = {
    "add": lambda x, y: torch.add(x, y[0], alpha=2),
    "add a number": lambda x, y: x + 3,
    "in place on a view": lambda x, y: (x.T[1:3].mul_(y.T[:2]), x)[1],
    "out that is resized": lambda x, y: torch.tanh(x, out=y.new_empty(0)),
    "addmm": lambda x, y: torch.addmm(x[:, :4], x, y.T, beta=0.5),
    "softmax": lambda x, y: x.softmax(0),
    "sum": lambda x, y: x.sum(1, keepdim=True),
    "cast": lambda x, y: (x * 9).to(torch.int32),
    "cat": lambda x, y: torch.cat([x, y[::2]]),
    "mask": lambda x, y: x[x > y],
    "sort": lambda x, y: x.sort(1).indices,
    "index on the host": lambda x, y: x[torch.tensor([3, 0])],
    "a number on the host": lambda x, y: x * torch.tensor(2.0),
    "nothing": lambda x, y: x[:0] + y[:0],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_operators_agree_with_the_cpu(call, found):
    x, y = torch.randn(2, 4, 6)
    result = call(x.npu(), y.npu())
    assert result.is_npu
    torch.testing.assert_close(result.cpu(), call(x, y))
    assert found == []


def test_a_built_in_operator_keeps_the_rules_of_aclnn(found):
    whole = torch.ones(2, 2, dtype=torch.int32).npu()
    with pytest.raises(RuntimeError, match="aclnnMatmul"):
        whole @ whole
    assert found[0].place.line == sys._getframe().f_lineno - 1


@pytest.mark.parametrize("mix", [lambda x, y: x + y, lambda x, y: y.add_(x), lambda x, y: torch.cat([x, y])])
def test_mixing_devices_is_an_error(mix):
    with pytest.raises(RuntimeError, match="same device.*npu:0 and cpu"):
        mix(torch.ones(3).npu(), torch.ones(3))


def test_slips_are_errors_that_name_their_cause():
    with pytest.raises(TypeError, match="cpu"):
        torch.ones(3).npu().numpy()
    with pytest.raises(RuntimeError, match="device 1"):
        torch.ones(3, device="npu:1")
    with pytest.raises(torch.OutOfMemoryError, match="NPU out of memory"):
        torch.empty(2**40, device="npu")
    with pytest.raises(AttributeError, match="`torch_npu.npu_rms_norm` is not emulated"):
        torch_npu.npu_rms_norm  # noqa: B018
    with pytest.raises(AttributeError, match="Did you mean `torch_npu.npu.synchronize`"):
        torch.npu.synchronise()
    with pytest.raises(ImportError, match="msprof"):
        import torch_npu.profiler as _  # noqa: F401
    assert torch.ones(3, device="npu").sum().item() == 3


def test_the_host_cannot_read_a_tensors_memory(found):
    x = torch.ones(3).npu()
    ctypes.c_float.from_address(x.data_ptr()).value  # noqa: B018
    assert kinds(found) == [("host-reads-device", "error")]
    assert found[0].related[0].text.strip() == "x = torch.ones(3).npu()"
    with pytest.raises(RuntimeError, match="Host code has touched"):
        x + x


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("operator", ["tanh", "erf"])  # By aclnn, and on the host.
def test_another_stream_must_be_waited_for(waits, operator, found):
    x, other = torch.ones(64).npu(), torch.npu.Stream()
    with torch.npu.stream(other):
        assert torch.npu.current_stream() == other
        y = getattr(x, operator)()
    if waits:
        torch.npu.current_stream().wait_stream(other)
    z = (y + 1).cpu()
    torch.npu.synchronize()
    if waits:
        torch.testing.assert_close(z, getattr(torch.ones(64), operator)() + 1)
    assert any(finding.severity == "error" for finding in found) != waits


def test_events_order_streams_and_measure_time(found):
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    torch.ones(1000).npu().exp()
    end.record()
    torch.npu.Stream().wait_event(end)
    end.synchronize()
    with pytest.raises(RuntimeError, match="enable_timing"):
        start.elapsed_time(torch.npu.current_stream().record_event())
    assert end.query() and start.elapsed_time(end) > 0 and found == []


def test_the_time_between_events_is_called_the_emulators(capsys):
    start, end = (torch.npu.current_stream().record_event(torch.npu.Event(True)) for _ in range(2))
    start.elapsed_time(end)
    assert "says nothing of an NPU" in capsys.readouterr().err


def test_compiling_needs_a_backend_that_makes_no_kernels(found):
    x = torch.randn(4)
    torch.testing.assert_close(torch.compile(torch.cos, backend="aot_eager")(x.npu()).cpu(), x.cos())
    with pytest.raises(RuntimeError, match="aot_eager"):
        torch.compile(torch.sin)(x.npu())


def test_a_model_trains_as_on_the_cpu(found):
    nn = torch.nn
    start = nn.Sequential(
        *(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 3))
    )
    images, labels = torch.randn(8, 1, 8, 8), torch.randint(3, (8,))

    def losses(device):
        model = copy.deepcopy(start).to(device)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
        for _ in range(5):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(images.to(device)), labels.to(device))
            loss.backward()
            optimizer.step()
            yield loss.item()

    assert list(losses("npu")) == pytest.approx(list(losses("cpu")), rel=1e-3) and found == []


def test_recurrent_and_attention_layers_agree_with_the_cpu(found):
    x = torch.randn(5, 2, 8)
    for layer in (
        torch.nn.LSTM(8, 4),
        torch.nn.GRU(8, 4),
        torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0),
    ):
        there = copy.deepcopy(layer).npu()
        for one, given in ((layer, x), (there, x.npu())):
            one(given)[0].square().sum().backward()
        for ours, theirs in zip(there.parameters(), layer.parameters(), strict=True):
            torch.testing.assert_close(ours.grad.cpu(), theirs.grad, rtol=1e-3, atol=1e-4)
    assert found == []


def test_saving_and_loading():
    file, x = io.BytesIO(), torch.randn(3, 4)
    torch.save(x.npu().T, file)
    loaded = torch.load(io.BytesIO(file.getvalue()))
    assert loaded.is_npu and torch.equal(loaded.cpu(), x.T) and x.pin_memory().is_pinned()


def test_the_device_has_random_numbers_of_its_own():
    expected = torch.rand(3)
    torch.manual_seed(0)
    first = torch.rand(3, device="npu")
    assert torch.equal(torch.rand(3), expected)
    torch.manual_seed(0)
    assert torch.equal(torch.rand(3, device="npu"), first)


def test_dead_tensors_do_not_pile_up(backend):
    x = torch.zeros(1 << 21, device="npu")
    for _ in range(40):
        x = x + 1
        held = sum(block.size for block in backend.emulator.memory.allocations() if not block.freed)
        assert held <= 12 * x.nbytes
    assert x[-1].item() == 40


def test_register_takes_tensors_of_the_device(found):
    from ascendlab.frameworks import pytorch

    add = pytorch.register("test::npu_add", lambda x, y: ops.add(x, y, via="kernel"))
    x = torch.randn(5, 3)
    result = add(x.npu().T, x.T.npu())
    assert result.is_npu and torch.equal(result.cpu(), 2 * x.T) and found == []
    with pytest.raises(ArgumentError, match="npu:0 and cpu"):
        add(x.npu(), x)


def test_the_comparison_of_torch_npu_testing():
    from torch_npu.testing.testcase import TestCase

    x, case = torch.linspace(1, 2, 2000), TestCase()
    case.assertRtolEqual(x.npu(), x * 1.00005)
    nearly = x.half()
    nearly[7] = 9  # One in a thousand of float16 may be wrong.
    case.assertRtolEqual(x.half(), nearly)
    for other, reason in (
        (nearly.float(), "result error"),
        (x.half(), "dtype error"),
        (x[1:], "shape error"),
    ):
        with pytest.raises(AssertionError, match=reason):
            case.assertRtolEqual(x, other)


def test_the_manuals_example(found):
    run_examples("docs/torch-npu.md")
    assert found == []
