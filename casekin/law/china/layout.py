"""Find a judgment's heading and signatures, and divide it into its sections."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from casekin.core.records import Span
from casekin.law.china.numerals import DATE

FORM = r"(?:判决|裁定|调解|决定|通知)书"
CASE_NUMBER = (
    r"[（〔\[［【﹝](?:19|20)[0-9]{2}[）〕\]］】﹞]\n?[一-鿿0-9A-Za-z（）×*]{2,24}?"
    r"[0-9×*Xx][-0-9、—×*Xx]{0,20}号(?:之[一二三四五六七八九十]{1,2})?"
)
COURT = r"[一-鿿]{2,30}?法院(?:赔偿委员会|[一-鿿]{2,8}分院)?"
PARTY_ROLE = r"""(?:(?:原审|一审|二审|再审|复议|赔偿|刑事)?(?:附带民事(?:公益)?(?:诉讼)?)?
    (?:被告单位|被告人?|原告人?|被?上诉(?:人|单位)|被?申请(?:执行|再审|复议)?人|被执行人|被?申诉人
      |第三人|自诉人|起诉人|请求人|义务机关|罪犯)(?:（[^（）]{1,40}）)?)"""
_JUDGE = r"(?:审判长|(?:代理?|助理)?审判员|(?:人民)?陪审员|执行[长员]|院长)"
SIGNER = rf"(?:{_JUDGE}|(?:代理?|见习)?书记员|法官助理)"
_MASKED_DATE = r"二.{2,3}年.{1,3}月.{0,3}日"

HEADING = re.compile(
    rf"""(?:(?<![一-鿿，。；])|(?<=书))(?:中华人民共和国\n?)?(?P<court>{COURT})[\n、]?
    (?P<form>[一-鿿]{{0,14}}?{FORM})(?:（[^（）0-9]{{1,8}}）)?(?![，。；的])[\n、]?
    (?:案号：?)?(?P<number>{CASE_NUMBER})?""",
    re.VERBOSE,
)
_SIGNATURE = re.compile(
    rf"[\n。）]{_JUDGE}[^。，]{{0,150}}?(?P<date>{DATE}|{_MASKED_DATE})(?![，至起])"
    rf"|[\n。](?P<bare_date>{DATE}|{_MASKED_DATE})"
    rf"(?=[\n、]?(?:{SIGNER}|本件与原本|$)|(?<![0-9]日)(?<![0-9])\n(?:附|注|抄送|.\n))"
)
# Signatures whose date is missing or misprinted. A copy may break a line after any character.
SIGNERS = re.compile(
    rf"(?<=[\n。])(?:{SIGNER}|审\n判[长员])(?:[^。，\n]{{0,8}}(?:\n|。?$)|.{{2,4}}{SIGNER})",
    re.MULTILINE,
)
_ANNEX = re.compile(
    r"(?<=\n)(?:（?[本此]页无正文|[【［（]?附[^。\n]{0,20}(?:法律|法条|条文)[^。\n]{0,12}\n)"
)
# How far down a text its heading may stand, below a title and a site's details.
_HEADING_REACH = 3000
_REMEMBERED = 4  # each step of reading one text asks for its heading and signatures
PARTY = re.compile(
    rf"(?:^|(?<=。)){PARTY_ROLE}：?(?P<name>[^，。；：、（\n]{{2,40}})(?=[，。；：（\n])",
    re.VERBOSE | re.MULTILINE,
)
TITLE_LINE = re.compile(rf"^(?:标题：)?(.{{2,150}}(?:{FORM}|案)(?:（.{{1,8}}）)?)$", re.MULTILINE)
_COURT_LINE = re.compile(rf"^(?:审理法院：|法院：|中华人民共和国)?({COURT})$", re.MULTILINE)
_FORM_LINE = re.compile(rf"^[一-鿿]{{0,14}}{FORM}$", re.MULTILINE)
_NUMBER_LINE = re.compile(rf"^.{{0,6}}?({CASE_NUMBER})", re.MULTILINE)
# Alone on its line a number may lack its brackets, or have a letter for a digit of its year.
_NUMBER_ALONE = re.compile(
    r"^(?:案号：)?(\W?[12][09Oo][0-9Ool]{2}\W?[一-鿿][^\n，。年]{1,24}[0-9]号(?:之.)?)$",
    re.MULTILINE,
)
_NAMES_THE_TEXT = re.compile(
    rf"[^。\n]{{0,200}}?(?:(?:{FORM}|案)(?:（.{{1,8}}）)?\n|{FORM}{COURT}|\n{COURT}\n)"
)
_VERDICT_CUE = re.compile("如下(?:(?<=[决定]如下)|协议)")  # a fixed start is quicker to find

_HEARING_CLOSED = re.compile(r"(?:审理|审查|复核|审核)(?:终结|完毕|结束)。?\n?")
_FACTS_OPEN = re.compile(
    r"指控(?:[：，]|称)|诉称|诉讼请求：|(?:审理|审查)?查明|原判决?认定|[原一]审(?:判决|法院)?认定|复核确认|申请再审称"
)
_CASE_NAMED = re.compile("一案|纠纷")
_REASONING_OPEN = re.compile(
    r"(?:本院|合议庭)(?:赔偿委员会)?经?(?:再审|二审|重审|审查|审理|复核|评议){0,2}后?认为|经审查[，]?认为"
)
_VERDICT_OPEN = re.compile(
    r"(?:判决|裁定|决定|协议)(?:如下[：；。，]?|：(?=\n))\n?|[条款项][之的]规定：\n"
)
# Less usual words, which count only after the court's reasons.
_VERDICT_FOLLOWS = re.compile(
    r"""(?:判处|(?<=规定，).{2,4})如下[：；。，]?\n? | (?:判决|裁定)(?:以下)?：\n?
    | (?:规定[，；：。]?\n?|[条款项]，)
      (?=一、|被告人[^，。]{2,8}犯|驳回|[^，。]{0,12}决定[将对驳])""",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"(?<=[\n条款项])(?=(?:一、)?被告人[^，。]{2,8}犯[^，。]{2,30}罪，判处)")
_GROUNDS = re.compile("依照|依据|根据")


class Parts(NamedTuple):
    sections: dict[str, Span]
    found: dict[str, Span]  # of fields such as the court and the date
    procedure: str | None = None  # as a digest tells it


def spans(match: re.Match[str], **groups: str) -> dict[str, Span]:
    return {name: Span(*match.span(group)) for name, group in groups.items() if match[group]}


@lru_cache(_REMEMBERED)
def find_heading(text: str) -> re.Match[str] | None:
    """The last one above the parties: a page may name other judgments above its own."""
    party = _first_party(text)
    headings = HEADING.finditer(text, 0, party.start() if party else _HEADING_REACH)
    return max(headings, key=lambda h: (bool(h["number"]), h.start() if party else 0), default=None)


def _first_party(text: str) -> re.Match[str] | None:
    """A title may open like a party's line: 被告人王某盗窃一审刑事判决书."""
    parties = PARTY.finditer(text, 0, _HEADING_REACH)
    return next((p for p in parties if not _NAMES_THE_TEXT.match(text, p.start())), None)


