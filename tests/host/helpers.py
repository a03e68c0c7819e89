"""What the tests of the host side share."""

from hypothesis import strategies as st


def kinds(found):
    return [(finding.kind, finding.severity) for finding in found]


def expandable(draw, shape, least_rank=0):
    """A shape that broadcasts to `shape`."""
    kept = shape[draw(st.integers(0, len(shape) - least_rank)) :]
    return tuple(draw(st.sampled_from([dim, dim, 1])) for dim in kept)
