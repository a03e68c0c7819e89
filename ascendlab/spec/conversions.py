"""The round modes that `Cast` takes between each pair of types. Run `python -m tools.tables` after a change."""

from ascendlab.spec.architectures import on

ROUND_MODES = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID")
"""In the order of the enum `RoundMode`, without their prefix `CAST_`."""

_FIVE = "RINT FLOOR CEIL ROUND TRUNC"
_SIX = f"NONE {_FIVE}"
_ALL = f"{_SIX} ODD"

CONVERSIONS = {
    ("float", "half"): on(_ALL, a310p="NONE ODD"),
    ("float", "float"): on(_FIVE, a310p=""),
    ("float", "bfloat16_t"): on(_FIVE, a310p=""),
    ("float", "int16_t"): on(_FIVE, a310p=""),
    ("float", "int32_t"): on(_FIVE),
    ("float", "int64_t"): on(_FIVE, a310p=""),
    ("half", "float"): on("NONE"),
    ("half", "int4b_t"): on(_SIX, a310b="", a310p="NONE"),
    ("half", "int8_t"): on(_SIX, a310p="NONE FLOOR CEIL ROUND TRUNC"),
    ("half", "uint8_t"): on(_SIX, a310p="NONE FLOOR CEIL ROUND TRUNC"),
    ("half", "int16_t"): on(_FIVE, a310p="RINT"),
    ("half", "int32_t"): on(_FIVE),
    ("bfloat16_t", "float"): on("NONE", a310p=""),
    ("bfloat16_t", "int32_t"): on(_FIVE, a310p=""),
    ("int4b_t", "half"): on("NONE", a310b="", a310p=""),
    ("int8_t", "half"): on("NONE"),
    ("uint8_t", "half"): on("NONE"),
    ("int16_t", "half"): on(_SIX, a310p="NONE"),
    ("int16_t", "float"): on("NONE", a310p=""),
    ("int32_t", "float"): on(_SIX, a310p="NONE"),
    ("int32_t", "half"): on(_ALL, a310b="NONE"),
    ("int32_t", "int16_t"): on("NONE", a310p=""),
    ("int32_t", "int64_t"): on("NONE", a310p=""),
    ("int64_t", "float"): on(_FIVE, a310p=""),
    ("int64_t", "int32_t"): on("NONE", a310p=""),
}

_WIDENED_OR_SATURATED = {
    "int4b_t": "int16_t bfloat16_t",
    "int8_t": "int16_t int32_t",
    "uint8_t": "uint16_t uint32_t",
    "int16_t": "int4b_t uint8_t int32_t uint32_t",
    "uint16_t": "uint8_t uint32_t",
    "int32_t": "uint8_t uint16_t",
    "uint32_t": "uint8_t int16_t uint16_t",
}
_ONLY_950 = {
    **{(source, target): "NONE" for source, all_ in _WIDENED_OR_SATURATED.items() for target in all_.split()},
    ("half", "bfloat16_t"): _FIVE,
    ("bfloat16_t", "half"): _FIVE,
    ("int64_t", "double"): _FIVE,
    ("double", "float"): _FIVE,
    ("double", "bfloat16_t"): _FIVE,
    ("double", "int32_t"): "TRUNC",
    ("double", "int64_t"): "TRUNC",
}
CONVERSIONS |= {pair: on("", a950=modes) for pair, modes in _ONLY_950.items()}
