from ascendlab.course import Case
from ascendlab.language import tr


def judge(result, inputs, itemsize, ub_bytes):
    def needed(elements):
        return elements * (2 * (inputs + 1) * itemsize + 4)

    if result != int(result) or result * itemsize % 32:
        return tr("{tile} elements are not a whole number of 32-byte blocks.", tile=result)
    if needed(result) > ub_bytes:
        return tr(
            "A tile of {tile} needs {needed} bytes, which is too many.", tile=result, needed=needed(result)
        )
    if needed(result + 32 // itemsize) <= ub_bytes:
        return tr("A tile larger than {tile} fits too.", tile=result)


def cases(rng):
    sizes = [(1, 4, 192), (2, 2, 192), (3, 4, 248), (3, 1, 256)]
    sizes += [(int(rng.integers(1, 5)), itemsize, int(rng.integers(64, 256))) for itemsize in (1, 2, 4) * 4]
    for inputs, itemsize, kib in sizes:
        yield Case({"inputs": inputs, "itemsize": itemsize, "ub_bytes": kib * 1024})
