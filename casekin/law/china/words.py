"""Cut Chinese text into index terms."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import filterfalse

import numpy as np

from casekin.core.records import Span, Word

PASSAGE_CHARACTERS = 140
SENTENCE_END = re.compile(r"[。；！？\n]")

_STOP_WORDS = frozenset(
    "的 了 在 是 和 与 及 或 等 于 以 为 对 将 其 之 该 并 而 也 都 就 又 但 从 由 向 给 到 至 有 "
    "我 你 他 她 它 我们 他们 这 那 着 过 把 被 所 个 时 后 前 中 "
    "上 下 年 月 日 许 分 号 某 某某".split()
)
# A masked name (张某, 李×), or what the parties and the steps of any suit are called.
_SAYS_NOTHING = re.compile(
    "[某×ⅹ*]|^x+$|[0-9]{5}|^(?:原告|被告人?|被?上诉人|被?申请人|第三人|被害人|受害人|犯罪嫌疑人|当事人|原审|本案|本院"
    "|(?:本院|法院)?认为|经审理|法院|人民法院|公诉|机关|指控|审理|查明|诉称|辩称|起诉|判令|请求|要求|依法|双方|一审|二审"
    "|怎么办?|如何|什么|是否|可以|能否|请问|吗|呢|能|不|没有?|进行|已经|一个|因为|但是|现在|自己)$"
)
_CHARACTERS = 0x10000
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


def is_telling(word: str) -> bool:
    return not _SAYS_NOTHING.search(word.lower())


def split_words(text: str) -> list[Word]:
    import rjieba

    return [
        Word(word.lower(), Span(start, end), word in _STOP_WORDS)
        for word, start, end in rjieba.tokenize(text)
        if word.isalnum() or any(map(str.isalnum, word))
    ]


def word_finder(terms: Collection[str]) -> Callable[[str, Span], list[tuple[int, int, str]]]:
    """The longest term at each place. A regex would take longer to compile than this to run."""
    forms = {form: term for term in terms for form in (term.upper(), term)}
    lengths = sorted({len(form) for form in forms}, reverse=True)
    # Which characters may be a term's first, and its second. The rarest ones share the last place.
    first, second = np.zeros(_CHARACTERS, bool), np.full(_CHARACTERS, 1 in lengths)
    for form in forms:
        for table, character in zip((first, second), form, strict=False):
            table[min(ord(character), _CHARACTERS - 1)] = True

    def find(text: str, span: Span) -> list[tuple[int, int, str]]:
        codes = np.frombuffer(f"{span.of(text)} ".encode("utf-32-le", "surrogatepass"), "<u4")
        likely = first.take(codes[:-1], mode="clip") & second.take(codes[1:], mode="clip")
        found, end = [], 0
        for start in (span.start + np.flatnonzero(likely)).tolist():
            for length in lengths if start >= end else ():
                if (term := forms.get(text[start : start + length])) and start + length <= span.end:
                    found.append((start, end := start + length, term))
                    break
        return found

    return find
