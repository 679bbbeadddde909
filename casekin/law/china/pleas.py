"""Tell a court's own reasons from the pleas that it reports, and find how it rules on each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casekin.core.records import Span

_STATEMENT = re.compile(r"[^。；\n]+")
_PLEA = re.compile(
    """辩[称解](?!，)|辩称|辩护(?:人|意见|理由|观点)|上诉(?:理由|意见|请求|称)|提出(?![^，]{0,2}辩解)|所提|主张|抗诉(?:意见|理由)
    | (?:关于|对于?|指控)(?=[^。；，《》]{2,80}(?:意见|理由|观点|问题)(?![》的]))""",
    re.VERBOSE,
)
_ANSWER = re.compile("经审?[查理](?!属实|明的)|本院(?:经审[查理])?认为")
_RULING = re.compile(
    """(?P<rejected>(?:不|未|难以|无法)(?:予以?|能|应|足)?(?:采[纳信]|支持|成立|认[定可]|准许)|予以驳回|于法无据|不符
      | (?:没有|无|缺乏)[^，。；]{0,8}[依根]据)
    | (?:予以?|可以?|本院)(?:采[纳信]|支持|确认|认可)|(?<=[见由立解，分能])成立|属实|于法有据""",
    re.VERBOSE,
)
_LONGEST_ANSWER = 6  # statements between a plea and the ruling on it


class Plea(NamedTuple):
    span: Span  # the party's words
    answer: Span | None  # the court's, up to the end of its ruling
    is_accepted: bool | None


def pleas(text: str, reasoning: Span) -> Iterator[Plea]:
    statements = [Span(*found.span()) for found in _STATEMENT.finditer(text, *reasoning)]
    for place, statement in enumerate(statements):
        if not (cue := _PLEA.search(text, *statement)):
            continue
        start = max(text.rfind("，", statement.start, cue.start()) + 1, statement.start)
        reach = statements[min(place + _LONGEST_ANSWER, len(statements) - 1)].end
        answer = _ANSWER.search(text, cue.end(), statement.end)
        ruling = _RULING.search(text, answer.end() if answer else cue.end(), reach)
        if not ruling:
            end = answer.start() if answer else statement.end
            yield Plea(Span(start, end), answer and Span(end, statement.end), None)
            continue
        last = next(other.end for other in statements[place:] if other.end >= ruling.end())
        # The first of its words may be a step on the way, and the last decide.
        said = {bool(r["rejected"]) for r in _RULING.finditer(text, ruling.start(), last)}
        is_clear = len(said) == 1 and "部分" not in text[ruling.start() - 6 : ruling.end()]
        end = min(answer.start() if answer else ruling.start(), statement.end)
        yield Plea(Span(start, end), Span(end, last), not ruling["rejected"] if is_clear else None)


def own_words(text: str, reasoning: Span) -> Iterator[Span]:
    """The reasoning, less the pleas that the court does not plainly accept."""
    start = reasoning.start
    for plea in pleas(text, reasoning):
        if not plea.is_accepted:
            yield Span(start, max(start, plea.span.start))
            start = plea.span.end
    yield Span(start, reasoning.end)
