"""The vendor's `import acl`. Names and conventions are those of its reference pages."""

import sys

import numpy as np
import pytest

from ascendlab.findings.error import FindingsError
from ascendlab.projects.atc import build_models
from tests.commands import execute
from tests.manual import run_examples

TO_DEVICE, TO_HOST = 1, 2
FLOAT, INT32, ND = 0, 3, 2
X = np.arange(8, dtype=np.float32)


@pytest.fixture
def acl(vendor_modules, found):
    import acl

    assert acl.rt.set_device(0) == 0
    return acl


def upload(acl, array):
    data = array.tobytes()
    device, status = acl.rt.malloc(len(data), 0)
    assert (
        status == 0
        and acl.rt.memcpy(device, len(data), acl.util.bytes_to_ptr(data), len(data), TO_DEVICE) == 0
    )
    return device


def download(acl, device, like):
    out = np.empty_like(like)
    assert acl.rt.memcpy(acl.util.numpy_to_ptr(out), out.nbytes, device, out.nbytes, TO_HOST) == 0
    return out


def kinds(found):
    return [(finding.kind, finding.severity) for finding in found]


def test_the_manuals_example(vendor_modules, found):
    run_examples("docs/pyacl.md")
    assert found == []


def test_results_come_before_the_status(acl, backend):
    assert acl.rt.get_device_count() == (1, 0) and acl.rt.get_device() == (0, 0)
    assert acl.get_soc_name() == backend.chip.name
    free, total, status = acl.rt.get_mem_info(0)
    assert 0 < free <= total and status == 0
    desc = acl.create_tensor_desc(FLOAT, [2, np.int64(3)], ND)
    assert acl.get_tensor_desc_size(desc) == 24 and acl.get_tensor_desc_dim_v2(desc, 1) == (3, 0)
    assert acl.destroy_tensor_desc(desc) is None
    assert acl.rt.set_device(5) != 0


def test_a_single_operator_model_runs(acl, found, tmp_path):
    described = '{"format": "ND", "shape": [8], "type": "float"}'
    (tmp_path / "op.json").write_text(
        f'[{{"op": "Add", "input_desc": [{described}, {described}], "output_desc": [{described}]}}]'
    )
    build_models(tmp_path / "op.json", tmp_path / "模型", "Ascend910B1")
    assert acl.op.set_model_dir(str(tmp_path / "模型")) == 0
    desc, (stream, _) = acl.create_tensor_desc(FLOAT, [8], ND), acl.rt.create_stream()
    addresses = [upload(acl, one) for one in (X, X * X, X * 0)]
    *inputs, output = (acl.create_data_buffer(one, X.nbytes) for one in addresses)
    assert acl.op.execute_v2("Add", [desc] * 2, inputs, [desc], [output], acl.op.create_attr(), stream) == 0
    assert acl.rt.synchronize_stream(stream) == 0
    assert download(acl, addresses[2], X).tolist() == [n + n * n for n in range(8)] and found == []
    with pytest.raises(TypeError, match="of one length"):
        acl.op.execute_v2("Add", [desc], inputs, [desc], [output], 0, stream)


def test_a_callback_gets_its_arguments(acl):
    stream, _ = acl.rt.create_stream()
    thread, _ = acl.util.start_thread(lambda _: None, [])
    heard = []
    assert acl.rt.subscribe_report(thread, stream) == 0
    assert acl.rt.launch_callback(heard.append, [1, "two"], 1, stream) == 0
    assert acl.rt.synchronize_stream(stream) == 0 and acl.util.stop_thread(thread) == 0
    assert heard == [[1, "two"]]


def test_a_finding_has_the_scripts_line(acl, found):
    device = upload(acl, X)
    acl.rt.free(device)
    assert acl.rt.free(device) != 0
    assert found[0].line == sys._getframe().f_lineno - 1 and __file__.endswith(found[0].file)


def test_a_wrong_argument_is_named(acl):
    with pytest.raises(TypeError, match="`devPtr` as int, not tuple.*pointer, ret"):
        acl.rt.free(acl.rt.malloc(32, 0))
    with pytest.raises(TypeError, match="`src` as int, not ndarray.*bytes_to_ptr"):
        acl.rt.memcpy(upload(acl, X), 32, X, 32, TO_DEVICE)
    with pytest.raises(TypeError, match=r"acl.rt.malloc\(size, policy\)"):
        acl.rt.malloc(size=32)
    with pytest.raises(TypeError, match="as list, not tuple"):
        acl.create_tensor_desc(FLOAT, (2, 3), ND)


def test_the_address_of_an_object_that_is_gone(acl, found):
    device = upload(acl, X * 0)
    address = acl.util.bytes_to_ptr(X.tobytes())
    assert acl.rt.memcpy(device, 32, address, 32, TO_DEVICE) == 0
    assert kinds(found) == [("use-after-free", "error")]
    assert found[0].related[0].line == found[0].line - 1
    assert np.array_equal(download(acl, device, X), X)


def test_a_copy_cannot_overwrite_pythons_memory(acl, found):
    small = np.zeros(2, np.float32)
    assert acl.rt.memcpy(acl.util.numpy_to_ptr(small), 32, upload(acl, X), 32, TO_HOST) != 0
    assert kinds(found) == [("out-of-bounds", "error")] and not small.any()


def test_a_view_with_gaps_gets_a_warning(acl, found):
    acl.util.numpy_to_ptr(X[::2])
    address, kept = acl.util.numpy_contiguous_to_ptr(X[::2])
    assert kinds(found) == [("invalid-argument", "warning")]
    assert acl.util.ptr_to_numpy(address, (4,), kept.dtype.num).tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("where", ["device", "null"])
def test_reading_what_the_host_cannot_does_not_end_python(acl, where):
    with pytest.raises(FindingsError, match="host-reads-device" if where == "device" else "`ptr`"):
        acl.util.ptr_to_bytes(upload(acl, X) if where == "device" else 0, 32)


def test_what_is_lacking_is_refused_by_name(acl):
    with pytest.raises(AttributeError, match="`acl.mdl` is not emulated"):
        acl.mdl.load_from_file("model.om")
    with pytest.raises(ImportError, match="`acl.media` is not emulated"):
        import acl.media
    with pytest.raises(AttributeError, match="Did you mean `acl.rt.synchronize_stream`"):
        acl.rt.synchronise_stream(0)


def test_only_ascendlab_env_offers_the_vendors_names(tmp_path):
    (tmp_path / "cann/python").mkdir(parents=True)
    (tmp_path / "cann/python/acl.py").write_text("get_soc_name = lambda: 'a real chip'")
    script = """
        unset PYTHONPATH ASCEND_HOME_PATH
        name() { python -c 'import acl; print(acl.get_soc_name())' 2>&1 | tail -n 1; }
        name
        eval "$(ascendlab env --soc Ascend310B4)"; name
        export ASCEND_HOME_PATH=$PWD/cann PYTHONPATH=$PYTHONPATH:$PWD/cann/python; name
    """
    assert execute("bash", "-c", script, cwd=tmp_path).stdout.splitlines() == [
        "ModuleNotFoundError: No module named 'acl'",
        "Ascend310B4",
        "a real chip",
    ]
