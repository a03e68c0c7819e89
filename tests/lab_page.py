"""A notebook in a real JupyterLab, in a real browser. ASCENDLAB_SCREENSHOTS names a folder to keep pictures in."""

import json
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest

from tests.lab_server import PATIENCE, eventually, serving

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
PRIVATE = "JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR IPYTHONDIR"
OPTIONS = (
    "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser --LabApp.extension_manager=readonly "
    "--LabApp.news_url=None"
)
NOTEBOOK = "jupyterapp.shell.currentWidget"


def write_notebook(path, sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


class Lab:
    def __init__(self, page, info, folder):
        self.page, self.info, self.folder = page, info, folder

    def open(self, name):
        self.page.goto(f"{self.info['url']}lab/tree/{name}?token={self.info['token']}&reset")
        self.page.wait_for_function(f"window.jupyterapp && {NOTEBOOK}?.context?.path === {json.dumps(name)}")
        if name.endswith(".ipynb"):
            self.wait_until_idle()
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def wait_until_idle(self):
        self.page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.session?.kernel?.status === 'idle'")

    def command(self, name, arguments=None):
        self.page.evaluate(
            f"jupyterapp.commands.execute('{name}', {json.dumps(arguments or {})}).then(() => null)"
        )

    def restart_kernel(self):
        self.page.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
        self.wait_until_idle()

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def source(self, index):
        return self.page.evaluate(f"{NOTEBOOK}.content.widgets[{index}].model.sharedModel.getSource()")

    def edit(self, index, source, line=None):
        """Puts the cursor at the end of a line, by default the last."""
        cell = f"{NOTEBOOK}.content.widgets[{index}]"
        self.page.evaluate(f"{cell}.model.sharedModel.setSource({json.dumps(source)})")
        self.cell(index).locator(".cm-line").nth(line - 1 if line else -1).click()
        self.page.keyboard.press("End")

    def run(self, index):
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")
        return self.cell(index).locator(".jp-OutputArea")

    def set_theme(self, theme):
        self.command("apputils:change-theme", {"theme": f"JupyterLab {theme}"})
        eventually(lambda: theme in self.page.evaluate("document.body.dataset.jpThemeName"), "the theme")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def keep_picture(self, name):
        if folder := os.environ.get("ASCENDLAB_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@contextmanager
def opened_lab(folder, command=(sys.executable, "-m", "jupyterlab"), settings=None):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the `dev` extra")
    settings = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}} | (
        settings or {}
    )
    for name, values in settings.items():
        file = folder / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    environment = os.environ | {name: str(folder / name) for name in PRIVATE.split()}
    environment |= {"PYTHONPATH": str(Path(__file__).parents[1]), "ASCENDLAB_BACKEND": "cpu"}
    with (
        serving([*command, *OPTIONS.split()], folder, environment) as info,
        playwright.sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE * 1000)
        page.on("dialog", lambda dialog: dialog.accept())  # On leaving a page that is not saved.
        yield Lab(page, info, folder)
        browser.close()
