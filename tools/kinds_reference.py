"""Write the table of kinds in docs/findings.md from the catalogue."""

import re
from pathlib import Path

from ascendlab.files import write_atomically
from ascendlab.findings.kinds import all_kinds

PAGE = Path(__file__).parent.parent / "docs/findings.md"


def page() -> str:
    rows = "".join(f"| `{kind.name}` | {kind.title} |\n" for kind in all_kinds().values())
    table = f"<!-- kinds -->\n| Kind | Meaning |\n|---|---|\n{rows}<!-- /kinds -->"
    return re.sub(
        r"<!-- kinds -->.*<!-- /kinds -->", lambda _: table, PAGE.read_text("utf-8"), flags=re.DOTALL
    )


if __name__ == "__main__":
    write_atomically(PAGE, page())
