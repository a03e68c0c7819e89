"""The reference's results for one case, at several precisions."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ascendlab.language import listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array
from ascendlab.verifying.expected import widened
from ascendlab.verifying.functions import Function, FunctionError, blaming

Inputs = Mapping[str, Any]
"""For each name an array, a list of arrays, or None."""
Key = tuple[int, int]
"""The number of an output, and that of a tensor in it, which is 0 unless the output is dynamic."""
Results = dict[Key, Array]


@dataclass(frozen=True)
class Tensor:
    """An input or an output."""

    name: str
    optional: bool = False
    dynamic: bool = False
    on_host: bool = False
    """A scalar, or values that the host code reads, such as a list of axes."""
    scalar: bool = False


def is_inexact(values: Array) -> bool:
    return values.dtype.kind in "fc" or values.dtype.name == "bfloat16"


def arrays_in(inputs: Inputs) -> list[Array]:
    groups = (value if isinstance(value, list) else [value] for value in inputs.values())
    return [one for group in groups for one in group if one is not None]


def each_array(inputs: Inputs, change: Callable[[Array], Array]) -> dict[str, Any]:
    return {
        name: list(map(change, value))
        if isinstance(value, list)
        else value
        if value is None
        else change(value)
        for name, value in inputs.items()
    }


def as_numbers(value: Any, function: str) -> Array:
    with suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(value)
        if array.dtype.kind in "biu" or is_inexact(array):
            return array
    raise FunctionError(
        tr(
            "`{function}` returned {value!r:.80}, where an array of numbers is needed.",
            function=function,
            value=value,
        )
    )


def results_of(returned: Any, outputs: Sequence[Tensor], function: str) -> Results:
    """An optional output that is None, or left off the end, has no entry."""
    values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
    if len(outputs) == 1 and isinstance(returned, (tuple, list)):
        is_plain_list = isinstance(returned, list) and not any(
            isinstance(one, np.ndarray) for one in returned
        )
        values = [returned] if outputs[0].dynamic or is_plain_list else values
    if len(values) > len(outputs) or not all(one.optional for one in outputs[len(values) :]):
        raise FunctionError(
            tr(
                "`{function}` returned {count:value}, and must return one for each output: {outputs}.",
                function=function,
                count=len(values),
                outputs=listed((f"`{one.name}`" for one in outputs), ""),
            )
        )
    return {
        (number, index): as_numbers(item, function)
        for number, (output, value) in enumerate(zip(outputs, values, strict=False))
        if value is not None or not output.optional
        for index, item in enumerate(
            value if output.dynamic and isinstance(value, (tuple, list)) else [value]
        )
    }


class Answers:
    """Only `exact` is worked out at once. The others are needed only where a result differs from it."""

    def __init__(
        self,
        reference: Function,
        outputs: Sequence[Tensor],
        inputs: Inputs,
        attributes: Mapping[str, Any],
        label: str,
    ) -> None:
        self.reference, self._outputs, self.inputs = reference, outputs, inputs
        self.attributes, self._label = attributes, label
        self._wide = each_array(inputs, lambda values: widened(values) if is_inexact(values) else values)
        self._spreads: dict[float, dict[Key, tuple[Array, Array]]] = {}
        self.left_float64 = False
        """Whether a step of the reference overflowed or underflowed, which leaves its infinities in doubt."""

        def note_range_error(*_: object) -> None:
            self.left_float64 = True

        try:
            with np.errstate(all="ignore", over="call", under="call", call=note_range_error):
                self.exact = self._results(self._wide)
        except FunctionError as in_float64:
            # It may insist on the inputs' own dtype, as one that looks at their bits does.
            with np.errstate(all="ignore"):
                try:
                    self.exact = self._results(inputs)
                except FunctionError:
                    raise in_float64 from None

    def _results(self, inputs: Inputs) -> Results:
        name = self.reference.name
        with blaming(tr("`{function}` raises an exception for {case}:", function=name, case=self._label)):
            returned = self.reference(inputs, self.attributes)
        return results_of(returned, self._outputs, name)

    def _attempt(self, inputs: Inputs) -> Results:
        with suppress(FunctionError), np.errstate(all="ignore"):
            return self._results(inputs)
        return {}

    def _comparable(self, inputs: Inputs) -> Results:
        """Flat and widened, and only those of the exact result's shape."""
        return {
            key: widened(values).reshape(-1)
            for key, values in self._attempt(inputs).items()
            if key in self.exact and values.shape == self.exact[key].shape
        }

    def with_input(self, name: str, values: Array | list[Array]) -> Results:
        """In the inputs' own dtypes, with other values for one. They are flat and widened."""
        return self._comparable({**self.inputs, name: values})

    @cached_property
    def in_own_dtype(self) -> Results:
        """As the function's author, and a contest, would call it."""
        return self._attempt(self.inputs)

    @cached_property
    def without_wrapping(self) -> Results:
        """With integers in float64, where they do not wrap round."""
        return self._comparable(each_array(self.inputs, widened))

    def spread(self, key: Key, share: float) -> tuple[Array, Array]:
        """How far each element moves when the inputs are off by `share` of their size, as rounding leaves them.

        The first is the lesser move of the two directions, so that a step in the function does not count.
        The second is the greater one.
        """
        if share not in self._spreads:
            self._spreads[share] = self._measure_spread(share)
        return self._spreads[share][key]

    def _measure_spread(self, share: float) -> dict[Key, tuple[Array, Array]]:
        exact = {key: widened(values).reshape(-1) for key, values in self.exact.items()}
        spreads = {key: (np.zeros(values.size), np.zeros(values.size)) for key, values in exact.items()}

        def moves(name: str, seed: int, signed_share: float) -> Results:
            rng = np.random.default_rng(seed)
            own = each_array(
                {name: self._wide[name]},
                lambda one: np.asarray(one * (1 + signed_share * rng.choice((-1, 1), one.shape))),
            )
            moved = self._comparable(self._wide | own)
            with np.errstate(all="ignore"):
                return {key: np.abs(moved.get(key, values) - values) for key, values in exact.items()}

        for name, value in self._wide.items():
            if not any(map(is_inexact, arrays_in({name: value}))):
                continue
            # In a sum the random signs can cancel by chance, so there are two draws.
            draws = [(moves(name, seed, share), moves(name, seed, -share)) for seed in range(2)]
            for key, totals in spreads.items():
                for total, pick in zip(totals, (np.fmin, np.fmax), strict=True):
                    move = np.fmax(*(pick(up[key], down[key]) for up, down in draws))
                    total += np.nan_to_num(move, nan=0, posinf=0)
        return spreads


def check_dtype(values: Array, output: str, dtype: dtypes.DType, function: str) -> None:
    """Any dtype will do, unless the values cannot be those of the output."""
    if values.dtype.kind == "c":
        fits = dtype.category == "complex"
    elif dtype.category == "bool":
        fits = bool(np.isin(widened(values), (0, 1)).all())
    elif dtype.category == "integer" and is_inexact(values):
        wide = widened(values)
        fits = not (wide[np.isfinite(wide)] % 1).any()
    else:
        fits = True
    if not fits:
        raise FunctionError(
            tr(
                "`{function}` returned values that `{output}`, which is {dtype}, cannot hold. "
                "Round or convert them as the operator should.",
                function=function,
                output=output,
                dtype=dtype.name,
            )
        )
