from ascendlab.course import Case, Output, sample


def reference(x):
    return x.std(axis=1)


def cases(rng):
    for rows, columns, blocks, mean in ((1, 2, 1, 0), (3, 37, 2, 1), (4, 100, 1, 1013), (19, 2001, 8, 1013)):
        x = sample(rng, (rows, columns), low=mean - 2, high=mean + 2, edges=())
        yield Case({"x": x, "y": Output(), "rows": rows, "columns": columns}, blocks=blocks)
