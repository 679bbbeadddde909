"""Find the courts' decisions in an account of a case, such as a digest or a gazette report."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casekin.core.records import Span
from casekin.law.china.directory import courts_named
from casekin.law.china.layout import CASE_NUMBER
from casekin.law.china.numerals import DATE

_CLAUSE = re.compile(r"(?:[^，。；：\n（]|（[^（）\n]{0,60}）|（)+")
_DATE = re.compile(DATE)
_PART_OF_A_DATE = re.compile("[0-9]月[0-9]{1,2}日")
_COURT_ENDS = re.compile(
    r"法院(?:赔偿委员会|[一-鿿]{2,8}分院)?|[中高]院(?:赔偿委员会)?|该院|最高法(?![院民刑行执知委])"
)
_BEFORE_A_NAME = re.compile(
    r".*(?:[^一-鿿]|[日月后向至于被由经报请对在将以的]|撤销|维持|指令|发回|指定|移送|不服|据此|综上)"
)
_UNNAMED = re.compile("(?:[一二再原终]审|受诉)?(?:人民)?法院|该院")
# A court that these words precede is not the one that acts.
_OBJECT = re.compile(
    "[向至被对在将与]|撤销|维持|变更|承认|不服|发回|指[令定]|移送|[报提]请|建议|认为|根据|依[据照]|核准"
)
_FORM = "(?:判决|裁定|调解书?|决定|通知|复函)"
_DECIDES = re.compile(
    rf"""(?:作出|做出|出具|下达|以)了?(?:[一-鿿]{{2,20}}法院)?第?(?P<number>{CASE_NUMBER})
        (?:、{CASE_NUMBER}){{0,5}}(?P<form>[一-鿿]{{0,12}}?{_FORM})?
    | (?:作出|做出|出具)了?(?:（[0-9]{{4}}）[^，。]{{4,24}}?|[^，。的]{{0,8}}?)
        (?P<bare_form>(?:刑事|民事|行政|执行)?(?:附带民事)?{_FORM})(?!后|的|前)
    | (?<![该原本此审述事政效份])(?<!生效的)(?P<verb>判决|裁定)
        (?=如下|$|驳回|维持|撤销|准[许予]|不?予?核准|发回|被告|确认|责令|[^，。已后的]{{2,30}}(?:犯|无罪))
    | (?<=[一二再终]审)(?P<staged_verb>判决|裁定)(?=如下|$|驳回|维持|撤销)
    | 判处(?=[^，。]{{0,40}}(?:徒刑|死刑|拘役|管制|罚金)) | 改判 | 核准了?(?=[^，。]{{0,40}}死刑)
    | 驳回[^，。]{{0,12}}[上抗]诉 | 维持了?原判""",
    re.VERBOSE,
)
# These tell of a decision that is asked for, attacked or recalled.
_NOT_DECIDING = re.compile(
    "不服|请求|要求|建议|[报提]请|报送|应当?[予依]?|撤销|维持|变更|承认|认为|[曾因]|被(?![告害申执上])|检察"
)
_IS_FINAL = re.compile(
    r"""(?<=[。\n])(?:[一二再]审|该案|本案)?(?:宣判|判决|裁定)(?:宣告|作出|送达|生效)?[以之]?后
    | (?<=[。\n])（?(?:生效..审判人员|[一二再]审(?:法院)?(?:合议庭|独任审判)|案例报送)""",
    re.VERBOSE,
)
_STAGES = {
    "retrial": "再审|提审|申诉",
    "first instance": "一审|提起公诉|[提起诉]{2}讼",
    "second instance": "二审|终审|上诉|抗诉",
}
_REACH = 300  # characters before a decision in which its stage is told


class Instance(NamedTuple):
    start: int
    found: dict[str, Span]  # its court, number, date and form, as far as they are told


def find_instances(text: str, span: Span) -> Iterator[Instance]:
    """In the order of the account. A decision runs on until a court or a date opens another."""
    named: Span | None = None  # the last court that was named, in any role
    speaker: Span | None = None  # the last that acted
    deciders: set[str] = set()
    date: Span | None = None
    start = span.start
    is_open = is_new = False
    for clause in _CLAUSE.finditer(text, *span):
        begin, end = clause.span()
        opens_sentence = begin == span.start or text[begin - 1] in "。\n"
        if opens_sentence:
            start, date, is_new = begin, None, False
        decision = _DECIDES.search(text, begin, end)
        lead = decision.start() if decision else end
        subject = None
        for court in _courts(text, begin, end):
            is_subject = court.end <= lead and not _OBJECT.search(text, begin, court.start)
            is_unnamed = _UNNAMED.fullmatch(court.of(text))
            if is_subject and not subject and not re.match("[的（]|作出的", text[court.end : end]):
                subject = court
                # 二审法院 is the court appealed to, but never the one that has already decided.
                is_other = named and named.of(text)[-6:] in deciders and court.of(text) != "该院"
                speaker = court if not is_unnamed else None if is_other else named
                is_new = True
                start = start if date and date.start >= start else begin
            named = named if is_unnamed else court
        if day := _DATE.search(text, begin, lead):
            date = Span(*day.span())
            start = start if subject or (is_new and "认为" not in text[start:begin]) else begin
        elif _PART_OF_A_DATE.search(text, begin, lead):
            date = None
        if not decision or _NOT_DECIDING.search(text, subject.end if subject else begin, lead):
            continue
        is_dated = date is not None and date.start >= start and text[date.start - 1] == "于"
        is_formal = decision["number"] or decision["bare_form"] in ("判决", "裁定")
        is_formal = is_formal or re.search("[事政]判决|[事政]裁定", decision["bare_form"] or "")
        is_minor = (decision["bare_form"] or "").endswith(("决定", "通知", "复函"))
        if not is_new and (is_minor or not (is_formal or is_dated or not is_open)):
            continue
        if not is_new and not speaker and not is_formal:
            continue
        start = begin if "认为" in text[start:begin] else start
        yield Instance(start, _fields(decision, speaker, date))
        deciders.add(speaker.of(text)[-6:] if speaker else "")
        named, start, date, is_open, is_new = speaker, end + 1, None, True, False


def decision_end(text: str, span: Span) -> int:
    """Before the account goes on to say that nobody appealed, or who sat."""
    after = _IS_FINAL.search(text, span.start + 1, span.end)
    return after.start() if after else span.end


def stage(text: str, start: int, floor: int) -> str | None:
    """The procedure of the decision that starts here, by the last word for one."""
    own = re.split("[：。]", text[start : start + _REACH])[0]
    if "最高" in own and re.search("核准|复核", own):
        return "death-penalty review"
    lead = text[max(floor, start - _REACH) : start] + re.split("撤销|维持", own)[0]
    lead = re.sub("(?:不服|对)[一二]审|[一二]审(?:宣判|判决)后?(?=[，后])", "", lead)
    cues = [(m.start(), name) for name, cue in _STAGES.items() for m in re.finditer(cue, lead)]
    return max(cues)[1] if cues else None


def _fields(decision: re.Match[str], court: Span | None, date: Span | None) -> dict[str, Span]:
    forms = (name for name in ("form", "bare_form", "verb", "staged_verb") if decision[name])
    found = {
        "court": court,
        "date": date,
        "case_number": Span(*decision.span("number")) if decision["number"] else None,
        "form": next((Span(*decision.span(name)) for name in forms), None),
    }
    return {name: span for name, span in found.items() if span}


def _courts(text: str, start: int, end: int) -> Iterator[Span]:
    """Prose does not mark where a name starts. The directory knows, or else a word before it."""
    for ending in _COURT_ENDS.finditer(text, start, end):
        floor = max(start, ending.start() - 30)
        known = (
            at for at in range(floor, ending.start() + 1) if courts_named(text[at : ending.end()])
        )
        before = _BEFORE_A_NAME.match(text, floor, ending.start())
        guess = before.end() if before else floor
        first = next(known, guess)
        is_in_a_place = first > guess and text[first - 1] in "省市州区"
        begin = ending.start() if ending[0] == "该院" else guess if is_in_a_place else first
        yield Span(begin, ending.end())
        start = ending.end()
