import numpy as np

from ascendlab.course import Case, Output, sample


def reference(table, words):
    return table[words]


def cases(rng):
    for count, width, blocks, threads in ((2, 3, 1, 32), (7, 20, 3, 64), (301, 33, 4, 128)):
        table, words = sample(rng, (500, width)), rng.integers(0, 500, count, np.int32)
        arguments = {"table": table, "words": words, "y": Output(), "count": count, "width": width}
        yield Case(arguments, blocks=blocks, threads=threads)
