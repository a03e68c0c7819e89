"""The parts of an AI Core, and the element types that it knows, in the order of their codes in a trace."""

from typing import NamedTuple

PIPES = ("S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX")
MEMORIES = ("GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "")
"""The last stands for an operand that an instruction does not have."""
REPEAT_BITS = 2048
"""What the vector unit takes from each operand in one repeat."""


class ElementType(NamedTuple):
    enumerator: str
    """In the C++ enum `DType`."""
    cpp: str
    bits: int


ELEMENT_TYPES = (
    ElementType("Other", "", 8),
    ElementType("Bool", "bool", 8),
    ElementType("Int4", "int4b_t", 4),
    ElementType("Int8", "int8_t", 8),
    ElementType("UInt8", "uint8_t", 8),
    ElementType("Int16", "int16_t", 16),
    ElementType("UInt16", "uint16_t", 16),
    ElementType("Int32", "int32_t", 32),
    ElementType("UInt32", "uint32_t", 32),
    ElementType("Int64", "int64_t", 64),
    ElementType("UInt64", "uint64_t", 64),
    ElementType("Half", "half", 16),
    ElementType("BFloat16", "bfloat16_t", 16),
    ElementType("Float", "float", 32),
    ElementType("Double", "double", 64),
)
TYPES = tuple(element.cpp for element in ELEMENT_TYPES)
