"""Find the court's own sentences that decide a point, and whether they accept it.

A court decides a point by asserting or denying it, or by ruling on somebody who has: a party, or
the court below. Its reasoning also quotes rules and reports pleas, which decide nothing.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casekin.core.records import Case, Holding, Span
from casekin.law.china.points import ASKS, Point, Use, pairs, share

_STATEMENT = re.compile(r"[^。；\n]+(?:[。；]”?)?")
_CLAUSE = re.compile(r"[^，：]+")
_QUOTED = re.compile(
    "“[^“”]{12,900}”|规定[：，](?!本院|判决)[^。]{0,60}?的，[^。]{0,400}|规定：[^。]{0,400}|《[^《》]{0,80}》"
)
_SUPPOSES = re.compile(
    f"{ASKS.pattern}|如果|即[使便]|假[如设使]|倘若|^[如若则]|只[有要]|是指|^指|的[属是应即]|应当?(?:同时)?(?:具备|满足)|除非|[条款]的?规定(?!的)|所谓|焦点|要件(?:[是为：]|包括)|条件(?:[是为：]|包括)|前提|才能|不仅|[必需]须?具备|(?<![目标])的$|^关于[^主提]*问题"
)
_COURT_TAKES_OVER = re.compile(
    "经审?[查理](?!属实|明的)|本院(?:经审[理查])?认为|本案中|事实上|^(?:但是?|然而?|故|因此|综上|因|由于|鉴于|而)"
)
_SOMEONE_SAYS = re.compile(
    "主张|提出|所提|辩[称解]|抗辩|(?<![名简下统对])称|要求|请求|诉请|关于|辩护人|指控|(?<!本院)(?<!理)(?<!查)(?<!庭)认为|(?:[一二原]审|原判)[^，]{0,8}认定"
)
_IS_A_PLEA = re.compile(
    "的?(?:上诉|再审|诉讼|辩护|抗辩|答辩|申诉|抗诉)?(?:主张|理由|意见|请求|诉请|抗辩|辩解|观点)"
)
_RULING = re.compile(
    """(?P<accepted>[并尚亦]?无不[当妥]|并无明显不当|(?<![不未])(?:予以?|可以?|应予?|本院)(?:采[纳信]|支持|维持|准许)|于法有据
      | (?<![没不])有(?:事实|法律|和|及|与|依据)*依据
        |(?<=[见由张解辩求])[，均亦]?(?:可以|能够)?成立|属实|(?<![不否])正确)
    | (?:不|未|难以|无法)(?:予以?|能|应|足)?(?:得到)?(?:采[纳信]|支持|成立)
      |(?<![应求])(?<!依法)(?<!应当)驳回|于法无据
      |[依证]据不足|理据不足|不符(?!合)
    | (?:没有|无|缺乏)[^，。；]{0,10}[依根]据|(?:不[当妥]|有误|错误)(?=[，。；])|予以?纠正""",
    re.VERBOSE,
)
# A party may use the words of a ruling, as in 被告辩称，…应当驳回, where no court answers.
_ONLY_PLEADS = re.compile(
    r"""(?![^。；]*(?:本院|经审?[查理]|(?<!应)(?:不予|予以)(?:采[纳信]|支持)|[该此上]述?[^，]{0,6}(?:主张|理由|意见)))
    [^。；]{0,24}?(?<![名简下统对])称[，：]""",
    re.VERBOSE,
)
_GOES_ON = re.compile(f"但|{_SOMEONE_SAYS.pattern}")
_OPENS = re.compile("故|因此|综上|据此|所以|可见|由此")
_CONCLUDES = re.compile("认定|构成|属于?|[系是为有应已不未无]|存在|符合|予以")
_APPLIES = re.compile("本案|故|因此|综上|据此|所以|现|经查|[原被]告|上诉人|申请人")
_FAILS = re.compile(".{0,2}(?:不能?成立|不[能予]认定)")
# The predicate closes its clause, or nearly. Otherwise it only names something else.
_ENDS = re.compile(
    """.{0,3}$ | [^，]{0,14}?(?:情[形节]|行为|[条要]件|责任|权益|论处|为由|并?无不当|不当|有误
    |正确|[依根证]据|成立|主张|理由|意见
      | 请求|抗辩|辩解|[0-9]+元)""",
    re.VERBOSE,
)
_DEFINES = re.compile("，(?:是?指|是[为在])")
_FINDS = re.compile("认定|构成|属于|存在|符合|享有")
_NAMES = re.compile(
    "的?(?:构成要件[是为]|前提|行使|期[限间]|时间|纠纷)|，?指|金|是[在指为]|.{0,8}[两二三]种"
)
_LINK_REACH = 14
_LONGEST_ANSWER = 8  # statements between a plea and the ruling on it
_LEAST_SUBJECT, _NEAR_ENOUGH = 0.4, 0.4  # shares of their pairs of characters
_CONCLUSIVE, _PASSING, _FAR_RULING = 3.0, 1.0, 1.0
_CLEAR_MAJORITY = 2.0
_LONGEST_SHOWN = 260


class _Vote(NamedTuple):
    weight: float  # above zero for the point
    words: Span


def holding(case: Case, point: str) -> Holding:
    asked, text = Point.of(point, case.parties), case.text
    sections = [case.sections[name] for name in ("holding", "reasoning") if name in case.sections]
    votes = [vote for section in sections for vote in _votes(text, section, asked)]
    votes = [vote for vote in votes if abs(vote.weight) >= _CONCLUSIVE] or votes
    accepted, rejected = (sum(max(sign * vote.weight, 0) for vote in votes) for sign in (1, -1))
    if max(accepted, rejected) < _CLEAR_MAJORITY * min(accepted, rejected) or not votes:
        last = {vote.weight > 0: vote.words for vote in votes}
        return Holding.of(None, sorted({*last.values()}) or _nearest(text, sections, point))
    deciding = [vote.words for vote in votes if (vote.weight > 0) == (accepted > rejected)]
    shown = {words.end: words for words in (deciding[-1], deciding[0])}
    return Holding.of((accepted > rejected) != asked.is_negative, sorted(shown.values()))


def _votes(text: str, section: Span, point: Point) -> Iterator[_Vote]:
    unquoted = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), section.of(text))
    text, is_reported = text[: section.start] + unquoted, False
    statements = [Span(*found.span()) for found in _STATEMENT.finditer(text, *section)]
    for number, statement in enumerate(statements):
        # A party's grounds may be listed in several statements.
        is_reported &= text[statement.start - 1] in "；："
        own_start, is_rule = statement.start, False
        for clause in _CLAUSE.finditer(text, *statement):
            words = clause[0].rstrip("。；”")
            if is_reported and _COURT_TAKES_OVER.search(words):
                is_reported, own_start = False, clause.start()
            use = point.in_clause(words)
            is_reported |= bool(_SOMEONE_SAYS.search(words, 0, use.start if use else len(words)))
            is_rule = bool(_SUPPOSES.search(words)) or (is_rule and not _APPLIES.search(words))
            is_rule |= bool(_DEFINES.match(text, clause.end()))
            about = text[max(clause.start() - 25, statement.start) : clause.end()]
            is_meant = len(point.predicate) > 3 or share(point.subject, about) >= _LEAST_SUBJECT
            if use and is_meant and not ASKS.search(words) and _is_said(words, use):
                place, sign = clause.start() + use.start, 1 if use.is_affirmed else -1
                if is_reported or _IS_A_PLEA.search(words, use.end) or point.is_of_a_ruling:
                    yield from _ruling(text, place, sign, statements[number:])
                elif not is_rule and (weight := _asserted(words, use)):
                    yield _Vote(weight, _shown(text, Span(own_start, statement.end), place))
            if _RULING.search(words):  # what follows a ruling is the court's again
                is_reported = False


def _is_said(clause: str, use: Use) -> bool:
    """And is not only part of another thing's name."""
    is_found = _FINDS.search(clause, max(use.start - _LINK_REACH, 0), use.start)
    return not _NAMES.match(clause, use.end) and bool(is_found or _ENDS.match(clause, use.end))


