from tools import operator_reference


def test_the_page_is_fresh():
    stored = operator_reference.PAGE.read_text(encoding="utf-8")
    assert stored == operator_reference.page(), "run python tools/operator_reference.py"
