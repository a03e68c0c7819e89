"""More cases, which the grader tries and learners do not get."""

from ascendlab.course import Case, Output, sample


def cases(rng):
    for length, blocks in ((255, 2), (10_007, 40)):
        x = sample(rng, length, "float32", low=-8, high=8)
        yield Case({"x": x, "z": Output(), "length": length}, blocks=blocks)
