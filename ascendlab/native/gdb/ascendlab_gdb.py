"""Runs inside gdb: prints tensors by their values, and keeps `step` in the learner's code.

gdb has its own Python, so this file imports nothing of ascendlab's.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from typing import Any

import gdb
import gdb.xmethod

_TENSOR = re.compile(r"AscendC::(Local|Global)Tensor<.*>$")
_OWNER = re.compile(r"AscendC::(TPipe|TQue|TQueBind|TBuf|TBufPool)\b[^:]*(<.*>)?$")
_NARROW_FLOATS = ("half", "bfloat16_t")
_BLOCK_BYTES = 32
_UNWRITTEN = "?"


def _read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def _words(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"={count}Q", _read(address, 8 * count))


def _view() -> int:
    """The address of `DebuggerView`, in native/aicore/debugger.cpp."""
    return int(gdb.parse_and_eval("(unsigned long) &ascendlab_debugger_view"))


def _bytes_after(address: int) -> int:
    """To the end of its allocation; 0 if it is in none."""
    (table,) = _words(_view(), 1)
    while table and (span := _words(table, 2))[0]:
        if span[0] <= address < sum(span):
            return sum(span) - address
        table += 16
    return 0


def _plain_type(type_: Any) -> Any:
    type_ = type_.strip_typedefs()
    return (type_.target() if type_.code == gdb.TYPE_CODE_REF else type_).strip_typedefs().unqualified()


def _widened(name: str, bits: int) -> Any:
    half, bfloat = (
        struct.unpack("=e", struct.pack("=H", bits)),
        struct.unpack("=f", struct.pack("=I", bits << 16)),
    )
    return gdb.Value((half if name == "half" else bfloat)[0]).cast(gdb.lookup_type("float"))


class _NarrowFloat:
    def __init__(self, value: Any) -> None:
        self._value = value

    def to_string(self) -> str:
        return str(_widened(_plain_type(self._value.type).name, int(self._value["bits"])))


class _Owner:
    """A pipe, queue or buffer. Its members are the emulator's, and would bury the learner's own variables."""

    def __init__(self, name: str) -> None:
        self._name = name

    def to_string(self) -> str:
        return f"<{self._name}>"


class _Tensor:
    def __init__(self, value: Any) -> None:
        type_, view = _plain_type(value.type), value["bytes_"]
        self.element = _plain_type(type_.template_argument(0))
        self.bits = 4 if self.element.name == "int4b_t" else 8 * self.element.sizeof
        self._name = type_.name.replace("AscendC::", "")
        self._address, self._tags, self._place = int(view["address"]), 0, "GM"
        if self._name.startswith("Global"):
            self.size = int(view["elements"])
            room = _bytes_after(self._address) * 8 // self.bits
            # CPU debug mode also allows the host's memory, whose end is unknown.
            is_set = self._address and self._address == int(value["address_"])
            self.count = min(self.size or room, room or self.size) if is_set else 0
            return
        self.size, self.count = int(view["size"]) * 8 // self.bits, 0
        position = int(view["position"])
        if int(view["made_at"]) and position < view["position"].type["AscendC::TPosition::MAX"].enumval:
            data, tags, size = _words(_view() + 8 + 24 * position, 3)
            self._place = str(view["position"]).rpartition("::")[2]
            self.count = min(self.size, max(size - self._address, 0) * 8 // self.bits)
            self._tags, self._address = tags + self._address, data + self._address

    @property
    def title(self) -> str:
        return (
            f"{self._name}[{self.count}] in {self._place}" if self.count else f"{self._name} with no elements"
        )

    def at(self, index: int) -> Any:
        if not 0 <= index < self.count:
            raise gdb.GdbError(f"{index} is outside the {self.count} elements of this tensor")
        data = _read(self._address + index * self.bits // 8, self.element.sizeof)
        if self.bits == 4:
            return gdb.Value((data[0] >> 4 * (index % 2) & 15 ^ 8) - 8)
        if self.element.name in _NARROW_FLOATS:
            return _widened(self.element.name, *struct.unpack("=H", data))
        value = gdb.Value(data, self.element)
        return (
            gdb.Value(int(value)) if self.bits == 8 and self.element.code != gdb.TYPE_CODE_STRUCT else value
        )

    def shown_at(self, index: int) -> Any:
        unwritten = self._tags and any(_read(self._tags + index * self.bits // 8, 1))
        return _UNWRITTEN if unwritten else self.at(index)

    def print(self, count: int | None = None) -> None:
        row, count = (
            _BLOCK_BYTES * 8 // self.bits,
            self.count if count is None else min(int(count), self.count),
        )
        for first in range(0, count, row):
            print(f"{first:04}:", *(self.shown_at(index) for index in range(first, min(first + row, count))))


class _TensorPrinter:
    def __init__(self, value: Any) -> None:
        self._tensor = _Tensor(value)

    def to_string(self) -> str:
        return self._tensor.title

    def children(self) -> Iterator[tuple[str, Any]]:
        try:
            for index in range(self._tensor.count):
                yield f"[{index}]", self._tensor.shown_at(index)
        except gdb.MemoryError:  # Before its declaration has run, a tensor holds anything.
            return

    def display_hint(self) -> str:
        return "array"


def _printer_for(value: Any) -> Any:
    name = _plain_type(value.type).name or ""
    if name in _NARROW_FLOATS and "bits" in _plain_type(value.type):
        return _NarrowFloat(value)
    if owner := _OWNER.match(name):
        return _Owner(owner[1])
    try:
        return _TensorPrinter(value) if _TENSOR.match(name) else None
    except gdb.error:  # It was optimised out, or is not ascendlab's.
        return None


class _Method(gdb.xmethod.XMethodWorker):
    """gdb cannot call the real ones: it knows no default arguments, and unused ones are not in the program."""

    def __init__(self, takes_index: bool, work: Callable[..., Any]) -> None:
        self._takes_index, self._work = takes_index, work

    def get_arg_types(self) -> Any:
        return gdb.lookup_type("int") if self._takes_index else None

    def __call__(self, this: Any, *index: Any) -> Any:
        return self._work(_Tensor(this.dereference()), *map(int, index))


class _Methods(gdb.xmethod.XMethodMatcher):
    _ALL = {
        "GetValue": [_Method(True, _Tensor.at)],
        "GetSize": [_Method(False, lambda tensor: tensor.size)],
        "Print": [_Method(False, _Tensor.print), _Method(True, _Tensor.print)],
    }

    def match(self, class_type: Any, method_name: str) -> list[_Method] | None:
        return self._ALL.get(method_name) if _TENSOR.match(class_type.name or "") else None


gdb.pretty_printers.append(_printer_for)
gdb.xmethod.register_xmethod_matcher(None, _Methods("ascendlab"))
gdb.execute("skip -gfile include/ascendlab/*.h", to_string=True)
gdb.execute("set print thread-events off")
# gdb colours `.asc` as a PGP key, in a grey that cannot be read on JupyterLab's white terminal.
gdb.execute("set style sources off")
