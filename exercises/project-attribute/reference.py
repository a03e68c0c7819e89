from ascendlab.course import Case, Output, sample


def reference(x, scale, shift=0):
    return scale * x + shift


def cases(rng):
    for shape in (1, 7, (3, 37), (8, 2048), (5, 3, 1001)):
        scale, shift = round(rng.uniform(1.5, 3), 2), round(rng.uniform(-9, -5), 2)
        yield Case({"x": sample(rng, shape), "scale": scale, "shift": shift, "y": Output(floor=1)})
    yield Case({"x": sample(rng, shape), "scale": 0.0, "shift": shift, "y": Output()})
    yield Case({"x": sample(rng, shape), "scale": 3.0, "y": Output()})
