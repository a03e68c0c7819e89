"""Every message has a Chinese translation that can stand for it."""

import ast
import re

import pytest

from ascendlab import language
from ascendlab.emulator.aicore.wording import all_wordings
from ascendlab.findings.kinds import all_kinds
from ascendlab.language import listed, speaking, tr
from ascendlab.viz.lettering import advance
from tools import messages

MESSAGES = messages.english_messages()


@pytest.mark.parametrize("catalogue", sorted({*MESSAGES, *(p.stem for p in messages.CHINESE.glob("*.po"))}))
def test_a_catalogue_is_complete_and_fresh(catalogue):
    found = list(messages.problems(catalogue, MESSAGES.get(catalogue, {})))
    assert not found, "run `python -m tools.messages`, and translate:\n" + "\n".join(found)


def test_a_text_has_one_translation():
    translations = {}
    for catalogue in MESSAGES:
        for english, chinese in messages.stored(catalogue).items():
            assert translations.setdefault(english, chinese) == chinese


@pytest.mark.parametrize(
    ("chinese", "reason"),
    [
        ("", "no translation"),
        ("`Add`需要{size}字节", "fields differ"),
        ("`Add`需要{count:byte}", "English noun"),
        ("`Add`需要{count:.2f}字节", "another format"),
        ("Add需要{count}字节", "lacks `Add`"),
    ],
)
def test_a_translation_that_cannot_stand_is_refused(chinese, reason):
    assert messages.mismatch("`Add` needs {count:byte}", "`Add`需要{count}字节", formatted=True) == ""
    assert reason in messages.mismatch("`Add` needs {count:byte}", chinese, formatted=True)


def test_a_reworded_message_keeps_its_translation_as_a_draft(tmp_path):
    path, before, after = (
        tmp_path / "part.po",
        "The queue has no free buffer",
        "The queue has no free buffers",
    )
    messages.merge(path, {before: "a.py", "Same": "a.py"}, {before: "队列没有空闲的缓冲区", "Same": "相同"})
    for _ in range(2):
        messages.merge(path, {after: "a.py", "Same": "a.py"}, language.read_catalogue(path))
        assert f'msgid "{after}"\nmsgstr "队列没有空闲的缓冲区"' in path.read_text("utf-8")
        assert language.read_catalogue(path) == {"Same": "相同"}


def marking_calls():
    for path in messages.PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "translatable"):
                yield path, node


def test_each_call_passes_the_fields_of_its_text():
    wrong = []
    for path, call in marking_calls():
        text, given = call.args[0], {keyword.arg for keyword in call.keywords}
        if isinstance(text, ast.JoinedStr):
            wrong.append(f"{path}:{call.lineno} is an f-string, which no catalogue can hold")
        elif call.func.id == "tr" and isinstance(text, ast.Constant) and given and None not in given:
            wanted = {re.match(r"\w*", name)[0] for name in messages.fields(text.value)}
            wrong += [f"{path}:{call.lineno} lacks {name}" for name in wanted - given]
    assert wrong == []


def test_nothing_is_translated_at_import():
    def calls(node):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr":
            yield node.lineno
        if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
            for child in ast.iter_child_nodes(node):
                yield from calls(child)

    files = messages.PACKAGE.rglob("*.py")
    assert [f"{file}:{line}" for file in files for line in calls(ast.parse(file.read_bytes()))] == []


def test_the_figures_can_draw_every_translation():
    used = {char for catalogue in MESSAGES for text in messages.stored(catalogue).values() for char in text}
    lacking = {char for char in used - {"\n"} if not advance(char, False, False)}
    assert len(used) > 800 and lacking == set(), "run tools/chinese_font.py"


@pytest.mark.parametrize(
    ("setting", "chosen"),
    [("", "en"), ("EN", "en"), ("zh", "zh"), ("zh-CN", "zh"), ("zh_CN.UTF-8", "zh"), (" ZH\r", "zh")],
)
def test_the_language_is_named_as_people_name_it(setting, chosen, monkeypatch, capsys):
    monkeypatch.setenv("ASCENDLAB_LANG", setting)
    assert language.current() == chosen and capsys.readouterr().err == ""


def test_an_unknown_language_is_mentioned_once(monkeypatch, capsys):
    monkeypatch.setenv("ASCENDLAB_LANG", "klingon")
    assert [tr("Exercises"), tr("Exercises")] == ["Exercises"] * 2
    assert capsys.readouterr().err.count("'klingon'") == 1


def test_numbers_lists_and_users_braces():
    assert [tr("{elements:,element}", elements=n) for n in (1, 2048)] == ["1 element", "2,048 elements"]
    assert tr("Usage: {usage}", usage="{x}") == "Usage: {x}"
    assert (listed("abc"), listed("ab", "or")) == ("a, b and c", "a or b")
    with speaking("zh"):
        assert (tr("{elements:,element}", elements=2048), listed("abc")) == ("2,048个元素", "a、b和c")


def test_what_follows_a_label_has_no_colon_of_its_own():
    remarks = {text for one in all_wordings().values() for text in (one.on_npu, one.help, one.note)}
    with language.speaking("zh"):
        chinese = map(language.tr, remarks | {kind.on_npu for kind in all_kinds().values()})
        assert [text for text in chinese if "：" in text] == []
