from ascendlab.course import Case, sample


def reference(x, w, bias):
    return x @ w.T + bias


def cases(rng):
    for batch, inputs, outputs in ((1, 1, 1), (2, 3, 3), (5, 40, 17)):
        x, w = sample(rng, (batch, inputs)), sample(rng, (outputs, inputs))
        yield Case({"x": x, "w": w, "bias": sample(rng, outputs)}, calls=1)
