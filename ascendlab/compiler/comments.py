"""C++ as text, without its comments."""

import re

_COMMENT_OR_STRING = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.S
)


def without_comments(code: str) -> str:
    """Each line stays where it was, and a // inside a string is no comment."""
    return _COMMENT_OR_STRING.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), code)
