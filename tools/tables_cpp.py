"""The C++ headers that follow from the tables in `ascendlab/spec`, and from the layouts that Python defines."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from enum import Enum
from itertools import product
from typing import Any

import numpy as np

from ascendlab.emulator.aicore.request import AllocationRecord, ChipFigures, RequestHead
from ascendlab.spec.architectures import ARCHITECTURES
from ascendlab.spec.conversions import CONVERSIONS, ROUND_MODES
from ascendlab.spec.core import ELEMENT_TYPES, MEMORIES, PIPES, TYPES
from ascendlab.spec.instruction_row import ANY, Instruction, Overlap
from ascendlab.spec.instructions import INSTRUCTIONS, MATHS, OPCODES
from ascendlab.spec.limits import LIMITS, Limit
from ascendlab.trace.events import EVENT, RANGE, Flags, Kind
from ascendlab.trace.flows import SOURCE, WRITE, Way

_EVENT_FIELD_TYPES = {
    "kind": "EventKind",
    "type": "DType",
    "memories": "AscendC::Hardware",
    "memory": "AscendC::Hardware",
    "way": "Way",
    "opcode": "Op",
    "ranges": "EventRange",
}
_WITH_ARITHMETIC = [(row, row.arithmetic) for row in INSTRUCTIONS if row.arithmetic]


def _header(purpose: str, includes: Iterable[str], lines: Iterable[str], namespace: str = "ascendlab") -> str:
    top = [f"// {purpose}", "// Written by `python -m tools.tables`. Do not edit.", "// clang-format off"]
    top += ["#pragma once", "", *(f"#include {name}" for name in includes), ""]
    return "\n".join([*top, f"namespace {namespace} {{", "", *lines, "", f"}}  // namespace {namespace}", ""])


def _block(opening: str, items: Iterable[str], separator: str = ",") -> str:
    return f"{opening} {{\n" + "".join(f"    {item}{separator}\n" for item in items) + "};"


def _braced(values: Iterable[object]) -> str:
    texts = (str(value).lower() if isinstance(value, bool) else str(value) for value in values)
    return "{" + ", ".join(texts) + "}"


def _strings(name: str, texts: Iterable[str]) -> str:
    return f"inline constexpr const char* {name}[] = " + _braced(f'"{text}"' for text in texts) + ";"


def _camel(member: Enum) -> str:
    return member.name.title().replace("_", "")


def _bit_sets(columns: Mapping[str, str], names: tuple[str, ...]) -> str:
    """For each architecture, a bit for each of `names` that its column lists."""
    chosen = (architecture.choose(columns) for architecture in ARCHITECTURES)
    sets = (set(names if column == ANY else column.split()) for column in chosen)
    return _braced(hex(sum(1 << names.index(name) for name in each)) for each in sets)


def _opcodes() -> str:
    routines = (f"{row.call_names[0]} = {OPCODES[row.name]}" for row in MATHS)
    lines = [
        _block("enum class Op : uint16_t", (row.name for row in INSTRUCTIONS)),
        "\n// The high-level maths, by the name of the call. Each has the value of its Op.",
        _block("enum class Routine : uint16_t", routines),
    ]
    return _header("The opcodes.", ["<stdint.h>"], lines)


def _elementwise_calls() -> str:
    lines = (
        f"ASCENDLAB_{arithmetic.signature}({call}, {row.name})"
        for row, arithmetic in _WITH_ARITHMETIC
        if arithmetic.signature
        for call in row.call_names
    )
    return _header("The elementwise calls.", ['"ascendlab/elementwise_forms.h"'], lines, "AscendC")


def _formulas() -> str:
    """Those of the Ascend 950 have functions of their own, which the library's core never instantiates."""
    lines = []
    for is_950, on_bits in product((False, True), repeat=2):
        usual = "apply_to_bits" if on_bits else "apply_to_numbers"
        function, others = (f"{usual}_of_950", f"{usual}(op, run)") if is_950 else (usual, "std::abort()")
        lines += ["template <typename T>", f"void {function}(Op op, Run<T>& run) {{", "    switch (op) {"]
        for row, arithmetic in _WITH_ARITHMETIC:
            if (row.needs_vector_functions, arithmetic.on_bits) == (is_950, on_bits):
                parameters = "T a, [[maybe_unused]] T b, [[maybe_unused]] T d"
                formula = f"[]({parameters}) {{ return {arithmetic.formula}; }}"
                lines.append(f"        case Op::{row.name}: return run.each({formula});")
        lines += [f"        default: {others};", "    }", "}"]
    return _header("The arithmetic of the elementwise instructions.", ['"../formula_terms.h"'], lines)


def _row(row: Instruction) -> dict[str, object]:
    """The C++ declaration of each field, and its value."""
    arithmetic, special = row.arithmetic, row.special_types[1] if row.special_types else row.types
    return {
        "pipe_t pipe": f"PIPE_{row.pipe}",
        "uint32_t types[kArchitectureCount]": _bit_sets(row.types, TYPES),
        "uint32_t special_types[kArchitectureCount]": _bit_sets(special, TYPES),
        "Overlap overlap": f"Overlap::{_camel(row.overlap)}",
        "uint32_t passes": row.passes("float"),
        "uint32_t half_passes": row.passes("half"),
        "bool takes_scalar": any(
            operand.name in ("scalar", "scalarValue") for operand in row.operand_list[2:3]
        ),
        "bool reads_destination": bool(arithmetic and arithmetic.reads_destination),
        "bool on_bits": bool(arithmetic and arithmetic.on_bits),
        "bool approximate": bool(arithmetic and arithmetic.approximate),
    }


