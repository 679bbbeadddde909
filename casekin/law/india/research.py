"""Questions, holdings and doubts. No Indian verdict is read by defendant, so none has amounts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from casekin.core.messages import Message
from casekin.core.records import Case, Holding, Span
from casekin.law.india.typography import SENTENCE_END
from casekin.law.india.words import count_words, is_telling

_LONGEST_QUESTION = 1000
# After "in", a month or a day. The year in an act's title or a citation is none.
_YEAR = re.compile(
    r"(?:(?<!born )\b(?:[Ii]n|[Ss]ince) "
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*(?: [0-9]{1,2})?,? "
    r"|\b[0-9]{1,2}[./-][0-9]{1,2}[./-])((?:19|20)[0-9]{2})\b"
)
_ASKS = re.compile(r"\?\s*$|^\s*whether\b", re.IGNORECASE)
_COURT_HOLDS = re.compile(
    r"\b(?:we (?:\w+,? ){0,3}(?:hold|find|conclude|are (?:\w+ )?of the (?:\w+ )?(?:opinion|view))"
    r"|in our (?:\w+ )?(?:opinion|view|judgment)|it (?:therefore )?follows|it must be held)\b",
    re.IGNORECASE,
)
_COUNSEL_SAYS = re.compile(r"\b(?:contend|submi[ts]|argu|urge|counsel)", re.IGNORECASE)
_LEAST_SHARE = 0.4  # of the point's words


def is_question(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and bool(_ASKS.search(text))


def point_asked(text: str) -> str | None:
    return text if is_question(text) else None


def holding(case: Case, point: str) -> Holding:
    """The sentence nearest the point in which the court speaks as "we". Its stance is not read."""
    words, text = {*filter(is_telling, count_words(point))}, case.text
    ends = [0, *(mark.end() for mark in SENTENCE_END.finditer(text)), len(text)]
    sentences = (Span(start, end) for start, end in pairwise(ends))
    own = [
        s for s in sentences if _COURT_HOLDS.search(text, *s) and not _COUNSEL_SAYS.search(text, *s)
    ]
    shared = {span: len(words & count_words(span.of(text)).keys()) for span in own}
    best = max(own, key=shared.__getitem__, default=None)
    return Holding.of(
        None, [best] if best and shared[best] >= max(_LEAST_SHARE * len(words), 1) else []
    )


def doubts(case: Case) -> Iterator[Message]:
    year = re.search(r"\b(?:19|20)[0-9]{2}$", case.case_number or "")
    if year and case.date and case.date.year < int(year[0]):
        yield Message("doubt_date_before_number", date=case.date, number=case.case_number)


def asks_procedure(text: str) -> bool:
    return False


def is_procedural(case: Case) -> bool:
    return False


def stated_amounts(text: str) -> dict[str, float]:
    return {}


def stated_circumstances(text: str) -> list[str]:
    return []


def stated_years(text: str) -> list[int]:
    return [*map(int, _YEAR.findall(text))]


def tells_of_several(text: str) -> bool:
    return False


def deciding_amounts(charge: str) -> list[str]:
    return []


def band_floors(charge: str, kind: str) -> tuple[float, ...]:
    return ()
