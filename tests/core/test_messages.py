import ast
import copy
import string
from pathlib import Path

import pytest

import casekin
from casekin import InputError, Library
from casekin.core.messages import LANGUAGES, Message, templates, translate
from tests.samples import write


def names_in(key, language):
    template = templates("casekin.core", language)[key]
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_message_in_the_source_has_its_words_and_their_values():
    calls = [
        node
        for file in Path(casekin.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Message"
    ]
    plain = [call for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(plain) > 50
    for call in plain:
        for language in LANGUAGES:
            given = {keyword.arg for keyword in call.keywords}
            assert names_in(call.args[0].value, language) <= given, ast.unparse(call)


def test_a_message_is_its_english_and_keeps_its_chinese_through_a_copy():
    error = InputError(Message("too_long", what=Message("the_query"), limit=2000))
    message = copy.deepcopy(Message("at", place="{a}.txt", cause=error))
    assert (
        message == "{a}.txt: the query is over the limit of 2,000 characters; shorten or split it"
    )
    assert translate(message, "zh") == "{a}.txt：案情超过 2,000 字的上限；请缩短或拆分"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("a.docx", b"no zip", "已损坏"), ("a.txt", b" ", "正文为空"), ("a.zip", b"PK", "压缩包")],
)
def test_a_refusal_can_be_said_in_chinese(tmp_path, name, content, words):
    with Library.open(tmp_path / "library", create=True) as library:
        [refused] = library.add(write(tmp_path, name, content))
    assert refused.error.isascii() and words in translate(refused.error, "zh")