def _limit(limit: Limit) -> str:
    values = 0 if isinstance(limit.allowed, range) else sum(1 << value for value in limit.allowed)
    return _braced([f'"{limit.parameter}"', limit.allowed[0], limit.allowed[-1], values])


def _tables() -> str:
    traits = [{k: v for k, v in asdict(each).items() if not isinstance(v, str)} for each in ARCHITECTURES]
    fields = (
        f"{'bool' if isinstance(value, bool) else 'uint32_t'} {name}" for name, value in traits[0].items()
    )
    dtype = {element.cpp: f"DType::{element.enumerator}" for element in ELEMENT_TYPES}
    conversions = (
        _braced([dtype[source], dtype[target], _bit_sets(modes, ROUND_MODES)])
        for (source, target), modes in CONVERSIONS.items()
    )
    lines = [
        f"constexpr int kArchitectureCount = {len(ARCHITECTURES)};",
        _block("struct Architecture", fields, ";"),
        _block(
            "inline constexpr Architecture kArchitectures[] =", (_braced(each.values()) for each in traits)
        ),
        "",
        f"enum class Overlap : uint8_t {_braced(map(_camel, Overlap))};",
        "// A set of types has a bit for each DType.",
        _block("struct InstructionRow", _row(INSTRUCTIONS[0]), ";"),
        _block(
            "inline constexpr InstructionRow kInstructions[] =",
            (f"/* {row.name} */ {_braced(_row(row).values())}" for row in INSTRUCTIONS),
        ),
        "",
        "// `values` has a bit for each that is allowed; if it is 0, all from `low` to `high` are.",
        _block("struct Limit", ["const char* parameter", "int64_t low, high", "uint64_t values"], ";"),
        *(f"inline constexpr Limit k{limit.name} = {_limit(limit)};" for limit in LIMITS),
        "",
        "// A set of modes has a bit for each RoundMode.",
        _block("struct Conversion", ["DType from, to", "uint32_t modes[kArchitectureCount]"], ";"),
        _block("inline constexpr Conversion kConversions[] =", conversions),
    ]
    includes = ['"ascendlab/opcodes.h"', '"ascendlab/tensors.h"']
    return _header("The architectures, instructions and conversions of ascendlab/spec.", includes, lines)


def _enums() -> str:
    enums = {
        "DType::": [element.enumerator for element in ELEMENT_TYPES],
        "PIPE_": [*PIPES, "ALL"],
        "AscendC::Hardware::": [memory or "MAX" for memory in MEMORIES],
        "AscendC::RoundMode::CAST_": list(ROUND_MODES),
    }
    lines = [
        f"inline constexpr uint8_t kTypeBits[] = {_braced(element.bits for element in ELEMENT_TYPES)};",
        _strings("kTypeNames", TYPES),
        _strings("kPipeNames", enums["PIPE_"]),
        _strings("kMemoryNames", MEMORIES),
        _strings("kRoundModeNames", (f"CAST_{mode}" for mode in ROUND_MODES)),
        "",
        *(
            f"static_assert(static_cast<int>({prefix}{name}) == {code});"
            for prefix, names in enums.items()
            for code, name in enumerate(names)
        ),
    ]
    purpose = "Names for the enums of the public headers, and checks that Python numbers them alike."
    return _header(purpose, ['"ascendlab/elementwise.h"'], lines)


def _struct(name: str, layout: np.dtype[Any]) -> list[str]:
    members, checks = [], [f"static_assert(sizeof({name}) == {layout.itemsize});"]
    for field, (kind, offset, *_) in (layout.fields or {}).items():
        cpp = _EVENT_FIELD_TYPES.get(field, f"{kind.base.name}_t")
        initial = _braced([f"{cpp}::MAX"] * kind.shape[0]) if field == "memories" else "{}"
        members.append(f"{cpp} {field}{''.join(f'[{size}]' for size in kind.shape)} = {initial}")
        checks.append(f"static_assert(offsetof({name}, {field}) == {offset});")
    return [_block(f"struct {name}", members, ";"), *checks]


def _layouts() -> str:
    lines = [
        f"enum class EventKind : uint8_t {_braced(f'{_camel(kind)} = {kind.value}' for kind in Kind)};",
        f"enum EventFlags : uint8_t {_braced(f'k{_camel(flag)} = {flag.value}' for flag in Flags)};",
        *_struct("EventRange", RANGE),
        *_struct("Event", EVENT),
        "",
        f"enum class Way : uint8_t {_braced(f'{_camel(way)} = {way.value}' for way in Way)};",
        *_struct("FlowWrite", WRITE),
        *_struct("FlowSource", SOURCE),
        "",
        *(
            _block(f"struct {record.__name__}", (f"uint64_t {name}" for name in record._fields), ";")
            for record in (RequestHead, ChipFigures, AllocationRecord)
        ),
    ]
    purpose = "What Python and C++ both read: see ascendlab/trace/events.py, flows.py and emulator/aicore/request.py."
    return _header(purpose, ["<cstddef>", '"ascendlab/opcodes.h"', '"ascendlab/tensors.h"'], lines)


def headers() -> dict[str, str]:
    """By path below `ascendlab/native`."""
    return {
        "include/ascendlab/opcodes.h": _opcodes(),
        "include/ascendlab/elementwise_calls.h": _elementwise_calls(),
        "aicore/generated/enums.h": _enums(),
        "aicore/generated/formulas.h": _formulas(),
        "aicore/generated/layouts.h": _layouts(),
        "aicore/generated/tables.h": _tables(),
    }
