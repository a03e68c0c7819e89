"""Compares two float16 files: verify_result.py output/output_z.bin output/golden.bin"""

import sys

import numpy as np

TOLERANCE = 1e-3

if len(sys.argv) != 3:
    sys.exit(__doc__)
try:
    result, golden = (np.fromfile(path, np.float16).astype(np.float32) for path in sys.argv[1:])
except OSError as error:
    sys.exit(f"[ERROR] {error}")
if result.size != golden.size or not golden.size:
    sys.exit(f"[ERROR] the result has {result.size} elements, and the golden file has {golden.size}")
# CANN's sample lets 0.1% of the elements miss, which here would hide a whole wrong tail. This lets none.
wrong = np.flatnonzero(~np.isclose(result, golden, rtol=TOLERANCE, atol=TOLERANCE))
if wrong.size:
    first = wrong[0]
    sys.exit(f"[ERROR] {wrong.size} elements differ; element {first} is {result[first]}, not {golden[first]}")
print("test pass")
