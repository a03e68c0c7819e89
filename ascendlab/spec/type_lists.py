"""Lists of element types that many rows of the table of instructions share."""

FLOAT_TYPES = "half float"
BYTE_TYPES = "int8_t uint8_t"
INTEGERS_16 = "int16_t uint16_t"
INTEGERS = f"{INTEGERS_16} int32_t uint32_t"
SIGNED = f"{FLOAT_TYPES} int16_t int32_t"
WORDS = f"{FLOAT_TYPES} bfloat16_t {INTEGERS}"
