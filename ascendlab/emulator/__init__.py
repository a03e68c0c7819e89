"""The emulated device and its runtime, behind AscendCL's own C prototypes."""
