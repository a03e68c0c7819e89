"""What is right, and the cases that an answer is tried on. Learners get this file."""

import numpy as np

from ascendlab.course import elementwise


def reference(x):
    """It gets floats as float64."""
    return np.square(x) + 1


def cases(rng):
    """Ragged lengths on several numbers of cores, for a kernel that takes (x, z, length)."""
    return elementwise(rng, "x", np.float32, span=(-4, 4))
