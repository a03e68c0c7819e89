"""The rules of docs/architecture.md, held against the source."""

import ast
import graphlib
import re
import sys
from pathlib import Path

import pytest

from tests.commands import output_of

ROOT = Path(__file__).parent.parent
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text("utf-8")
TREES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_bytes()
    )
    for file in (ROOT / "ascendlab").rglob("*.py")
}


def imports(tree):
    """(module, name) for each import of ours, wherever it stands. The name is None for a whole module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names if alias.name in TREES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for alias in node.names if node.module in TREES else ():
                whole = f"{node.module}.{alias.name}"
                yield (whole, None) if whole in TREES else (node.module, alias.name)


IMPORTS = {module: set(imports(tree)) for module, tree in TREES.items()}


def test_imports_point_down_the_table_of_packages():
    table = re.search(r"<!-- layers -->(.*)<!-- /layers -->", ARCHITECTURE, re.DOTALL)[1]
    rows = [re.findall(r"`([\w.]+)`", row.split("|")[1]) for row in table.strip().splitlines()]
    depth = {name: index for index, names in enumerate([["ascendlab", "__main__"], *rows]) for name in names}

    def layer(module):
        return depth.get(".".join(module.split(".")[1:3])) or depth[module.split(".")[:2][-1]]

    upward = [(own, other) for own in IMPORTS for other, _ in IMPORTS[own] if layer(other) < layer(own)]
    assert upward == []


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = {own: {other for other, _ in IMPORTS[own]} for own in IMPORTS}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(TREES)  # Or a CycleError.


def test_above_acl_only_the_listed_modules_ask_which_backend_it_is():
    asking = {
        module.removeprefix("ascendlab.").replace(".", "/") + ".py"
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and re.match(r"isinstance\(.*\w+Backend\b", ast.unparse(node))
    }
    listed = re.search(r"<!-- backends -->(.*)<!-- /backends -->", ARCHITECTURE, re.DOTALL)[1]
    assert {file for file in asking if not file.startswith("acl/")} == set(re.findall(r"`(\S+\.py)`", listed))


def test_no_package_exports_a_name_that_hides_one_of_its_modules():
    assert [(own, name) for own in IMPORTS for _, name in IMPORTS[own] if f"{own}.{name}" in TREES] == []


def test_no_private_name_is_imported():
    assert [(own, name) for own in IMPORTS for _, name in IMPORTS[own] if name and name[0] == "_"] == []


@pytest.mark.parametrize(
    ("wanted", "unwanted"),
    [
        ("ascendlab", "numpy click"),
        ("ascendlab.ops, ascendlab.kernels", "matplotlib ipywidgets IPython"),
        ("ascendlab.frameworks", "torch onnx onnxruntime tensorflow"),
        ("ascendlab.viz", "ipywidgets"),
        ("ascendlab.course.grading.worker", "nbformat matplotlib"),  # It starts for every answer.
        # The side that is embedded in a C++ program.
        (
            "ascendlab.emulator.runtime.embedded, ascendlab.emulator.runtime.aclnn_calls",
            "matplotlib ipywidgets pydantic ml_dtypes ascendlab.acl",
        ),
    ],
)
def test_an_import_loads_only_what_it_needs(wanted, unwanted):
    loaded = output_of(sys.executable, "-c", f"import sys, {wanted}; print(*sys.modules)").split()
    assert set(loaded) & set(unwanted.split()) == set()
