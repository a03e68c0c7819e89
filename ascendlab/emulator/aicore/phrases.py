"""The few facts that the AI Core library gives in English words, rather than as numbers or names."""

from collections.abc import Mapping, Sequence
from typing import Any

from ascendlab.language import listed, tr, translatable

_WORDY = (
    "action",
    "other_action",
    "form",
    "what",
    "memory",
    "expected",
    "declared",
    "target",
    "other",
    "type",
)

# The library marks longer ones where it uses them, with its own `translatable`.
_VERBS = (translatable("reads"), translatable("writes"))


def elements_between(first: int, last: int) -> str:
    return (
        tr("element {first}", first=first)
        if first == last
        else tr("elements {first} to {last}", first=first, last=last)
    )


def translated_fact(name: str, value: Any) -> Any:
    if name == "allowed" and isinstance(value, str):
        return listed(map(tr, value.split(", ")), "")
    return tr(value) if name in _WORDY and isinstance(value, str) else value


def _coordinates(index: int, shape: Sequence[int]) -> str:
    x, y, z = shape
    three = (index % x, index // x % y, index // x // y)
    return str(three if z > 1 else three[:2] if y > 1 else index)


def thread_names(running: Mapping[str, Any], facts: Mapping[str, Any]) -> dict[str, str]:
    """`thread` and `other_thread`, by `threadIdx` and `blockIdx`."""
    both = {
        "thread": (running["thread"], running["block"]),
        "other_thread": (facts.get("other_thread", 0), facts.get("other_block", running["block"])),
    }
    return {
        field: tr(
            "thread {thread} of block {block}",
            thread=_coordinates(thread, running["shape"]),
            block=_coordinates(block, running["grid"]),
        )
        for field, (thread, block) in both.items()
    }
