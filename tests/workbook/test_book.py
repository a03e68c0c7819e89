"""`make book` builds the site. These test its check of links, and the container that the manual offers."""

import json
import re

import pytest

from tests.manual import ROOT
from tools.book import broken_links


@pytest.mark.parametrize(
    ("html", "is_broken"),
    [
        ('<a href="../index.html#%E8%AF%BE">', False),
        ('<a href="#here" id="here">', False),
        ('<a href="https://example.org/">', False),
        ('<img src="../a%20b.png?v=1">', False),
        ('<a href="../index.html#gone">', True),
        ('<a href="#cell-id=">', True),
        ('<a href="index.html">', True),
        ('<img src="a%20b.png">', True),
        ('<script src="https://example.org/maths.js"></script>', True),
        ('<link rel="stylesheet" href="//example.org/font.css">', True),
    ],
)
def test_a_link_must_lead_somewhere_and_a_page_must_need_no_network(tmp_path, html, is_broken):
    (tmp_path / "index.html").write_text('<h1 id="课">', "utf-8")
    (tmp_path / "a b.png").touch()
    (tmp_path / "zh").mkdir()
    (tmp_path / "zh/lesson.html").write_text(html, "utf-8")
    assert [link.partition(":")[0] for link in broken_links(tmp_path)] == ["zh/lesson.html"] * is_broken


def test_the_dev_container_runs_the_commands_of_the_readme():
    container = json.loads((ROOT / ".devcontainer/devcontainer.json").read_text("utf-8"))
    readme = (ROOT / "README.md").read_text("utf-8")
    assert re.search(r"`(sudo apt install .*?)`", readme)[1] in container["onCreateCommand"]
    assert re.search(r"```sh\n(.*?) +#", readme)[1] == container["postAttachCommand"]
