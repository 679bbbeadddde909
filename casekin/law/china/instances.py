"""Find the courts' decisions in an account of a case, such as a digest or a gazette report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from casekin.core.records import Span
from casekin.law.china.courts import court_level
from casekin.law.china.directory import courts_named
from casekin.law.china.layout import CASE_NUMBER
from casekin.law.china.numerals import DATE

_CLAUSE = re.compile(r"(?:[^，。；：\n（]|（[^（）\n]{0,60}）|（){1,200}")
_DATE = re.compile(DATE)
_PART_OF_A_DATE = re.compile("[0-9]月[0-9]{1,2}日")
_COURT_ENDS = re.compile(
    r"法院(?:赔偿委员会|[一-鿿]{2,8}分院)?|[中高]院(?:赔偿委员会)?|该院|最高法(?![院民刑行执知委])"
)
_BEFORE_A_NAME = re.compile(
    r".*(?:[^一-鿿]|[日月后向至于被由经报请对在将以的]|撤销|维持|指令|发回|指定|移送|不服|据此|综上|协同|联合)"
)
_UNNAMED = re.compile("(?:[一二再原终]审|受诉|相关|[省市区县])?(?:中级|高级)?(?:人民)?法院|该院")
_LIKE_A_NAME = re.compile("(?:人民|[市区县旗级]|海事|运输|军事|产权|互联网|金融)法院|..[中高]院")
_AS_AN_AUTHOR = re.compile("《|关于|、最高|[、和]公安部")
_OWNS = re.compile("的|作出的")
_ITS_NUMBER = re.compile(rf"(?:于(?:{DATE}))?({CASE_NUMBER})")
# A court that these words precede is not the one that acts.
_OBJECT = re.compile(
    "[向至被对在将与]|撤销|维持|变更|承认|不服|发回|指[令定]|移送|[报提诉]请|[请要]求|建议|认为|根据|依[据照]|核准"
)
_FORM = "(?:判决|裁定|调解书?|决定|通知|复函)"
_DECIDES = re.compile(
    rf"""(?:作出|做出|出具|下达|以)了?(?:[一-鿿]{{2,20}}法院)?第?(?P<number>{CASE_NUMBER})
        (?:、{CASE_NUMBER}){{0,5}}(?P<form>[一-鿿]{{0,12}}?{_FORM})?
    | (?:作出|做出|出具(?=.{{0,4}}调解))了?(?:（[0-9]{{4}}）[^，。]{{4,24}}?|[^，。的述上]{{0,8}}?)
        (?P<bare_form>(?:刑事|民事|行政|执行)?(?:附带民事)?{_FORM})(?!后|的|前)
    | (?<![该原本此审述效份的])(?P<verb>判决|裁定)
        (?=如下|$|驳回|维持|撤销|准[许予]|不?予?核准|发回|被告|确认|责令|对|假释|终结
           |[^，。已后的]{{2,30}}(?:犯|无罪|徒刑))
    | (?<=[一二再终]审)(?P<staged_verb>判决|裁定)(?=如下|$|驳回|维持|撤销)
    | 判处(?=[^，。]{{0,40}}(?:徒刑|死刑|拘役|管制|罚金)) | 改判 | 核准了?(?=[^，。]{{0,40}}死刑)
    | 驳回[^，。]{{0,12}}[上抗]诉 | 维持了?原判""",
    re.VERBOSE,
)
# These tell of a decision that is asked for, attacked or recalled.
_NOT_DECIDING = re.compile(
    "不服|请求|要求|建议|[报提]请|报送|应当?[予依]?|撤销|维持|变更|承认|认为|[曾因]|被(?![告害申执上])|检察"
)
_FOR_CONTEMPT = re.compile("制裁|罚款决定")  # a sanction beside the judgment
_RECALLED = re.compile("[^。：]{0,100}(?:不当|不符|错误|的问题)。|[^。：]{0,60}后，")
_PARAGRAPH_ENDS = re.compile("。\n")
_GOES_ON = re.compile(
    r"[一二三四五六七八九十0-9]{1,2}[、.]|被告|上诉人|原审|驳回|维持|撤销|本[判裁]|（刑期|.{0,6}(?:受理|诉讼)费"
)
_IS_FINAL = re.compile(
    r"""(?<=[。\n])(?:[一二再]审|该案|本案)?(?:宣判|判决|裁定)(?:宣告|作出|送达|生效)?[以之]?后
    | (?<=[。\n])（?(?:生效..审判人员|[一二再]审(?:法院)?(?:合议庭|独任审判)|案例报送)""",
    re.VERBOSE,
)
_STAGES = {"retrial": "再审|提审", "first instance": "一审", "second instance": "二审|终审"}
_LEADS_TO = {
    "retrial": "再审|提审|申诉|审判监督|最高人民(?:检察院|法院)[^。]{0,30}抗诉",
    "first instance": "提起[^，。]{0,12}(?:公诉|诉讼)",
    "second instance": "(?<![未不])(?<![未有]提[出起])(?<!没有)上诉",
}
_REACH = 300  # characters before a decision in which its stage is told


class Instance(NamedTuple):
    start: int
    found: dict[str, Span]  # its court, number, date and form, as far as they are told


@dataclass
class _Account:
    """What has been told so far, clause by clause."""

    text: str
    start: int  # of the words that will belong to the next decision
    named: Span | None = None  # the last court that was named, in any role
    speaker: Span | None = None  # the last that acted
    number: Span | None = None  # that the speaker's name came with
    date: Span | None = None
    deciders: set[str] = field(default_factory=set)
    has_subject: bool = False  # in this sentence, since its last decision
    has_decided: bool = False  # the speaker has

    def read(self, begin: int, end: int) -> Instance | None:
        text = self.text
        if text[begin - 1 : begin] in "。\n":
            self.start, self.date, self.has_subject = begin, None, False
        decision = _DECIDES.search(text, begin, end)
        lead = decision.start() if decision else end
        subject = self._read_courts(begin, lead, end)
        if day := _DATE.search(text, begin, lead):
            self.date = Span(*day.span())
            self.start = self.start if self.has_subject else begin
        elif _PART_OF_A_DATE.search(text, begin, lead):
            self.date = None
        if not decision or _NOT_DECIDING.search(text, subject.end if subject else begin, lead):
            return None
        if _FOR_CONTEMPT.search(text, begin, end) or not self._is_new(decision):
            return None
        start = begin if "认为" in text[max(self.start, begin - _REACH) : begin] else self.start
        forms = (name for name in ("form", "bare_form", "verb", "staged_verb") if decision[name])
        found = {
            "court": self.speaker,
            "date": self.date,
            "case_number": Span(*decision.span("number")) if decision["number"] else self.number,
            "form": next((Span(*decision.span(name)) for name in forms), None),
        }
        self.deciders.add(self.speaker.of(text)[-6:] if self.speaker else "")
        self.named, self.start, self.date, self.number = self.speaker, end + 1, None, None
        self.has_subject, self.has_decided = False, True
        return Instance(start, {name: span for name, span in found.items() if span})

    def _read_courts(self, begin: int, lead: int, end: int) -> Span | None:
        """The court that acts in this clause, if one does."""
        text, subject = self.text, None
        for court in _courts(text, begin, end):
            if _AS_AN_AUTHOR.match(text, court.end):
                continue
            is_unnamed = _UNNAMED.fullmatch(court.of(text))
            is_object = _OBJECT.search(text, begin, court.start) or _OWNS.match(text, court.end)
            if not subject and court.end <= lead and not is_object:
                subject, self.speaker = court, self._meant(court) if is_unnamed else court
                number = _ITS_NUMBER.match(text, court.end)
                self.number = Span(*number.span(1)) if number else None
                self.start = self.start if self.date and self.date.start >= self.start else begin
                self.has_subject, self.has_decided = True, False
            self.named = self.named if is_unnamed else court
        return subject

    def _meant(self, word: Span) -> Span | None:
        """该院 is the last court named. So may 二审法院 be, unless that one has already decided."""
        if not self.named or word.of(self.text) == "该院":
            return self.named
        name = self.named.of(self.text)
        level = re.sub("^(?:.审|受诉|相关)|(?:人民)?法院$", "", word.of(self.text))
        return self.named if name[-6:] not in self.deciders and level in name else None

    def _is_new(self, decision: re.Match[str]) -> bool:
        """Not an item of the decision before it, nor an earlier one that the account recalls."""
        if decision["number"]:
            return True
        if not self.date and _RECALLED.match(self.text, decision.end()):
            return False
        is_minor = (decision["bare_form"] or "").endswith(("决定", "通知", "复函"))
        is_dated = self.date is not None and self.text[self.date.start - 1] == "于"
        goes_on = self.speaker is not None and not is_minor and (is_dated or not self.has_decided)
        return self.has_subject or goes_on


def find_instances(text: str, span: Span) -> Iterator[Instance]:
    """In the order of the account."""
    account = _Account(text, span.start)
    return filter(None, (account.read(*clause.span()) for clause in _CLAUSE.finditer(text, *span)))


def decision_end(text: str, span: Span, *, is_headed: bool) -> int:
    """Before the account says that nobody appealed. Under no heading, also with its paragraph."""
    after = _IS_FINAL.search(text, span.start + 1, span.end)
    end = after.start() if after else span.end
    for mark in () if is_headed else _PARAGRAPH_ENDS.finditer(text, span.start, end):
        if not _GOES_ON.match(text, mark.end()):
            return mark.end()
    return end


def stage(text: str, instance: Instance, floor: int) -> str | None:
    """A decision's procedure: as it is named, or else by the last step that led to it."""
    court = instance.found.get("court", Span(0, 0)).of(text)
    told = text[instance.start : instance.start + _REACH].partition("。")[0]
    own = re.split("：|撤销|维持|认为|对一审", told)[0]
    if "最高" in court and re.search("核准|复核", own):
        return "death-penalty review"
    lead = text[max(floor, instance.start - _REACH) : instance.start] + own
    cues = [(m.end(), name) for name, cue in _LEADS_TO.items() for m in re.finditer(cue, lead)]
    named = [name for name, cue in _STAGES.items() if re.search(cue, own)]
    last = max(cues)[1] if cues else None
    if "retrial" in (last, *named):
        return "retrial"
    if court and court_level(court) == "basic":
        return "first instance"
    is_appeal = re.search("驳回[^，。]{0,12}[上抗]诉|(?:维持|撤销)(?:原判|一审)|改判", told)
    return named[0] if named else "second instance" if is_appeal else last


def _courts(text: str, start: int, end: int) -> Iterator[Span]:
    """Prose does not mark where a name starts. The directory knows, or else a word before it."""
    for ending in _COURT_ENDS.finditer(text, start, end):
        floor = max(start, ending.start() - 30)
        known = (
            at for at in range(floor, ending.start() + 1) if courts_named(text[at : ending.end()])
        )
        before = _BEFORE_A_NAME.match(text, floor, ending.start())
        guess = before.end() if before else floor
        first = next(known, None)
        if first is None or (first > guess and text[first - 1] in "省市州区"):
            is_name = _LIKE_A_NAME.search(text, guess, ending.end())
            first = guess if is_name or _UNNAMED.fullmatch(text, guess, ending.end()) else None
        yield Span(ending.start() if first is None else first, ending.end())
        start = ending.end()
