"""Works every widget in a real JupyterLab. ASCENDLAB_SCREENSHOTS names a folder to keep pictures in."""

import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest

from tests.lab_server import PATIENCE, eventually, serving
from tests.viz import samples

pytestmark = pytest.mark.slow

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
SETUP = (
    "from ascendlab import ops, viz\nfrom tests.viz.samples import add\nlaunch, z, expected = add(stride=384)"
)
CELLS = {
    "tiling": "viz.tiling()",
    "matmul": "viz.matmul_tiling()",
    "pipeline": "viz.pipeline({f'{n} 缓冲': add(1 << 16, 2, tile=4096, buffers=n)[0] for n in (1, 2)})",
    "stepper": "viz.stepper(launch)",
    "access": "viz.access_map(launch, got=z, expected=expected)",
    "host": "viz.host({via: lambda via=via: ops.add(z, z, via=via) for via in ('kernel', 'aclnn', 'om')})",
    "explore": "viz.explore(lambda tile: add(1 << 16, 1, tile=tile)[0], tile=[4096, 8192, 32768])",
}
PIXELS = """async image => {
    await image.decode();
    const canvas = new OffscreenCanvas(400, 200).getContext("2d", {willReadFrequently: true});
    canvas.drawImage(image, 0, 0, 400, 200);
    const data = canvas.getImageData(0, 0, 400, 200).data;
    return {corner: data[0], hash: new Uint32Array(data.buffer).reduce((hash, pixel) => (hash * 31 + pixel) | 0, 0)};
}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The address, with its token, of a notebook in a JupyterLab of our own."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    pytest.importorskip("playwright.sync_api", reason="needs playwright, from the `dev` extra")
    samples.add()  # The one-time builds happen here, and not while the browser waits.
    folder = tmp_path_factory.mktemp("lab")
    cells = [nbformat.v4.new_code_cell(source) for source in (SETUP, *CELLS.values())]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "views.ipynb")
    settings = {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    for name, values in settings.items():
        file = folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    private = (
        "JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR IPYTHONDIR"
    )
    environment = os.environ | {name: str(folder / name) for name in private.split()}
    environment |= {"PYTHONPATH": str(Path(__file__).parents[2]), "ASCENDLAB_BACKEND": "cpu"}
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser"
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command = [sys.executable, "-m", "jupyterlab", *options.split(), *offline]
    with serving(command, folder, environment) as info:
        yield f"{info['url']}lab/tree/views.ipynb?token={info['token']}"


@pytest.fixture(scope="module")
def page(lab):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        page = browser.new_page(viewport={"width": 1180, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(lab)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("jupyterapp.shell.collapseLeft()")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        page.locator(".ascendlab-canvas img").nth(len(CELLS) - 1).wait_for()
        yield page
        browser.close()


class Widget:
    def __init__(self, page, name):
        self.name, self.box = name, page.locator(".ascendlab-view").nth(list(CELLS).index(name))
        self.image, self.detail = self.box.locator("img"), self.box.locator(".detail")
        self.box.scroll_into_view_if_needed()

    def pixels(self):
        from playwright.sync_api import Error

        def decoded():
            try:
                return self.image.evaluate(PIXELS)
            except Error:  # A new picture arrived while this one was being read.
                return None

        return eventually(decoded, f"a picture in {self.name}")

    def redraws(self, action, *, showing):
        """The action must change the picture, to one whose summary has these words."""
        before = self.pixels()
        action()
        eventually(lambda: showing in self.image.get_attribute("alt"), f"{showing!r} in {self.name}")
        eventually(lambda: self.pixels() != before, f"a new picture in {self.name}")

    def slide(self, label, key="ArrowRight"):
        return lambda: self.box.locator(".widget-slider", has_text=label).locator(".noUi-handle").press(key)

    def choose(self, label, option):
        return lambda: self.box.get_by_label(label, exact=True).select_option(label=option)

    def press(self, key):
        return lambda: self.image.press(key)

    def click(self, x, y):
        return lambda: self.image.click(position={"x": x, "y": y})


def test_tiling(page):
    view = Widget(page, "tiling")
    view.redraws(view.slide("Length"), showing="1,001 float16 elements")
    view.redraws(view.choose("Type", "float32"), showing="float32")
    view.redraws(view.click(150, 50), showing="Core 0, tile 0")
    view.redraws(view.press("ArrowDown"), showing="Core 1, tile 0")


def test_matmul_tiling(page):
    view = Widget(page, "matmul")
    view.redraws(view.slide("base_m"), showing="up to 192 × 128")
    view.redraws(view.press("Home"), showing="Core 0 makes C[0:192, 0:128]")


def test_pipeline(page):
    view = Widget(page, "pipeline")
    view.redraws(view.choose("Core", "core 1"), showing="core 1 of 2")
    view.redraws(view.click(140, 75), showing="Tile 0 on MTE2")
    assert "// 搬入 <b>x</b> & $y$" in view.detail.inner_text()
    assert "缓冲" in view.image.get_attribute("alt") and "in the picture" not in view.detail.inner_text()
    view.redraws(view.press("ArrowDown"), showing="Tile 0 on V")
    view.redraws(view.slide("Zoom"), showing="Tile 0 on V")


def test_stepper(page):
    view = Widget(page, "stepper")
    view.redraws(view.slide("Step"), showing="step 7 of")
    view.redraws(view.press("ArrowDown"), showing="Add, line")
    assert "Add(c, a, b, tile);" in view.detail.locator(".here").inner_text()
    eventually(
        lambda: view.box.locator(".widget-readout").inner_text() == "13", "the slider to follow the key"
    )


def test_access_map(page):
    view = Widget(page, "access")
    view.redraws(view.click(820, 70), showing="never written")
    assert "is never written and wrong" in view.detail.inner_text()
    view.redraws(view.press("+"), showing="never written")


def test_host(page):
    view = Widget(page, "host")
    view.redraws(view.choose("Route", "aclnn"), showing="aclnnAdd")
    view.redraws(view.choose("Show", "every call"), showing="aclCreateTensor")


def test_explore(page):
    view = Widget(page, "explore")
    view.redraws(view.slide("tile"), showing="With tile=8192")
    view.redraws(view.slide("tile"), showing="error[ub-overflow]")


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_pictures_follow_the_theme(page, theme):
    page.evaluate(f"jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    for name in CELLS:
        view = Widget(page, name)
        eventually(
            lambda view=view: (view.pixels()["corner"] < 128) == (theme == "Dark"), f"{name} to be {theme}"
        )
        if folder := os.environ.get("ASCENDLAB_SCREENSHOTS"):
            view.box.screenshot(path=Path(folder, f"{name}-{theme.lower()}.png"))
