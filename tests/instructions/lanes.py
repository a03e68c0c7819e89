"""The forms of a vector call, each with a model of the lanes that it selects."""

from dataclasses import dataclass

import numpy as np

BITS = (0x8000_0000_00F0_00A5, 0x0100_0000_0000_8001)


@dataclass(frozen=True)
class Form:
    name: str
    before: str = ""
    mask: str = ""
    repeats: int = 3
    strides: tuple = ((1, 8), (1, 8), (1, 8))
    """The block stride and repeat stride of the result and of each source."""
    count: int = 0

    def call(self, api, operands, sources=1):
        if self.name == "count":
            return f"{api}({operands}, {self.count})"
        blocks, repeats = zip(*self.strides[: 1 + sources], strict=True)
        strides = ", ".join(map(str, (*blocks, *repeats)))
        api += "<T, false>" * (self.mask == "MASK_PLACEHOLDER")
        tail = f"{{{strides}}}" if sources else strides
        return f"{self.before}{api}({operands}, {self.mask}, {self.repeats}, {tail})"

    def indices(self, operand, size, widest=None):
        """The element that each selected lane uses, in order, in an operand with elements of `size` bytes."""
        lanes = 256 // (widest or size)
        if self.name == "count":
            return np.arange(self.count)
        if self.count:
            pairs = [divmod(index, lanes) for index in range(self.count)]
        else:
            chosen = range(int(self.mask)) if self.mask.isdigit() else range(lanes)
            if not self.mask.isdigit():
                chosen = [lane for lane in chosen if BITS[lane // 64] >> lane % 64 & 1]
            pairs = [(repeat, lane) for repeat in range(self.repeats) for lane in chosen]
        (block, step), width = self.strides[operand], 32 // size
        return np.array([(r * step + lane // width * block) * width + lane % width for r, lane in pairs])


_STRIDED = ((2, 17), (1, 4), (0, 1))
FORMS = (
    Form("count", count=333),
    Form("mask", mask="29"),
    Form("bits", f"uint64_t bits[] = {{{BITS[0]}ULL, {BITS[1]}ULL}}; ", "bits"),
    Form("strides", mask="31", strides=_STRIDED),
    Form("register", f"SetVectorMask<T>({BITS[1]}ULL, {BITS[0]}ULL); ", "MASK_PLACEHOLDER"),
    Form(
        "counter",
        "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(150); ",
        "MASK_PLACEHOLDER",
        1,
        _STRIDED,
        150,
    ),
)
