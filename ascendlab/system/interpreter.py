"""How another process, or an embedded interpreter, reaches this copy of ascendlab."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
FIND_PACKAGE = (
    f"import sys; home = {ascii(str(PACKAGE.parent))}; home in sys.path or sys.path.insert(0, home)"
)


def python_command(statements: str) -> list[str]:
    # Without the `del`, a json.py in the learner's folder would be imported in place of Python's own.
    return [sys.executable, "-c", f"import sys; del sys.path[0]; {FIND_PACKAGE}; {statements}"]
