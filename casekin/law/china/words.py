"""Cut Chinese text into index terms."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import filterfalse

from casekin.records import Span, Word

PASSAGE_CHARACTERS = 140
SENTENCE_END = re.compile(r"[。；！？\n]")

_STOP_WORDS = frozenset(
    "的 了 在 是 和 与 及 或 等 于 以 为 对 将 其 之 该 并 而 也 都 就 又 但 从 由 向 给 到 至 有 "
    "我 你 他 她 它 我们 他们 这 那 着 过 把 被 所 个 时 后 前 中 "
    "上 下 年 月 日 许 分 号 某 某某".split()
)
_WORD = re.compile(r"[^\W\d_]|\d{5}")


def count_words(text: str) -> dict[str, int]:
    """Words and their counts, without punctuation, stop words and short numbers."""
    import rjieba  # loads its dictionary on import, which `list` and `show` can do without

    counts = dict(Counter(rjieba.cut(text.lower())))
    for word in [*filterfalse(_WORD.search, filterfalse(str.isalpha, counts))]:
        del counts[word]
    for word in _STOP_WORDS:
        counts.pop(word, None)
    return counts


def split_words(text: str) -> list[Word]:
    import rjieba

    return [
        Word(word.lower(), Span(start, end), word in _STOP_WORDS)
        for word, start, end in rjieba.tokenize(text)
        if word.isalnum() or any(map(str.isalnum, word))
    ]


def word_finder(terms: Collection[str]) -> Callable[[str, Span], list[tuple[int, int, str]]]:
    # Not IGNORECASE, which makes the scan several times slower.
    forms = {form: term for term in terms for form in (term.upper(), term)}
    pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)")
    return lambda text, span: [(*m.span(), forms[m[0]]) for m in pattern.finditer(text, *span)]
