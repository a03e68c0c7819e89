"""Every example that `ascendlab explain` prints is run. It must print the numbers that stand after its `=>`."""

import re
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest

import ascendlab
from ascendlab import acl, kernels
from ascendlab.reference.entries import pages
from ascendlab.reference.examples import example_of
from tests.commands import execute

pytestmark = pytest.mark.slow

# Names that share an example are run once.
EXAMPLES = {
    name: example
    for example, name in {
        example_of(entry, name): f"{name}-{entry.headers[0]}-{entry.chip}".removesuffix("-kernel_operator.h-")
        for page in pages().values()
        for entry in page
        for name in entry.names
        if entry.code
    }.items()
}
KERNELS = [name for name, example in EXAMPLES.items() if example.launch]
BATCHES = defaultdict(list)
COUNTS = Counter()
for name in KERNELS:
    setting = EXAMPLES[name].headers, EXAMPLES[name].chip, EXAMPLES[name].is_simt
    BATCHES[(*setting, COUNTS[setting] // 60)].append(name)
    COUNTS[setting] += 1


@cache
def built(batch):
    headers, chip, *_ = batch
    sources = (
        f"namespace of_{KERNELS.index(name)} {{\n"
        f"{EXAMPLES[name].kernel.replace('void example(', f'void example_{KERNELS.index(name)}(')}\n}}"
        for name in BATCHES[batch]
    )
    with ascendlab.use("cpu", chip or None):
        return kernels.compile("\n".join([headers, *sources]))


def assert_prints_what_it_says(example, output):
    said = [float(word) for line in re.findall(r"// => (.*)", example.kernel) for word in line.split()]
    lines = (line for line in output.splitlines() if not line.startswith("DumpTensor"))
    printed = [
        float(word) for line in lines for word in re.findall(r"-?(?:inf|nan|[\d.]+(?:e[-+]?\d+)?)", line)
    ]
    assert said and printed == pytest.approx(said, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel(name):
    example, batch = EXAMPLES[name], next(batch for batch, names in BATCHES.items() if name in names)
    with ascendlab.use(acl.new_emulator(example.chip or None)):
        kernel = built(batch)[f"example_{KERNELS.index(name)}"]
        launch = eval(example.launch, {"example": kernel, "np": np, "kernels": kernels})
    assert [finding.message for finding in launch.findings if finding.severity != "note"] == []
    assert_prints_what_it_says(example, launch.output)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in KERNELS])
def test_a_program(name, tmp_path):
    (tmp_path / "example.asc").write_text(EXAMPLES[name].cell.partition("\n")[2])
    result = execute("ascendlab", "run", tmp_path / "example.asc")
    assert result.returncode == 0 and "warning[" not in result.stderr, result.stderr
    assert_prints_what_it_says(EXAMPLES[name], result.stdout)
