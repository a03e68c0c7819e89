"""The catalogue of finding kinds: one Markdown page each, in `catalogue/`.

A page is a title line, a summary, and the sections "On an NPU", "Wrong", "Right" and "Lesson".
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_CATALOGUE = Path(__file__).with_name("catalogue")


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    summary: str
    on_npu: str
    wrong: str
    right: str
    lesson: str

    @property
    def in_kernel(self) -> bool:
        """Whether its examples are device code, which their fence marks as `ascendc`."""
        return self.wrong.startswith("```ascendc")


def _parse(page: Path) -> Kind:
    head, *rest = re.split(r"^## (.+)\n", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    sections = {name: body.strip() for name, body in zip(rest[::2], rest[1::2], strict=True)}
    title, _, summary = head.partition("\n")
    return Kind(
        name=page.stem,
        title=title.removeprefix("# "),
        summary=summary.strip(),
        on_npu=" ".join(sections["On an NPU"].split()),
        wrong=sections["Wrong"],
        right=sections["Right"],
        lesson=sections["Lesson"],
    )


@cache
def all_kinds() -> dict[str, Kind]:
    return {page.stem: _parse(page) for page in sorted(_CATALOGUE.glob("*.md"))}
