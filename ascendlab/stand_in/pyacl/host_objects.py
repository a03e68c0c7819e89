"""The Python objects whose addresses a script has taken.

An address does not keep its object alive, and says nothing of its size. Both mistakes would corrupt Python's own
memory, so the objects are kept here, and each use is checked.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ascendlab.acl.hosted import emulator_behind
from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.refusal import RT_PARAM_INVALID
from ascendlab.emulator.runtime.sites import Site, python_site
from ascendlab.language import tr

_ORPHANS_KEPT = 16
_SIZED_BY = {
    "dst": "count",
    "src": "count",
    "devPtr": "count",
    "model": "modelSize",
    "dataBuffer": "length",
    "ptr": "size",
}


@dataclass
class _Lent:
    owner: object
    size: int
    site: Site

    @property
    def references(self) -> int:
        return sys.getrefcount(self.owner)


_ONLY_OURS = _Lent(object(), 0, Site("")).references
_lent: dict[int, _Lent] = {}


def lend(function: str, address: int, size: int, owner: object) -> int:
    orphans = [key for key, one in list(_lent.items()) if one.references <= _ONLY_OURS]
    for key in orphans[:-_ORPHANS_KEPT]:
        _lent.pop(key, None)
    _lent[address] = _Lent(owner, size, python_site(function))
    return address


def check_call(function: str, values: Mapping[str, Any]) -> int:
    """A status other than 0 if the call would go past the end of an object."""
    for name, counter in _SIZED_BY.items():
        if name not in values or counter not in values or not (lent := _lent.get(values[name])):
            continue
        emulator, site = emulator_behind(current()), python_site(function)
        taken = [(lent.site, tr("its address was taken here"))]
        if values[counter] > lent.size:
            message = tr(
                "`{name}` is used up to byte {end} of an allocation of {size} bytes",
                name=name,
                end=values[counter],
                size=lent.size,
            )
            on_npu = tr("Python's own memory is read or overwritten, in silence")
            emulator.report("out-of-bounds", "error", message, site=site, related=taken, on_npu=on_npu)
            return RT_PARAM_INVALID
        if lent.references <= _ONLY_OURS:
            emulator.report(
                "use-after-free",
                "error",
                tr("`{name}` is the address of a Python object that no longer exists", name=name),
                site=site,
                related=taken,
                on_npu=tr("it usually works, until the memory is given to something else in between"),
                help=tr("keep the object in a variable: `data = x.tobytes()`, and then `bytes_to_ptr(data)`"),
            )
    return 0
