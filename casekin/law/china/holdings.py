"""Find the court's own sentences that decide a point, and whether they accept it.

A point is a proposition, asked or stated: 违约金是否过高 (is the penalty too high) is accepted
where the court finds that it is.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from casekin.core.records import Case, Holding, Span
from casekin.law.china.pleas import Plea, pleas

_ASKS = re.compile("是否|能否|可否|应否|有无|是不是|能不能|算不算|要不要")
# Words that any point may have between its subject and what is said of it.
_LINKS = re.compile(
    "^(?:应当|应该|[应可需]以?|能够?|必须|需要|已经?|依法|仍然?|构成|属于?|成立|存在|具有|具备|认定为?|视为|[是系为有算]|得到|予以|法院|的)+(?=..)"
)
_CLAUSE = re.compile(r"[^，。；：\n]+")
_SENTENCE = re.compile(r"[^。\n]+。?")
_NEGATION = re.compile(
    "不(?![当动良仅但论管同得不特正安合符])|未(?![遂成来经])|[无没](?![论效偿证限期])|并非|难以|缺乏|否认|非(?=[属系为是])|(?<!不)不得(?!不)"
)
_NOT_PROVED = re.compile(
    "不能?成立|不予|不能(?:认定|支持)|难以|依据不足|证据不足|[无乏][^，。]{0,6}[依根]据|于法无据|不当|错误|有误"
)
_OPPOSITES = {
    "有效": "无效",
    "无效": "有效",
    "合法": "违法",
    "有权": "无权",
    "既遂": "未遂",
    "未遂": "既遂",
    "从犯": "主犯",
}
_SUPPOSES = re.compile(
    "是否|能否|应否|可否|有无|如果|即[使便]|假[如设使]|倘若|^[如若]|只[有要]|是指|所谓|焦点|关于|要件|条件|前提"
)
_QUOTED = re.compile("规定[：，]?“[^”]{0,600}”|规定[：，][^。]{0,400}。|《[^》]{0,80}》")
_CONCLUDES = re.compile("故|因此|综上|据此|所以|应当?认定|本院")
_NO_VOICE = re.compile("[原被]告|被?上诉人|被?申请人|甲|乙|丙|公司|本案|涉案|案涉|行为|请问|问题")
_LEAST_PREDICATE, _LEAST_SUBJECT = 0.6, 0.25  # shares of their pairs of characters
_MOST_SENTENCES = 2


class _Vote(NamedTuple):
    weight: float  # above zero for the point
    sentence: Span


def holding(case: Case, point: str) -> Holding:
    subject, predicate, is_negative = _parts(point)
    votes = [
        vote
        for name in ("holding", "reasoning")
        if name in case.sections
        for vote in _votes(case.text, case.sections[name], subject, predicate)
    ]
    accepted, rejected = (sum(max(sign * v.weight, 0) for v in votes) for sign in (1, -1))
    if max(accepted, rejected) <= 2.5 * min(accepted, rejected) or not votes:
        deciding, stance = votes, None
    else:
        deciding = [vote for vote in votes if (vote.weight > 0) == (accepted > rejected)]
        stance = (accepted > rejected) != is_negative
    best = sorted(deciding, key=lambda vote: (abs(vote.weight), vote.sentence), reverse=True)
    sentences = [*dict.fromkeys(vote.sentence for vote in best)][:_MOST_SENTENCES]
    return Holding.of(stance, sorted(sentences or _nearest(case, point)))


def _parts(point: str) -> tuple[str, str, bool]:
    """What it is about, what is said of that, and whether that is said in the negative."""
    point = re.sub("[^一-鿿，]|吗$", "", point.strip("？?。"))
    subject, *rest = _ASKS.split(point, maxsplit=1)
    if not rest and (link := re.search("不?(?:构成|属于|应当?|系|为|具有|存在)(?=..)", point)):
        subject, rest = point[: link.start()], [point[link.start() :]]
    predicate = rest[0].split("，")[0] if rest and len(rest[0]) > 1 else point[-4:]
    is_negative = predicate.startswith("不") and len(predicate) > 3
    predicate = _LINKS.sub("", predicate[is_negative:])
    return (
        _NO_VOICE.sub("，", subject),
        re.sub("(?<=..)(?:的问题|情节)$", "", predicate),
        is_negative,
    )


def _pairs(text: str) -> set[str]:
    return {a + b for a, b in pairwise(text) if "，" not in (a, b)}


def _share(pairs: set[str], text: str) -> float:
    return sum(pair in text for pair in pairs) / len(pairs) if pairs else 1.0


def _votes(text: str, section: Span, subject: str, predicate: str) -> Iterator[_Vote]:
    heard = [*pleas(text, section)]
    quoted = [Span(*found.span()) for found in _QUOTED.finditer(text, *section)]
    about = _pairs(subject)
    for sentence in _SENTENCE.finditer(text, *section):
        context = text[max(sentence.start() - 100, section.start) : sentence.end()]
        if (relevance := _share(about, context)) < _LEAST_SUBJECT and len(predicate) < 4 and about:
            continue
        for clause in _CLAUSE.finditer(text, *sentence.span()):
            if not (found := _affirms(clause[0], predicate)):
                continue
            place, is_affirmed = clause.start() + found[0], found[1]
            if any(start <= place < end for start, end in quoted):
                continue
            weight = (1 if is_affirmed else -1) * (0.5 + relevance)
            if plea := next((p for p in heard if p.span.start <= place < p.span.end), None):
                if plea.answer and plea.is_accepted is not None:
                    yield _Vote(weight if plea.is_accepted else -weight, _ruling(text, plea))
            elif not _SUPPOSES.search(clause[0]) and not clause[0].endswith("的"):
                if _NOT_PROVED.search(clause[0], found[0] + 1):
                    weight = -weight
                is_conclusion = _CONCLUDES.search(
                    text, max(clause.start() - 6, sentence.start()), place
                )
                yield _Vote(
                    weight * (2 if is_conclusion else 1), _own(Span(*sentence.span()), place, heard)
                )


def _affirms(clause: str, predicate: str) -> tuple[int, bool] | None:
    """Where the clause speaks of it, and whether it affirms it."""
    opposite = next(
        (predicate.replace(a, b) for a, b in _OPPOSITES.items() if a in predicate), None
    )
    for words, is_same in ((predicate, True), (opposite, False)):
        pairs = _pairs(words or "")
        if words and pairs and _share(pairs, clause) >= _LEAST_PREDICATE:
            if is_same and opposite and _share(_pairs(opposite), clause) > _share(pairs, clause):
                continue
            place = (
                clause.find(words)
                if words in clause
                else min(clause.find(p) for p in pairs if p in clause)
            )
            is_denied = len(_NEGATION.findall(clause, max(place - 16, 0), place)) % 2 == 1
            return place, is_denied != is_same
    return None


def _ruling(text: str, plea: Plea) -> Span:
    """From the start of the clause in which the court answers."""
    start, end = plea.answer or plea.span
    start = (
        start
        if text[start - 1] in "，。；" or text[start] in "。；\n"
        else max(text.rfind("，", plea.span.start, start) + 1, plea.span.start)
    )
    return Span(start + (text[start] in "。；\n"), end + (text[end : end + 1] == "。"))


def _own(sentence: Span, place: int, heard: Sequence[Plea]) -> Span:
    """The part of a sentence around a place, up to any plea in it."""
    start = max([sentence.start, *(p.span.end for p in heard if p.span.end <= place)])
    return Span(start, min([sentence.end, *(p.span.start for p in heard if p.span.start > place)]))


def _nearest(case: Case, point: str) -> list[Span]:
    """Where no sentence decides it in its own words, the court's that is closest to it."""
    pairs, section = (
        _pairs(_NO_VOICE.sub("，", _ASKS.sub("，", point))),
        case.sections.get("reasoning"),
    )
    if not section or not pairs:
        return []
    heard = [*pleas(case.text, section)]
    own = [
        _own(Span(*s.span()), s.end() - 1, heard)
        for s in _SENTENCE.finditer(case.text, *section)
        if not any(p.span.start < s.end() - 1 <= p.span.end for p in heard)
        and not _ASKS.search(s[0])
    ]
    best = max(own, key=lambda span: _share(pairs, span.of(case.text)), default=None)
    return [best] if best and _share(pairs, best.of(case.text)) >= _LEAST_SUBJECT else []
