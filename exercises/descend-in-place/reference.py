from ascendlab.course import Case, sample
from ascendlab.language import tr


def reference(w, gradients, rate):
    return w - rate * sum(gradients)


def judge(host, w, gradients):
    home = next(one.storage for run in host.operators for one in run.inputs if one.is_view_of(w))
    if sum(run.outputs[0].storage is home for run in host.operators) < len(gradients):
        return tr("It must take one step for each gradient, all in the one tensor of the weights.")
    if host.operators[-1].copies_back:
        return tr("It copies data back to the host before the last step.")


def cases(rng):
    for shape, steps, rate in (((1,), 1, 0.25), ((5, 9), 4, 0.1)):
        yield Case({"w": sample(rng, shape), "gradients": list(sample(rng, (steps, *shape))), "rate": rate})
