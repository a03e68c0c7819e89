"""Write the C++ headers and the manual's tables that follow from `ascendlab/spec`."""

from pathlib import Path

from ascendlab.files import write_atomically
from tools import tables_cpp, tables_manual

ROOT = Path(__file__).parent.parent


def files() -> dict[Path, str]:
    """What each file should hold."""
    texts = {ROOT / "ascendlab/native" / name: text for name, text in tables_cpp.headers().items()}
    for name, sections in tables_manual.sections().items():
        page = (ROOT / "docs" / name).read_text("utf-8")
        for marker, text in sections.items():
            start, end = page.index(f"<!-- {marker} -->"), page.index(f"<!-- /{marker} -->")
            page = f"{page[:start]}<!-- {marker} -->\n{text}\n{page[end:]}"
        texts[ROOT / "docs" / name] = page
    return texts


if __name__ == "__main__":
    for path, content in files().items():
        # A header that is merely touched would rebuild the library.
        if not path.exists() or path.read_text("utf-8") != content:
            write_atomically(path, content)
