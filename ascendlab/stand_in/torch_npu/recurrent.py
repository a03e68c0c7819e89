"""The steps of an LSTM and a GRU, which PyTorch expects of every device and does not have for the CPU.

They are made of other operators, so autograd finds their gradients. The last result is a workspace for that.
"""

from ascendlab.stand_in.torch_npu.tensors import Tensor


def _plus(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm(
    from_input: Tensor, from_state: Tensor, cell: Tensor, input_bias: Tensor = None, state_bias: Tensor = None
) -> tuple[Tensor, ...]:
    gates = _plus(from_input, input_bias) + _plus(from_state, state_bias)
    write, keep, candidate, show = gates.chunk(4, dim=1)
    cell = keep.sigmoid() * cell + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru(
    from_input: Tensor,
    from_state: Tensor,
    state: Tensor,
    input_bias: Tensor = None,
    state_bias: Tensor = None,
) -> tuple[Tensor, ...]:
    new, old = _plus(from_input, input_bias).chunk(3, dim=1), _plus(from_state, state_bias).chunk(3, dim=1)
    reset, keep = (new[0] + old[0]).sigmoid(), (new[1] + old[1]).sigmoid()
    candidate = (new[2] + reset * old[2]).tanh()
    return candidate + keep * (state - candidate), state.new_empty(0)


KERNELS = {"_thnn_fused_lstm_cell": _lstm, "_thnn_fused_gru_cell": _gru}
