"""The emulated device: its runtime, its AI Core, and the operators that run on it."""
