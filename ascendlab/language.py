"""The language that ascendlab speaks to a learner. ASCENDLAB_LANG chooses it, for child processes too.

A sentence is looked up by its English text in the gettext catalogues of `locale/`. Write it whole, with named
fields, so that a translation can reorder it:

    tr("`{name}` has {count:element}, and needs {needed}", name=name, count=3, needed=8)

`{count:element}` gives "1 element" or "3 elements", and `{count:,element}` "1,024 elements".
A text with no fields is not formatted, so its braces stay single.
"""

import os
import re
import string
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

VARIABLE = "ASCENDLAB_LANG"
LANGUAGES = ("en", "zh")
CATALOGUES = Path(__file__).with_name("locale")

_NOUN = re.compile(r"(,?)([A-Za-z][A-Za-z0-9 -]+)")
_override: ContextVar[str] = ContextVar("language", default="")


@cache
def _named(setting: str) -> str:
    language = re.split(r"[-_.]", setting.strip().lower())[0] or "en"
    if language in LANGUAGES:
        return language
    print(f"{VARIABLE} is {setting!r}, but the languages are en and zh. Using en.", file=sys.stderr)
    return "en"


def current() -> str:
    return _override.get() or _named(os.environ.get(VARIABLE, ""))


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use `language` in this thread for the length of a `with` block."""
    token = _override.set(language)
    try:
        yield
    finally:
        _override.reset(token)


def read_catalogue(path: Path) -> dict[str, str]:
    """Its finished translations. A draft was made for other English, so it is left out."""
    from babel.messages.pofile import read_po  # English needs no catalogue.

    with path.open("rb") as file:
        return {
            str(one.id): str(one.string) for one in read_po(file) if one.id and one.string and not one.fuzzy
        }


@cache
def _translations(language: str) -> dict[str, str]:
    catalogues = map(read_catalogue, sorted(CATALOGUES.glob(f"{language}/*.po")))
    return {english: text for catalogue in catalogues for english, text in catalogue.items()}


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not (noun := _NOUN.fullmatch(format_spec)):
            return format(value, format_spec)
        return f"{value:{noun[1]}} {noun[2]}{'' if value == 1 else 's'}"


_format = _Formatter().vformat


def tr(english: str, /, **fields: Any) -> str:
    """`english` in the current language, with its fields filled in."""
    language = current()
    text = english if language == "en" else _translations(language).get(english, english)
    return _format(text, (), fields) if fields else text


def translatable(english: str, /) -> str:
    """Puts a constant into the catalogue unchanged. The language may change, so call `tr` where it is used."""
    return english


def listed(items: Iterable[object], last: str = "and") -> str:
    """As a sentence lists them: "a, b and c". `last` is "and", "or", or empty for commas alone."""
    texts = [str(item) for item in items]
    comma = "、" if current() == "zh" else ", "
    if len(texts) < 2 or not last:
        return comma.join(texts)
    pair = translatable("{others} and {final}") if last == "and" else translatable("{others} or {final}")
    return tr(pair, others=comma.join(texts[:-1]), final=texts[-1])


def sentences(*parts: str) -> str:
    """Whole sentences in a row, leaving out empty ones. Chinese puts no space between them."""
    return re.sub(r"(?<=[。！？：；]) ", "", " ".join(filter(None, parts)))


def clauses(parts: Iterable[str]) -> str:
    """With semicolons between them."""
    return ("；" if current() == "zh" else "; ").join(parts)


def without_stop(sentence: str) -> str:
    """For use within another sentence."""
    return sentence.rstrip(".。")


def width(text: str) -> int:
    """In the columns of a terminal, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def padded(text: str, columns: int) -> str:
    """`text.ljust(columns)`, as a terminal counts them."""
    return text + " " * (columns - width(text))


def printable(text: str) -> str:
    """For text from someone else's file, in which nothing may steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)
