"""How our files are told from the vendor's, and the one way in which a table is written."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ascendlab.files import spreadsheet_text

COLUMN = "Data Source"
MARK = "emulated: ascendlab estimate"
"""In the last column of every row, and the label of every process in a trace. Stored files depend on these words."""

Cell = str | int | float | None
Row = Mapping[str, Cell]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row], missing: str = "NA") -> None:
    """A column that a row lacks is not modelled."""

    def text(value: Cell) -> str:
        if isinstance(value, float):
            return f"{value:.6f}"
        return missing if value is None else spreadsheet_text(str(value))

    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*columns, COLUMN])
        writer.writerows([*(text(row.get(column)) for column in columns), MARK] for row in rows)


def process_label(pid: str | int) -> dict[str, object]:
    """The event of a trace that viewers show beside a process's name."""
    return {"ph": "M", "name": "process_labels", "pid": pid, "args": {"labels": MARK}}
