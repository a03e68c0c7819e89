"""Cut the figures' Chinese font from Noto Sans CJK, as Debian's fonts-noto-cjk has it.

Usage: python -m tools.chinese_font NotoSansCJK-Regular.ttc. It keeps GB 2312's punctuation and 3,755 common
characters, and whatever else the catalogues use.
"""

import io
import sys
from contextlib import suppress

from fontTools import subset
from fontTools.ttLib import TTCollection

from ascendlab.files import write_atomically
from ascendlab.language import CATALOGUES
from ascendlab.viz.lettering import CHINESE_FONT

_PUNCTUATION, _FULL_WIDTH, _COMMON = 0xA1, 0xA3, range(0xB0, 0xD8)


def _characters() -> str:
    text = "".join(path.read_text(encoding="utf-8") for path in CATALOGUES.glob("zh/*.po"))
    for row in (_PUNCTUATION, _FULL_WIDTH, *_COMMON):
        for column in range(0xA1, 0xFF):
            with suppress(UnicodeDecodeError):  # The last row is not full.
                text += bytes([row, column]).decode("gb2312")
    return "".join(char for char in text if not char.isascii())


def main(collection: str) -> None:
    fonts = TTCollection(collection, recalcTimestamp=False).fonts
    font = next(each for each in fonts if each["name"].getDebugName(1) == "Noto Sans CJK SC")
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
    subsetter.populate(text=_characters())
    subsetter.subset(font)
    font.save(file := io.BytesIO())
    write_atomically(CHINESE_FONT, file.getvalue())


if __name__ == "__main__":
    main(sys.argv[1])
