"""torch_npu: the emulator as PyTorch's device `npu`. Importing any of these modules imports PyTorch."""
