"""Devices, memory, streams, executors and models, behind AscendCL's own C prototypes."""
