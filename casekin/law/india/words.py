"""Cut English text into index terms."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

import Stemmer

from casekin.core.records import Span, Word

_STOP_WORDS = frozenset(
    "about above after again against all also am an and any are as at be because been before being "
    "below between both but by can could did do does doing during each for from further had has "
    "have having he her here hers herself him himself his how however if in into is it its itself "
    "may me more most must my no nor not of off on once only or other our ours out over own said "
    "same shall she should so some such than that the their theirs them themselves then there "
    "thereafter therefore these they this those through thus to too under until up upon us very vs "
    "was we were what when where whether which while who whom whose why with would you your "
    "indlaw scc scr ors anr".split()
)
_IDLE_WORDS = _STOP_WORDS - {"no", "nor", "not"} | {"a"}  # in a sequence, a denial counts
_WORD = re.compile(r"[^\W_]{2,}")
_LONGEST_WORD = 40
_stemmers = threading.local()  # a stemmer keeps state while it works
# As words and as their stems: what the parties and the steps of any suit are called.
_SAYS_NOTHING = re.compile(
    "(?:appell(?:ants?)?|respond(?:ents?)?|petition(?:ers?)?|plaintiffs?|defend(?:ants?)?|accus(?:ed)?"
    "|courts?|high|learn(?:ed)?|counsel|judge?s?|[a-z][0-9]+)",
    re.IGNORECASE,
)


def count_words(text: str) -> dict[str, int]:
    """Stems and their counts. Numbers of three digits and more stay, since many are sections."""
    counts: dict[str, int] = {}
    for word, count in Counter(_WORD.findall(text)).items():
        if term := _term(word):
            counts[term] = counts.get(term, 0) + count
    return counts


def split_words(text: str) -> list[Word]:
    return [
        Word(_term(word[0]) or word[0].lower(), Span(*word.span()), word[0].lower() in _IDLE_WORDS)
        for word in re.finditer(r"[^\W_]+", text)
    ]


def word_finder(terms: Collection[str]) -> Callable[[str, Span], Iterator[tuple[int, int, str]]]:
    wanted = frozenset(terms) - {""}

    def find(text: str, span: Span) -> Iterator[tuple[int, int, str]]:
        for word in _WORD.finditer(text, *span):
            if (term := _term(word[0])) in wanted:
                yield word.start(), word.end(), term

    return find


@lru_cache(maxsize=200_000)
def _term(word: str) -> str:
    """A word's index term; empty if it has none."""
    word = word.lower()
    if word in _STOP_WORDS or len(word) > _LONGEST_WORD or (word.isdigit() and len(word) < 3):
        return ""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(word))


def is_telling(word: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(word)
