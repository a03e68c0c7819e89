"""Words as outlines, from matplotlib's own font. Its `Text` would lay out and render each anew in every redraw."""

from functools import cache, lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path

_EM = 200  # So large that hinting moves nothing.


@cache
def _font(mono: bool, bold: bool) -> FT2Font:
    family, weight = "DejaVu Sans Mono" if mono else "DejaVu Sans", "bold" if bold else "normal"
    font = FT2Font(findfont(FontProperties(family=[family], style="normal", weight=weight, stretch="normal")))
    font.set_size(_EM, 72)
    return font


@cache
def _glyph(char: str, mono: bool, bold: bool) -> tuple[float, Path]:
    """In ems, with y downwards."""
    font = _font(mono, bold)
    if not font.get_char_index(ord(char)):
        return 0, Path(np.empty((0, 2)))
    width = font.load_char(ord(char)).linearHoriAdvance / 65536 / _EM
    points, codes = font.get_path()
    return width, Path(points * (1 / _EM, -1 / _EM), codes)


def advance(char: str, mono: bool, bold: bool) -> float:
    """In ems; 0 for a character that the font lacks."""
    return _glyph(char, mono, bold)[0]


@lru_cache(1024)
def outline(text: str, mono: bool, bold: bool) -> Path:
    """In ems, from the left end of its baseline."""
    glyphs = [_glyph(char, mono, bold) for char in text]
    lefts = np.cumsum([0, *(width for width, _ in glyphs)])
    placed = (
        Path(np.add(path.vertices, (x, 0)), path.codes) for x, (_, path) in zip(lefts, glyphs, strict=False)
    )
    return Path.make_compound_path(*placed)
