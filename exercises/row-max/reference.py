from ascendlab.course import Case, Output, sample


def reference(x):
    return x.max(axis=1)


def cases(rng):
    # The last rows lie below any padding value but the lowest float.
    for rows, columns, blocks, low, high in (
        (1, 1, 1, -9, -1),
        (1, 8, 1, -9, -1),
        (3, 5, 1, -9, -1),
        (7, 61, 3, -9, -1),
        (5, 256, 2, -9, 9),
        (40, 200, 8, -9, -1),
        (41, 203, 8, -3.4e38, -3.39e38),
    ):
        x = sample(rng, (rows, columns), low=low, high=high, edges=())
        yield Case({"x": x, "z": Output(tolerance=0), "rows": rows, "columns": columns}, blocks=blocks)