@lru_cache(_REMEMBERED)
def find_signature(text: str, start: int = 0) -> re.Match[str] | None:
    """The judges' names and the date, which follow the verdict."""
    verdict = _VERDICT_CUE.search(text, start)
    signature = _SIGNATURE.search(text, verdict.start()) if verdict else None
    # Below one set of signatures, a line with just a date is a row of some table.
    return signature or (None if start else _SIGNATURE.search(text))


def judgment_parts(text: str) -> Parts:
    heading = find_heading(text)
    found = spans(heading, court="court", form="form", case_number="number") if heading else {}
    # Where the heading is broken up or out of order, take its lines wherever they stand.
    party = _first_party(text)
    reach = party.start() if party else 200
    if line := _COURT_LINE.search(text, 0, reach):
        found.setdefault("court", Span(*line.span(1)))
    if lines := list(_FORM_LINE.finditer(text, 0, reach)):
        found.setdefault("form", Span(*lines[-1].span()))
    number = _NUMBER_LINE.search(text, 0, reach) if found else None
    if number := number or _NUMBER_ALONE.search(text, 0, reach):
        found.setdefault("case_number", Span(*number.span(1)))
    heading_end = max((span.end for span in found.values()), default=0)
    if found and (titles := list(TITLE_LINE.finditer(text, 0, min(found.values()).start))):
        found["title"] = Span(*titles[-1].span(1))

    closing = len(text)
    if (signature := find_signature(text)) and signature.start() > heading_end:
        closing = signature.start() + 1
        found["date"] = Span(*signature.span("date" if signature["date"] else "bare_date"))
    elif (cue := _VERDICT_CUE.search(text, heading_end)) and (
        signers := SIGNERS.search(text, cue.end())
    ):
        closing = signers.start()
    return Parts(_sections(text, heading_end, closing), found)


