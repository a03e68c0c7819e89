from tools import operator_reference


def test_the_page_is_fresh():
    stored = operator_reference.PAGE.read_text(encoding="utf-8")
    assert stored == operator_reference.page(), "run python tools/operator_reference.py"


def test_the_manuals_example_runs(found):
    manual = operator_reference.PAGE.with_name("host.md").read_text(encoding="utf-8")
    exec(manual.split("```python\n")[1].split("```")[0], {})
    assert found == []
