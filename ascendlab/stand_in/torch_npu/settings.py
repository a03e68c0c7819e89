"""The switches of `torch.npu`. Only `matmul.allow_hf32` changes a result: the emulator has no private formats."""

from types import SimpleNamespace

config = SimpleNamespace(allow_internal_format=False)
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=True)
