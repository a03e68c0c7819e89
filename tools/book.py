"""Builds both editions and the manual into the static site `site/`, and checks its links."""

import shutil
import tempfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).parents[1]
_FOLDERS = ("notebooks", "docs")
_FILES = ("README.md", "README.zh-CN.md", "CHANGELOG.md", "ascendlab/viz/fonts/LICENSE.txt")


class _Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors = {""}
        self.links: list[tuple[str, str]] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name == "id":
                self.anchors.add(value or "")
            elif name in ("href", "src"):
                self.links.append((tag, value or ""))


def broken_links(site: Path) -> Iterator[str]:
    """Links to no file or no anchor, and whatever a page would load from the network. Other sites are not asked."""
    pages = {path.resolve(): _Page(path) for path in sorted(site.rglob("*.html"))}
    for path, page in pages.items():
        for tag, link in dict.fromkeys(page.links):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                works = tag == "a" or url.scheme == "data"
            else:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                works = (
                    unquote(url.fragment) in pages[target].anchors if target in pages else target.is_file()
                )
            if not works:
                yield f"{path.relative_to(site.resolve())}: {link}"


def build(site: Path) -> None:
    from sphinx.cmd.build import build_main  # Only `make book` installs it.

    with tempfile.TemporaryDirectory() as folder:
        pages, draft = Path(folder, "pages"), Path(folder, "site")
        shutil.copytree(ROOT / "book", pages)
        for name in _FOLDERS:
            shutil.copytree(ROOT / name, pages / name, ignore=shutil.ignore_patterns(".*", "projects"))
        for name in _FILES:
            (pages / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, pages / name)
        if build_main(["-q", "-W", "-j", "auto", "-d", f"{folder}/trees", str(pages), str(draft)]):
            raise SystemExit("Sphinx has objections, so the book is not built.")
        if broken := list(broken_links(draft)):
            raise SystemExit("\n".join(["These links are broken, or need a network:", *broken]))
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(draft, site)
    print(f"Open {site / 'index.html'}")


if __name__ == "__main__":
    build(ROOT / "site")
