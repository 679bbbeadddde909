import re

from hypothesis import given
from hypothesis import strategies as st

from casekin.core.records import Span
from casekin.law import china

LETTERS = "甲乙丙𠮷"


@given(st.sets(st.text(LETTERS, min_size=1, max_size=4)), st.text(LETTERS + "。", max_size=20))
def test_the_word_finder_takes_the_longest_term_as_a_regex_would(terms, text):
    pattern = re.compile("|".join(sorted(terms, key=len, reverse=True)) or "(?!)")
    span = Span(min(1, len(text)), max(len(text) - 1, min(1, len(text))))
    expected = [(*match.span(), match[0]) for match in pattern.finditer(text, *span)]
    assert china.word_finder(terms)(text, span) == expected


def test_punctuation_stop_words_and_short_numbers_are_no_terms():
    counts = china.count_words("他在2020年窃得iPhone，又窃得58000元。")
    assert counts == {"窃得": 2, "iphone": 1, "58000": 1, "元": 1}
