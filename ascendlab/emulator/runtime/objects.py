"""The opaque handles that C code holds: tensors, streams, executors and the rest."""

from typing import Any, NamedTuple

from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.emulator.runtime.sites import Site
from ascendlab.language import tr

_STEP = 16
_REMEMBERED = 1024


class Held(NamedTuple):
    kind: str
    """The C type, such as "aclTensor"."""
    value: Any
    site: Site | None
    """Where it was created; for a handle that is gone, where it was destroyed."""


class Objects:
    """A handle is a number that is never given out twice, so a stale or foreign one is always caught."""

    def __init__(self, first: int) -> None:
        self._issued = range(first, first, _STEP)
        self._live: dict[int, Held] = {}
        self._gone: dict[int, Held] = {}

    def __len__(self) -> int:
        return len(self._live)

    def add(self, kind: str, value: object, site: Site | None) -> int:
        handle = self._issued.stop
        self._issued = range(self._issued.start, handle + _STEP, _STEP)
        self._live[handle] = Held(kind, value, site)
        return handle

    def replace(self, handle: int, value: object) -> None:
        self._live[handle] = self._live[handle]._replace(value=value)

    def remove(self, handle: int, site: Site | None) -> None:
        self._gone[handle] = Held(self._live.pop(handle).kind, None, site)
        if len(self._gone) >= 2 * _REMEMBERED:
            self._gone = dict(list(self._gone.items())[_REMEMBERED:])

    def held(self, handle: int) -> Held | None:
        return self._live.get(handle)

    def gone(self, handle: int) -> Held | None:
        """What is still known of a destroyed handle."""
        return self._gone.get(handle)

    def get(
        self, handle: int, kind: str, name: str, status: int = INVALID_PARAM, null: int | None = None
    ) -> Any:
        """What the argument `name` stands for. Anything but a live `kind` is refused with `status`."""
        held = self._live.get(handle)
        if held and held.kind == kind:
            return held.value
        if not handle:
            raise Refusal(null or status, tr("`{name}` is a null pointer", name=name))
        if held:
            message = tr(
                "`{name}` is an `{given}`, where an `{needed}` is needed",
                name=name,
                given=held.kind,
                needed=kind,
            )
            raise Refusal(status, message, related=[(held.site, tr("created here"))])
        if handle in self._issued:
            gone = self._gone.get(handle)
            raise Refusal(
                status,
                tr(
                    "`{name}` is an `{kind}` that was already destroyed",
                    name=name,
                    kind=gone.kind if gone else kind,
                ),
                kind="use-after-free",
                related=[(gone and gone.site, tr("destroyed here"))],
            )
        raise Refusal(
            status,
            tr("`{name}` is not an `{kind}` that this device created", name=name, kind=kind),
            help=tr("check that the call which should have set it succeeded, on this same backend and chip"),
        )
