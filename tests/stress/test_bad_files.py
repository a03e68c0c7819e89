"""A file with any one value changed is read, or is refused with a reason."""

import copy
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendlab import viz, workbook
from ascendlab.errors import AscendLabError
from ascendlab.projects import prototype
from ascendlab.projects.ai_cpu import op_info
from ascendlab.projects.atc import build_models
from ascendlab.trace import Launch, read_profiles

SAVED_LAUNCH = Path(__file__).parents[1] / "timing/format_1.launch"
ODD = [
    None,
    True,
    -1,
    2**64,
    1.5,
    float("nan"),
    "",
    "\0",
    "\ud800",
    "中",
    "../a",
    "a" * 5000,
    [],
    [[]],
    [-1],
    {},
]


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def changed(document, path, value):
    holder = document = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return document


def load_launch(record):
    with zipfile.ZipFile(SAVED_LAUNCH) as old, zipfile.ZipFile(record.with_suffix(".launch"), "w") as new:
        new.writestr("events.bin", old.read("events.bin"))
        new.writestr("launch.json", record.read_bytes())
    return Launch.load(record.with_suffix(".launch"))


def sample(name):
    return json.loads(
        zipfile.Path(SAVED_LAUNCH, name).read_bytes()
        if name == "launch.json"
        else workbook.data(name).read_bytes()
    )


READERS = {
    "add_custom/add.json": lambda file: build_models(file, file.parent, "Ascend910B1"),
    "operator_project/add_custom.json": lambda file: [
        prototype.parse(*entry, print) for entry in prototype.read_entries(file).items()
    ],
    "ai_cpu/nms/op_kernel_aicpu/nms.json": lambda file: [
        *map(op_info.describe, op_info.read_op_info(file, []))
    ],
    "launch.json": lambda file: viz.access_map(load_launch(file)).summary,
}


@pytest.mark.parametrize("name", READERS)
def test_one_odd_value_never_gives_a_traceback(name, tmp_path):
    document, file = sample(name), tmp_path / "changed.json"
    file.write_text(json.dumps(document))
    assert READERS[name](file)

    @settings(max_examples=60)
    @given(st.sampled_from(list(places(document))), st.sampled_from(ODD))
    def read(path, value):
        file.write_text(json.dumps(changed(document, path, value)))
        with suppress(AscendLabError):
            READERS[name](file)

    read()


def test_a_saved_buffer_of_an_unknown_type_is_refused(tmp_path):
    (file := tmp_path / "a.json").write_text(
        json.dumps(changed(sample("launch.json"), ("buffers", 0, "type"), "x"))
    )
    with pytest.raises(AscendLabError, match="element type is unknown"):
        load_launch(file)


def test_a_total_below_a_profile_is_not_a_kernel(tmp_path):
    (file := tmp_path / "op_summary.csv").write_text("Op Name,Task Duration(us)\nadd,2\n,2\n")
    with pytest.raises(AscendLabError, match="no `Op Name`"):
        read_profiles(file)
