"""What `ascendlab lab` opens, in a real browser."""

import pytest

from tests.commands import ASCENDLAB
from tests.lab_page import opened_lab
from tests.lab_server import eventually


@pytest.mark.slow
def test_the_chinese_edition_has_chinese_menus_no_outputs_its_figures_and_the_manual(tmp_path):
    with opened_lab(tmp_path, [*ASCENDLAB, "lab", tmp_path / "我的 练习", "--lang", "zh"]) as lab:
        lab.open("notebooks/zh/01_host_and_device.ipynb")
        assert "文件" in lab.page.locator("#jp-MainMenu").inner_text()
        figure = lab.page.locator(".jp-RenderedMarkdown img").first
        figure.scroll_into_view_if_needed()
        eventually(lambda: figure.evaluate("image => image.naturalWidth") > 1000, "the figure")
        assert not lab.page.locator(".jp-OutputArea-output").count()
        lab.keep_picture("chinese")

        lab.open("notebooks/zh/00_start_here.ipynb")
        lab.page.evaluate("jupyterapp.shell.currentWidget.setFragment('#边写边查')")
        lab.page.get_by_role("link", name="手册").click()
        lab.page.locator(".jp-MarkdownViewer").get_by_role("link", name="Views").click()
        lab.page.locator(".jp-MarkdownViewer h1", has_text="Views").wait_for()
        lab.keep_picture("manual")
