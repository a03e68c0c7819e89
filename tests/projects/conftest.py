import shutil
from pathlib import Path

import pytest

from ascendlab import projects, workbook


@pytest.fixture(autouse=True)
def _no_packages(opp):
    """Every test here may install one."""


@pytest.fixture(scope="session")
def sampler():
    return Path(__file__).resolve().with_name("sampler")


@pytest.fixture(scope="session")
def sampler_package(sampler, tmp_path_factory):
    return projects.build(sampler, vendor="sampler", out=tmp_path_factory.mktemp("sampler"))


@pytest.fixture(scope="session")
def add_package(tmp_path_factory):
    return projects.build(workbook.data("operator_project/AddCustom"), out=tmp_path_factory.mktemp("add"))


@pytest.fixture(scope="session")
def _scratch_project(tmp_path_factory):
    return tmp_path_factory.mktemp("edited") / "Add Custom 算子"


@pytest.fixture
def project(_scratch_project):
    """A fresh copy of AddCustom. It is always in one place, so an unchanged host is compiled once."""
    shutil.rmtree(_scratch_project, ignore_errors=True)
    return shutil.copytree(workbook.data("operator_project/AddCustom"), _scratch_project)


@pytest.fixture
def edit():
    def replace(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    return replace
