import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import ascendlab
from ascendlab.acl.backend import EmulatedBackend
from ascendlab.acl.switch import use
from ascendlab.files import cache_dir
from ascendlab.spec.chips import DEFAULT_CHIP

settings.register_profile("ascendlab", derandomize=True, deadline=None, database=None)
settings.load_profile("ascendlab")


def pytest_configure(config):
    # xdist's workers inherit the variable, so they share one home and the one-time builds happen once.
    if not os.environ.get("ASCENDLAB_HOME"):
        home = os.environ["ASCENDLAB_HOME"] = tempfile.mkdtemp(prefix="ascendlab-tests-")
        config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material beside the repository, which a fresh clone does not have."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference material in ../shared, which is not part of the repository")
    return folder


@pytest.fixture
def backend():
    """A new emulated device, as the default backend for one test."""
    with use(EmulatedBackend(DEFAULT_CHIP)) as fresh:
        yield fresh


@pytest.fixture
def found(backend):
    """The findings that `backend` reports during the test."""
    with backend.findings.capture() as findings:
        yield findings


@pytest.fixture
def opp(tmp_path):
    """An empty default place for packages. The environment is put back, whatever `activate` does to it."""
    saved = dict(os.environ)
    folder = tmp_path / "opp"
    folder.mkdir()
    os.environ["ASCEND_OPP_PATH"] = str(folder)
    for name in ("ASCEND_CUSTOM_OPP_PATH", "ASCENDLAB_SOC"):
        os.environ.pop(name, None)
    yield folder
    os.environ.clear()
    os.environ.update(saved)


@pytest.fixture(scope="module")
def vendor_modules():
    """`import acl` and `import torch_npu` work, and the environment is put back afterwards."""
    variables, path = dict(os.environ), list(sys.path)
    ascendlab.set_env()
    yield
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:] = path


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A learner with no progress, who shares the built emulator."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(cache_dir())
    monkeypatch.setenv("ASCENDLAB_HOME", str(tmp_path))
    return tmp_path