def _asserted(clause: str, use: Use) -> float:
    """A conclusion weighs most. Words that are only used in passing assert nothing."""
    sign = 1 if use.is_affirmed != bool(_FAILS.match(clause, use.end)) else -1
    if _OPENS.match(clause):
        return 2 * sign * _CONCLUSIVE
    if _CONCLUDES.search(clause, max(use.start - _LINK_REACH, 0), use.start + 1):
        return sign * _CONCLUSIVE
    return sign * _PASSING if use.end >= len(clause) - 2 or sign < 0 else 0


def _ruling(text: str, place: int, sign: int, statements: Sequence[Span]) -> Iterator[_Vote]:
    """On what somebody says at a place in the first statement."""
    for number, statement in enumerate(statements[:_LONGEST_ANSWER]):
        start = max(statement.start, place + 2)
        is_plea = _ONLY_PLEADS.match(text, *statement)
        rulings = [] if is_plea else [*_RULING.finditer(text, start, statement.end)]
        if number and not rulings and re.match("\\S{0,6}(?:关于|对于)", statement.of(text)):
            return
        if (
            number
            and rulings
            and not _IS_A_PLEA.search(text, *statement)
            and "本院" not in statement.of(text)
        ):
            continue
        if rulings:
            # A party may itself call something wrong, so the words that close the ruling count.
            following = _GOES_ON.search(text, rulings[0].end(), statement.end)
            ruling = [r for r in rulings if not following or r.start() < following.start()][-1]
            ruling = (
                rulings[0] if re.search("正确|无不", rulings[0][0]) else ruling
            )  # of the court below
            if "部分" not in text[ruling.start() - 6 : ruling.end()]:
                weight = sign * (_FAR_RULING if number else _CONCLUSIVE)
                answer = re.compile("经审?[查理]|本院认为").search(text, start, ruling.start())
                own = Span(answer.start() if answer else statement.start, statement.end)
                yield _Vote(
                    weight if ruling["accepted"] else -weight, _shown(text, own, ruling.start())
                )
            return


def _shown(text: str, words: Span, place: int) -> Span:
    """Of a very long sentence, the clauses that lead up to a place, and all that follow it."""
    if words.end - words.start <= _LONGEST_SHOWN:
        return words
    cut = text.find("，", max(words.start, min(words.end - _LONGEST_SHOWN, place - 60)), place)
    return Span(cut + 1, words.end) if cut > 0 else words


def _nearest(text: str, sections: Sequence[Span], point: str) -> list[Span]:
    """Where nothing decides it in its own words, the court's statement that is closest to it."""
    wanted = pairs(re.sub(f"{ASKS.pattern}|[^一-鿿]", "，", point))
    own = [
        Span(*found.span())
        for section in sections
        for found in _STATEMENT.finditer(text, *section)
        if not (ASKS.search(found[0]) or "规定" in found[0] or _ONLY_PLEADS.match(found[0]))
        and (_RULING.search(found[0]) or not _SOMEONE_SAYS.search(found[0]))
    ]
    best = max(own[::-1], key=lambda span: share(wanted, span.of(text)), default=None)
    return [best] if wanted and best and share(wanted, best.of(text)) >= _NEAR_ENOUGH else []
