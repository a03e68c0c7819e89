import numpy as np
import pytest

from ascendlab.errors import ArgumentError
from ascendlab.frameworks import Adapter, MissingFrameworkError
from ascendlab.frameworks.adapter import require
from ascendlab.projects import TensorSpec


def test_a_missing_framework_names_its_extra():
    with pytest.raises(MissingFrameworkError, match=r"\.\[torch\]"):
        require("no_such_framework", "torch")


def test_what_follows_from_an_unknown_dimension_is_unknown():
    def shape(x):
        return TensorSpec((min(x.shape[0], 10), 2 * x.shape[1]), np.int32)

    adapter = Adapter(lambda x: x, shape=shape)
    assert adapter.infer_partly([TensorSpec((None, 3), np.float32)], {}) == [((None, 6), np.int32)]


def test_a_result_must_be_what_the_shape_function_promised(backend):
    with pytest.raises(
        ArgumentError, match=r"returned float64 \(2,\), but the framework was told float64 \(3,\)"
    ):
        Adapter(lambda x: x[1:]).run([np.ones(3)], {})


@pytest.mark.parametrize("function", [lambda *x: x, lambda x, factor=2.0: x, lambda x, *, untyped: x, 3])
def test_an_unclear_signature_is_refused(function):
    with pytest.raises(ArgumentError):
        Adapter(function)
