"""The code that the build puts in front of an operator's kernel: its macros and its tiling structs."""

from collections.abc import Iterable, Iterator

from ascendlab.emulator.custom_ops.codes import FORMATS, ge_name
from ascendlab.emulator.custom_ops.definition import Combination, Operator, TilingLayout
from ascendlab.emulator.custom_ops.template_keys import selection_of
from ascendlab.spec import dtypes

# A kernel has no arithmetic for these, but can still move them and take their size.
_OPAQUE = "template <typename T> struct AscendLabComplex { T real, imag; };"
_COMPLEX = {"complex32": "half", "complex64": "float", "complex128": "double"}


def kernel_type(dtype: str) -> str:
    return dtypes.BY_NAME[dtype].cpp or f"AscendLabComplex<{_COMPLEX[dtype]}>"


def _macros(operator: Operator, combination: Combination) -> dict[str, object]:
    macros: dict[str, object] = {ge_name(dtype.name): dtype.code for dtype in dtypes.DTYPES}
    macros |= {f"FORMAT_{name}": code for name, code in FORMATS.items()}
    for parameter, dtype, format in zip(
        operator.parameters, combination.dtypes, combination.formats, strict=True
    ):
        for name in {
            parameter.name.upper(),
            parameter.name.upper() + ("_REF" if operator.is_in_place(parameter) else ""),
        }:
            macros[f"DTYPE_{name}"] = kernel_type(dtype)
            macros[f"ORIG_DTYPE_{name}"] = dtypes.BY_NAME[dtype].code
            macros.setdefault(f"FORMAT_{name}", FORMATS[format])
    return macros | {"ASCENDC_TPL_KERNEL": 1}


def _nested_first(layout: TilingLayout) -> Iterator[TilingLayout]:
    for field in () if layout.built_in else layout.fields:
        if isinstance(field.type, TilingLayout):
            yield from _nested_first(field.type)
    yield layout


def _type_name(layout: TilingLayout) -> str:
    return f"::AscendC::tiling::{layout.name}" if layout.built_in else layout.name


def _struct(layout: TilingLayout) -> str:
    if layout.built_in:
        fits = f"(sizeof({_type_name(layout)}) + 7) / 8 * 8 == {layout.size}"
        return f'#include "kernel_tiling/kernel_tiling.h"\nstatic_assert({fits}, "host and kernel layouts differ");'
    members = []
    for field in layout.fields:
        # The host pads each nested class to 8 bytes, which the library's own structs may not do.
        aligned = "alignas(8) " if field.offset % 8 == 0 else ""
        type_name = _type_name(field.type) if isinstance(field.type, TilingLayout) else field.type
        members.append(f"{aligned}{type_name} {field.name}{f'[{field.count}]' if field.count else ''};")
    return f"struct {layout.name} {{ {' '.join(members)} }};"


def tiling_structs(layouts: Iterable[TilingLayout]) -> Iterator[str]:
    return map(_struct, {one.name: one for layout in layouts for one in _nested_first(layout)}.values())


def prelude(operator: Operator, combination: Combination, key: int) -> str:
    kernel = operator.ai_core
    lines = [f"#define {name} {value}" for name, value in sorted(_macros(operator, combination).items())]
    lines += ['#include "kernel_operator.h"', _OPAQUE]
    if kernel.key_is_constant:
        lines += ["#undef TILING_KEY_VAR", "#undef TILING_KEY_IS", f"#define TILING_KEY_VAR {key}UL"]
        lines.append("#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))")
    named = filter(None, [kernel.layout, *kernel.layouts_by_key.values(), *kernel.other_layouts])
    lines += tiling_structs(named)
    selection = selection_of(kernel.template, key) if kernel.template else None
    if selected := next((one.name for one in selection or () if one.kind == "struct"), None):
        lines += [
            "#undef GET_TILING_DATA",
            f"#define GET_TILING_DATA(v, t) GET_TILING_DATA_WITH_STRUCT({selected}, v, t)",
        ]
    elif layout := kernel.layouts_by_key.get(key, kernel.layout):
        lines.append(f"using AscendLabTilingData = {_type_name(layout)};")
    return "\n".join(lines) + "\n"