def _sections(text: str, heading_end: int, closing: int) -> dict[str, Span]:
    """The sections of a judgment. A text that has none of their cues is all facts."""
    opening = _verdict_opening(text, heading_end, closing)
    verdict = opening.end() if opening else closing
    ends = (cue.search(text, verdict, closing) for cue in (SIGNERS, _ANNEX))
    closing = min((end.start() for end in ends if end), default=closing)
    reasoning = _reasoning_start(text, heading_end, verdict, has_verdict=bool(opening))
    starts = {
        "heading": 0,
        "parties": heading_end,
        "facts": _facts_start(text, heading_end, reasoning),
        "reasoning": reasoning,
        "verdict": verdict,
        "closing": closing,
    }
    ranges = (Span(*pair) for pair in pairwise([*starts.values(), len(text)]))
    return {name: span for name, span in zip(starts, ranges, strict=True) if span.of(text).strip()}


def _sentence_start(text: str, floor: int, position: int) -> int:
    return max(text.rfind("。", floor, position) + 1, text.rfind("\n", floor, position) + 1, floor)


def _verdict_opening(text: str, start: int, end: int) -> re.Match[str] | None:
    """The facts may quote an agreement or an earlier verdict that opens with the same words."""
    reasons = max(text.rfind("\n本院认为", start, end), start)
    opening = (
        max(_VERDICT_OPEN.finditer(text, reasons, end), key=_rank, default=None)
        or max(_VERDICT_FOLLOWS.finditer(text, reasons, end), key=_rank, default=None)
        or (_SENTENCE.search(text, reasons, end) if reasons > start else None)
    )
    return opening or max(_VERDICT_OPEN.finditer(text, start, end), key=_rank, default=None)


def _rank(opening: re.Match[str]) -> tuple[bool, int]:
    # An appeal quotes the verdict below before it gives its own.
    return "如下" in opening[0], opening.start()


def _reasoning_start(text: str, start: int, end: int, *, has_verdict: bool) -> int:
    cues = [cue.start() for cue in _REASONING_OPEN.finditer(text, start, end)]
    leading = [cue for cue in cues if cue == start or text[cue - 1] == "\n"]
    if cues:
        return _sentence_start(text, start, (leading or cues)[0])
    if has_verdict:
        last = _sentence_start(text, start, end - 1)
        return last if _GROUNDS.search(text, last, end) else end
    return end


def _facts_start(text: str, start: int, end: int) -> int:
    closed = _HEARING_CLOSED.search(text, start, end)
    opened = _FACTS_OPEN.search(text, start, end)
    # The paragraph on procedure may itself report the charge (指控), shortly before it closes.
    if closed and (not opened or closed.start() < opened.start() + 600):
        return closed.end()
    if not start:
        return start
    if opened := opened or _CASE_NAMED.search(text, start, end):
        return _sentence_start(text, start, opened.start())
    return start
