"""Words as outlines. matplotlib's `Text` would lay out and render each anew in every redraw.

They come from matplotlib's own font and from the Chinese one in `fonts/`, so no machine's fonts matter.
"""

import pathlib
from functools import cache, lru_cache

import numpy as np
from matplotlib import rcParams
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path

CHINESE_FONT = pathlib.Path(__file__).with_name("fonts") / "chinese.otf"

_EM = 200  # So large that hinting moves nothing.
_THICKER = 0.035  # In ems. The Chinese font has no bold, so its letters are drawn twice, this far apart.


@cache
def _opened(file: str) -> FT2Font:
    font = FT2Font(file)
    font.set_size(_EM, 72)
    return font


@cache
def _latin(mono: bool, bold: bool) -> FT2Font:
    family, weight = "DejaVu Sans Mono" if mono else "DejaVu Sans", "bold" if bold else "normal"
    return _opened(findfont(FontProperties(family=[family], style="normal", weight=weight, stretch="normal")))


@cache
def _glyph(char: str, mono: bool, bold: bool) -> tuple[float, Path]:
    """In ems, with y downwards."""
    is_latin = bool(_latin(mono, bold).get_char_index(ord(char)))
    font = _latin(mono, bold) if is_latin else _opened(str(CHINESE_FONT))
    if not font.get_char_index(ord(char)):
        return 0, Path(np.empty((0, 2)))
    width = font.load_char(ord(char)).linearHoriAdvance / 65536 / _EM
    points, codes = font.get_path()
    glyph = Path(points * (1 / _EM, -1 / _EM), codes)
    if bold and not is_latin:
        glyph = Path.make_compound_path(glyph, Path(np.add(glyph.vertices, (_THICKER, 0)), glyph.codes))
    return width, glyph


def advance(char: str, mono: bool, bold: bool) -> float:
    """In ems; 0 for a character that the fonts lack."""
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


def lend_to_matplotlib() -> None:
    """Let a learner's own plots fall back on the Chinese font, after the fonts that they chose."""
    family = _opened(str(CHINESE_FONT)).family_name
    if family not in rcParams["font.family"]:
        fontManager.ttflist += [
            FontEntry(str(CHINESE_FONT), name=family, weight=weight, size="scalable") for weight in (400, 700)
        ]
        rcParams["font.family"] = [*rcParams["font.family"], family]
