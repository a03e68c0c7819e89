"""Where SIMT's library needs the front end: it shares names with the C library, and computes with 16-bit floats."""

from collections.abc import Iterable, Iterator

from clang.cindex import Cursor

from ascendlab.compiler.front_end import syntax
from ascendlab.compiler.front_end.syntax import Tree, kind
from ascendlab.compiler.preprocessed import Edit

_UNLIKE_C = frozenset(
    {
        *("copysignf", "exp10f", "exp2f", "expf", "fmaxf", "fminf", "frexpf", "ilogbf", "jnf", "llrintf"),
        *("llroundf", "lrintf", "lroundf", "modff", "powf", "remquof", "rsqrtf", "sincosf", "sqrtf", "ynf"),
    }
)
"""They have other special values, or store through a pointer. `ascendlab/simt/float_functions.h` has them."""

_BUILT_IN = frozenset(
    f"__{name}f"
    for name in ("ceil", "exp", "fabs", "floor", "fmax", "fmin", "log", "pow", "rint", "round", "sqrt")
)
"""The compiler's own names for some of them."""

LIBRARY_FUNCTIONS = (
    _UNLIKE_C
    | _BUILT_IN
    | frozenset(
        {
            *("acosf", "acoshf", "asinf", "asinhf", "atan2f", "atanf", "atanhf", "cbrtf", "ceilf", "cosf"),
            *(
                "coshf",
                "cospif",
                "erfcf",
                "erff",
                "expm1f",
                "fabsf",
                "fdimf",
                "floorf",
                "fmaf",
                "fmodf",
                "hypotf",
            ),
            *("isfinite", "isinf", "isnan", "j0f", "j1f", "labs", "ldexpf", "lgammaf", "llabs", "log10f"),
            *(
                "log1pf",
                "log2f",
                "logbf",
                "logf",
                "nearbyintf",
                "nextafterf",
                "remainderf",
                "rintf",
                "roundf",
            ),
            *(
                "scalblnf",
                "scalbnf",
                "signbit",
                "sinf",
                "sinhf",
                "sinpif",
                "tanf",
                "tanhf",
                "tanpif",
                "tgammaf",
            ),
            *("truncf", "y0f", "y1f"),
        }
    )
)

ONLY_ON_THE_HOST = frozenset(f"__{name}" for name in LIBRARY_FUNCTIONS) - _BUILT_IN
"""The C library declares these, such as CUDA's `__sinf`, for its own use."""


def to_device_functions(tree: Tree, functions: Iterable[Cursor]) -> Iterator[Edit]:
    """Makes these SIMT functions call the device's `expf` and its like, while the host keeps the C library's."""
    nodes = (one for body in functions for one in syntax.descendants(body) if kind(one) == "DECL_REF_EXPR")
    for node in {tree.span(one): one for one in nodes}.values():
        name = tree.text(node).removeprefix("::").strip()
        if (name in _UNLIKE_C or name in _BUILT_IN) and not any(map(tree.is_own, syntax.overloads(node))):
            plain = name.removeprefix("__")
            yield tree.source.replacement(
                *tree.span(node), f" {'::ascendlab::simt' * (plain in _UNLIKE_C)}::{plain}"
            )


def _number_as_written(node: Cursor) -> str:
    """Before implicit conversions. To clang, `pair.x` is one more of those, around the pair."""
    while (
        kind(node) in syntax.WRAPPERS and (inner := syntax.children(node)) and syntax.number(inner[-1].type)
    ):
        node = inner[-1]
    return syntax.number(node.type)


def narrow_choices(tree: Tree, function: Cursor) -> Iterator[tuple[int, int]]:
    """The span of `h` in `test ? h : 0.0f`. As a class, a `half` converts both ways, so it must be widened first."""
    for node in syntax.descendants(function):
        if kind(node) == "CONDITIONAL_OPERATOR":
            arms = {_number_as_written(one): one for one in syntax.children(node)[1:]}
            if len(arms) == 2 and all(arms):
                yield from (tree.span(arms[name]) for name in arms.keys() & {"half", "bfloat16_t"})


def short_vectors_in_memory(tree: Tree, function: Cursor) -> Iterator[tuple[int, int]]:
    """The span of each such `p[i]` and `*p`. The machine's compiler may split the access, and so hide its alignment."""
    for node in syntax.descendants(function):
        if (
            kind(node) in ("ARRAY_SUBSCRIPT_EXPR", "UNARY_OPERATOR")
            and syntax.is_of_kind(node.type, "EXTVECTOR")
            and syntax.is_of_kind(syntax.children(node)[0].type, "POINTER")
        ):
            yield tree.span(node)
