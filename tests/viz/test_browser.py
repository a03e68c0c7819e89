"""Works every widget in a real JupyterLab."""

import base64
import io
import subprocess
import sys

import nbformat
import pytest
from PIL import Image

from tests.lab_page import opened_lab, write_notebook
from tests.lab_server import eventually
from tests.viz import samples

pytestmark = pytest.mark.slow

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
    samples.add()  # The one-time builds happen here, and not while the browser waits.
    folder = tmp_path_factory.mktemp("lab")
    write_notebook(folder / "views.ipynb", [SETUP, *CELLS.values()])
    with opened_lab(folder, settings={"notebook-extension/tracker": {"windowingMode": "none"}}) as opened:
        opened.open("views.ipynb")
        yield opened


def run_all(lab):
    lab.command("notebook:run-all-cells")
    eventually(lambda: lab.page.locator(".ascendlab-canvas img:visible").count() == len(CELLS), "every view")


@pytest.fixture
def page(lab):
    if lab.page.locator(".ascendlab-canvas img:visible").count() < len(CELLS):
        run_all(lab)
    return lab.page


class Widget:
    def __init__(self, page, name):
        self.name, self.box = name, page.locator(".ascendlab-view").nth(list(CELLS).index(name))
        self.page, self.image, self.detail = page, self.box.locator("img"), self.box.locator(".detail")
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

    def type(self, label, text):
        box = self.box.locator(".widget-hbox > .widget-hbox", has_text=label).locator("input")
        return lambda: (box.fill(text), box.press("Enter"))

    def value(self, label):
        return self.box.locator(".widget-hbox > .widget-hbox", has_text=label).locator("input").input_value()

    def point(self, x, y):
        self.image.scroll_into_view_if_needed()
        corner = self.image.bounding_box()
        self.page.mouse.move(corner["x"] + x, corner["y"] + y, steps=2)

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
    view.redraws(view.slide("base_m"), showing="up to 192 × ")
    view.redraws(view.press("Home"), showing="Core 0 makes C[0:192, 0:")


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
    assert "error[core-overlap]" in view.image.get_attribute("alt")
    view.redraws(view.type("Step", "6"), showing="step 6 of")
    view.redraws(view.slide("Step"), showing="step 7 of")
    view.redraws(view.press("ArrowDown"), showing="Add, line")
    assert "Add(c, a, b, tile);" in view.detail.locator(".here").inner_text()
    eventually(lambda: view.value("Step") == "13", "the slider to follow the key")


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


def test_a_typed_value_is_taken_or_explained(page):
    view = Widget(page, "tiling")
    view.redraws(view.type("Tile", "300"), showing="in tiles of 300")
    view.type("Cores", "99")()
    eventually(lambda: "from 1 to 48" in view.box.locator(".refusal").inner_text(), "a refusal")
    eventually(lambda: view.value("Cores") == "4", "the value to come back")


@pytest.mark.parametrize("name", ["pipeline", "explore"])
def test_the_pointer_asks_zooms_and_pans(lab, page, name):
    view = Widget(page, name)
    if name == "explore":
        view.redraws(view.type("tile", "2048"), showing="With tile=2048")
    view.type("Zoom", "1")()
    view.point(600, 75)
    eventually(lambda: "MTE2" in view.box.locator(".tip:visible").inner_text(), "a tip")
    lab.keep_picture(f"{name}-tip")
    for zoom in ("2×", "4×"):
        view.redraws(lambda: page.mouse.wheel(0, -120), showing="")
        eventually(lambda zoom=zoom: view.value("Zoom") == zoom, f"a zoom of {zoom}")
    summary = view.image.get_attribute("alt")
    view.redraws(lambda: (page.mouse.down(), view.point(400, 75), page.mouse.up()), showing="")
    assert view.image.get_attribute("alt") == summary  # A drag selects nothing.
    if name == "explore":
        view.redraws(view.slide("tile"), showing="With tile=4096")
        assert view.value("Zoom") == "4×"


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_pictures_follow_the_theme(lab, page, theme):
    lab.set_theme(theme)
    for name in CELLS:
        view = Widget(page, name)
        eventually(
            lambda view=view: (view.pixels()["corner"] < 128) == (theme == "Dark"), f"{name} to be {theme}"
        )
        lab.keep_picture(f"{name}-{theme.lower()}")


def test_a_reloaded_page_has_its_widgets_back(lab, page):
    lab.command("docmanager:save")
    lab.open("views.ipynb")
    view = Widget(page, "tiling")
    view.redraws(view.type("Length", "555"), showing="555 ")


def test_the_last_pictures_outlast_a_restart(lab, page):
    view = Widget(page, "tiling")
    view.redraws(view.type("Length", "777"), showing="777 ")
    lab.command("docmanager:save")
    (stored,) = nbformat.read(lab.folder / "views.ipynb", 4).cells[1].outputs
    assert stored.data["text/plain"].startswith("777 ")
    assert Image.open(io.BytesIO(base64.b64decode(stored.data["image/png"]))).width == 2 * 860

    lab.restart_kernel()
    for reopen in (False, True):
        if reopen:
            lab.open("views.ipynb")
        stills = page.locator(".ascendlab-still img:visible")
        eventually(lambda stills=stills: stills.count() == len(CELLS), "a picture for every view")
        assert (
            stills.first.get_attribute("alt").startswith("777 ")
            and stills.first.evaluate(PIXELS)["corner"] > 128
        )
        text = page.locator(".jp-Notebook").inner_text()
        assert "model not found" not in text and text.count("Run the cell again") == len(CELLS)
    lab.keep_picture("reopened")


def test_run_all_on_a_busy_machine_draws_every_view(lab):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        lab.restart_kernel()
        run_all(lab)
        for name in CELLS:
            assert (
                Widget(lab.page, name).image.evaluate(
                    "image => image.decode().then(() => image.naturalHeight)"
                )
                > 200
            )
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
