import pytest

from tests.manual import run_examples


@pytest.mark.slow
def test_the_page_runs():
    assert run_examples("docs/c-api.md")["x"][5] == 20
