import numpy as np

from ascendlab.course import Case
from ascendlab.language import tr


def judge(result, length, cores, itemsize):
    shares, per_block = [int(share) for share in result], 32 // itemsize
    if shares != list(result) or len(shares) != cores or sum(shares) != length or min(shares) < 0:
        return tr(
            "The shares {shares} should be {cores} numbers, none negative, that add up to {length}.",
            shares=shares if shares == list(result) else list(result),
            cores=cores,
            length=length,
        )
    if any(share % per_block for share in [share for share in shares if share][:-1]):
        return tr(
            "In {shares}, a core starts in the middle of a block of {per_block} elements.",
            shares=shares,
            per_block=per_block,
        )
    blocks = [-(-share // per_block) for share in shares]
    if max(blocks) - min(blocks) > 1:
        return tr("The shares {shares} differ by more than one block.", shares=shares)


def cases(rng):
    sizes = [(1, 1, 4), (16, 2, 4), (20, 8, 2), (100, 4, 2), (72, 8, 4), (64, 4, 2), (33, 4, 4)]
    for length in np.sort(rng.integers(100, 10**6, 20)):
        sizes.append((int(length), int(rng.integers(2, 49)), int(rng.choice([1, 2, 4]))))
    for length, cores, itemsize in sizes:
        yield Case({"length": length, "cores": cores, "itemsize": itemsize})
