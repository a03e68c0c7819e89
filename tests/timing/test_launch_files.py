"""A launch's summary, its saved file, `ascendlab show` and the export for Perfetto."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendlab import viz
from ascendlab.errors import AscendLabError
from ascendlab.spec.instructions import INSTRUCTIONS, OPCODES
from ascendlab.trace import Launch
from ascendlab.trace.events import EVENT, Kind
from tests.commands import invoke
from tests.instructions import test_tables
from tests.kernels.harness import run
from tests.timing.samples import launch, stream

VERSION_1 = Path(__file__).with_name("format_1.launch")


@pytest.fixture(scope="module")
def stopped():
    return launch("stops", np.zeros(64, np.float32))


def altered(path, record=None, events=None, original=VERSION_1):
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr("launch.json", json.dumps(json.loads(old.read("launch.json")) | (record or {})))
        new.writestr("events.bin", (events or bytes)(old.read("events.bin")))
    return path


def test_the_summary_labels_its_time_and_is_the_same_on_every_run():
    first, second = (stream(blocks=2)._repr_mimebundle_() for _ in range(2))
    assert first == second
    assert first["text/plain"].startswith("stream, 2 blocks on an emulated Ascend910B1: no findings\n")
    assert all("an estimate: median error" in text for text in first.values())


def test_a_stopped_launch_is_given_no_time(stopped):
    assert str(stopped) == "stops, 1 block on an emulated Ascend910B1: stopped, 2 errors"


def test_names_stay_text_in_html():
    html = replace(stream(), kernel="add<script>")._repr_mimebundle_()["text/html"]
    assert "add&lt;script&gt;" in html and "<script" not in html


def test_all_of_a_launch_survives_saving(stopped, tmp_path):
    path = tmp_path / "作 业" / "mine.launch"
    stream().save(path)
    stopped.save(str(path))
    opened = Launch.load(path)
    for name in ("kernel", "chip", "blocks", "cores", "finished", "findings", "output", "buffers", "sources"):
        assert getattr(opened, name) == getattr(stopped, name)
    assert [one.facts for one in opened.findings] == [one.facts for one in stopped.findings] != [{}, {}]
    assert opened.trace.sites == stopped.trace.sites and (opened.trace.events == stopped.trace.events).all()
    shown = invoke("show", path, "--source").output
    assert "error[queue-exhausted]" in shown and "// 注释" in shown and "<b>输出</b>?[2J" in shown


def test_a_launch_without_events_can_be_saved_shown_and_exported(tmp_path):
    launch("nothing", blocks=2).save(tmp_path / "empty.launch")
    result = invoke("show", tmp_path / "empty.launch", "--chrome-trace", tmp_path / "empty.json")
    assert result.exit_code == 0 and "ran no instruction" in result.output


def test_version_1_keeps_opening():
    opened = Launch.load(VERSION_1)
    assert (opened.kernel, opened.blocks, opened.chip.name) == ("scale", 2, "Ascend910B1")
    assert [(finding.kind, finding.line) for finding in opened.findings] == [("copy-truncated", 20)]
    assert "Muls(" in opened.sources["scale.asc"] and opened.output == "core 0\ncore 1\n"
    timeline = opened.timeline()
    assert (timeline.bytes_read, timeline.bytes_written, timeline.tile.max()) == (6 * 1024, 6 * 992, 2)


def rewritten(done, folder, record, opcodes):
    """`done`, opened from a file with these changes to its record and these opcodes."""
    events = done.trace.events.astype(EVENT.newbyteorder("<"))
    events["opcode"] = opcodes
    done.save(folder / "now.launch")
    return Launch.load(
        altered(folder / "then.launch", record, lambda _: events.tobytes(), folder / "now.launch")
    )


@pytest.mark.parametrize("call", [call for call in test_tables.CYCLES if "ReduceType" not in call])
def test_version_1_gets_the_opcodes_that_the_core_now_gives(call, backend, tmp_path):
    done = run(test_tables.SOURCE, "one", list(test_tables.CYCLES).index(call))
    opened = rewritten(done, tmp_path, {"version": 1}, 0)
    work = done.trace.events["kind"] == Kind.WORK
    assert (opened.trace.events["opcode"] == done.trace.events["opcode"])[work].all()
    assert opened.timeline().estimated_us == done.timeline().estimated_us


def test_version_1_keeps_its_queues_and_its_overflow(backend, tmp_path):
    kept = Launch.load(VERSION_1)
    assert {"InitBuffer", "EnQue", "DataCopyIn", "Muls", "DataCopyOut"} <= set(
        test_tables.names(kept.trace.events)
    )
    done = test_tables.queued(size=200 * 1024)
    old = [{name: value for name, value in done.findings[0].to_json().items() if name != "facts"}]
    opened = rewritten(done, tmp_path, {"version": 1, "findings": old}, 0)
    assert opened.findings[0].facts == {"memory": "UB"}
    assert "the next buffer does not fit" in viz.tiling(opened).summary


def test_opcodes_are_stored_by_name(tmp_path):
    done, last = stream(), len(INSTRUCTIONS) - 1
    backwards = last - done.trace.events["opcode"]
    opened = rewritten(done, tmp_path, {"opcodes": list(OPCODES)[::-1]}, backwards)
    assert (opened.trace.events == done.trace.events).all()
    with pytest.raises(AscendLabError, match="opcode is out of range"):
        rewritten(done, tmp_path, {}, last + 1)


@pytest.mark.parametrize(
    ("record", "events", "words"),
    [
        ({"version": 3, "blocks": "many"}, None, "version 3 .* Update ascendlab"),
        ({"format": "other"}, None, "damaged: .*format"),
        ({"blocks": 10**9}, None, "damaged: blocks"),
        ({"findings": [{"kind": "race"}]}, None, "damaged: findings.0"),
        ({"chip": "Ascend1"}, None, "not a chip"),
        ({"blocks": 1}, None, "core is out of range"),
        ({"total_events": 1}, None, "more events"),
        (None, lambda events: events[:-1], "damaged"),
        (None, lambda events: bytes(160 << 20), "too large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, record, events, words):
    with pytest.raises(AscendLabError, match=words):
        Launch.load(altered(tmp_path / "bad.launch", record, events))


def test_other_files_are_refused_and_never_overwritten(stopped, tmp_path):
    source, half = tmp_path / "add.asc", tmp_path / "half.launch"
    source.write_text("my work")
    half.write_bytes(VERSION_1.read_bytes()[:900])
    for path, words in (
        (source, "not a saved"),
        (half, "part of one"),
        (tmp_path, "not a file"),
        ("no", "No such"),
    ):
        result = invoke("show", path)
        assert result.exit_code == 1 and words in result.output
    for write in (stopped.save, stopped.export_chrome_trace):
        for path in (source, tmp_path, source / "below"):
            with pytest.raises(AscendLabError, match=r"left alone|Cannot"):
                write(path)
    assert source.read_text() == "my work" and len(list(tmp_path.iterdir())) == 2
    assert "cores 0 to 1" in invoke("show", VERSION_1, "--core", 2).output


@settings(max_examples=200)
@given(
    inside=st.booleans(),
    changes=st.dictionaries(st.integers(0, 1 << 16), st.binary(min_size=1, max_size=1), max_size=8),
)
def test_a_damaged_file_is_shown_or_refused(tmp_path_factory, inside, changes):
    def damage(content):
        stream = io.BytesIO(content)
        for place, byte in changes.items():
            stream.seek(place % len(content))
            stream.write(byte)
        return stream.getvalue()

    path = tmp_path_factory.getbasetemp() / "damaged.launch"
    altered(path, events=damage) if inside else path.write_bytes(damage(VERSION_1.read_bytes()))
    result = invoke("show", path)
    assert result.exit_code == 0 or "Error: " in result.output, result.exception


def test_the_chrome_trace_has_a_slice_for_each_instruction(tmp_path):
    done, path = stream(blocks=2, tiles=3), tmp_path / "trace.json"
    done.export_chrome_trace(path)
    done.export_chrome_trace(path)
    entries = json.loads(path.read_text())["traceEvents"]
    names = {entry["tid"]: entry["args"]["name"] for entry in entries if entry["name"] == "thread_name"}
    slices = [entry for entry in entries if entry["ph"] == "X"]
    assert [names[entry["tid"]] for entry in slices] == ["MTE2", "V", "MTE3"] * 6
    assert slices[0]["args"]["bytes"] == 16384 and slices[1]["args"]["waited for"].startswith(
        "DataCopy, line"
    )
    assert slices[-1]["ts"] + slices[-1]["dur"] == pytest.approx(done.timeline().estimated_us, abs=0.02)
