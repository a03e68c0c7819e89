"""The public API: what `public_api.txt` pins keeps its arguments, and docs/python-api.md lists all of it."""

import ast
import inspect
import pkgutil
import re
from pathlib import Path

import nbformat
import pytest

from tests.manual import blocks

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/python-api.md").read_text("utf-8")
PINNED = [
    line.split(" ", 1)
    for line in Path(__file__).with_name("public_api.txt").read_text("utf-8").splitlines()
    if line.startswith("ascendlab")
]
MODULES = list(dict.fromkeys(module for module, _ in PINNED))
FRAMEWORKS = {"pytorch": "torch", "onnx": "onnxruntime", "tensorflow": "tensorflow"}


def spelled(module, name):
    """A name with its parameters and their defaults."""
    signature = inspect.signature(pkgutil.resolve_name(f"{module}:{name}"))
    parameters = [
        one.replace(annotation=one.empty) for one in signature.parameters.values() if one.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}".replace("'", '"')


def declared_in_source():
    """Each `__all__`, without importing a framework."""
    for file in (ROOT / "ascendlab").rglob("*.py"):
        if names := re.search(r"^__all__ = (\[.*?\])", file.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            module = ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            yield from ((module, name) for name in ast.literal_eval(names[1]))


def top_name(entry):
    return re.match(r"\w+", entry)[0]


@pytest.mark.parametrize(
    "module",
    [
        pytest.param(one, marks=[pytest.mark.slow] if one.endswith(tuple(FRAMEWORKS)) else [])
        for one in MODULES
    ],
)
def test_each_name_is_there_with_its_arguments(module):
    if framework := FRAMEWORKS.get(module.rpartition(".")[2]):
        pytest.importorskip(framework)
    for entry in (entry for owner, entry in PINNED if owner == module):
        name, called, _ = entry.partition("(")
        assert pkgutil.resolve_name(f"{module}:{name}") is not None
        assert not called or spelled(module, name) == entry


def test_only_the_pinned_names_are_declared_public():
    assert set(declared_in_source()) == {(module, top_name(entry)) for module, entry in PINNED}


def test_the_page_lists_the_pinned_names_and_no_others():
    _, *sections = re.split(r"^## `([\w.]+)`$", PAGE, flags=re.MULTILINE)
    listed = [
        [module, entry]
        for module, text in zip(sections[::2], sections[1::2], strict=True)
        for cell in re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
        for entry in re.findall(r"`([^`]+)`", cell)
    ]
    assert sorted(listed) == sorted(PINNED)


def test_the_pages_examples_run(found, opp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks("docs/python-api.md")
    for example in examples:
        exec(example, {})
    assert examples and found == []


def test_lessons_and_the_manual_import_only_what_is_public():
    # extending.md is about ascendlab's own source.
    texts = [page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md") if page.name != "extending.md"]
    texts += [
        cell.source for path in (ROOT / "notebooks").glob("*.ipynb") for cell in nbformat.read(path, 4).cells
    ]
    imported = {
        (module, name)
        for text in texts
        for module, names in re.findall(r"from (ascendlab[\w.]*) import ([\w, ]+)", text)
        for name in re.findall(r"\w+", re.sub(r" as \w+", "", names))
        if f"{module}.{name}" not in MODULES
    }
    assert imported - set(declared_in_source()) == set()
