"""Writes the two inputs, and the answer that NumPy gives for them."""

from pathlib import Path

import numpy as np

root = Path(__file__).resolve().parent.parent
x, y = np.random.default_rng(0).uniform(-100, 100, (2, 8, 2048)).astype(np.float16)
for name, values in {"input/input_0.bin": x, "input/input_1.bin": y, "output/golden.bin": x + y}.items():
    (root / name).parent.mkdir(exist_ok=True)
    values.tofile(root / name)
