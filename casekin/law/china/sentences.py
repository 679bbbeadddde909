"""Read who is convicted of what, and how each is sentenced, from the words of a verdict.

Courts write 甲犯盗窃罪，判处…, 以盗窃罪判处甲… and 对甲以盗窃罪判处…, so names, charges and
penalties are taken in any order, and joined when a penalty comes.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from casekin.core.records import Conviction, Sentence, Span
from casekin.law.china.charges import named_charges, nearest_charge
from casekin.law.china.penalties import (
    FINE,
    LENGTH,
    PENALTY,
    read_months,
    read_penalty,
    read_sum,
    severity,
)
from casekin.law.china.rulings import REVOCATION

_TOKEN = re.compile(
    rf"""(?P<aside>（(?:刑期|缓刑|罚金|已|限|其中|上述|以上|所处|判决|拘役|管制|有期|自|从|即)[^（）]{{0,300}}）
      | 总(?:和|合?刑期)[^，。；决]{{0,24}} | (?:缓刑)?考验期
        (?!限?为?{LENGTH})[^，。；]{{0,60}} | 折抵[^，。；]{{0,12}}
      | 剥夺政治权利[^，。；并犯缓]{{0,12}} | (?:已[经缴交]
        |罚金[限于自在已应])[^，。；犯）]{{0,40}})
    | (?P<revocation>{REVOCATION.pattern})
    | (?P<prior>(?:(?<=[，。；）\n])[并再现]?[与同和加]|连同|加上|合并(?=[原前其])|前罪|原犯
      |原判(?=[犯刑有处因])|[原曾]因?犯|之?前犯|原已?生效判决|余刑)
        (?![^，。；]{{0,3}}(?:被告人|上诉人)[^，。；原前]{{1,8}}(?:连带|共同)))
    | (?P<total>(?:决定|合并|并罚后?[，、]?|实际|应当?
      |共)(?:对[^，。；]{{1,12}}?)?(?:合并)?(?:执行|判处)|决定(?=有期|无期|死刑|拘役)
        | (?<=[，；])执行|并罚)
    | (?P<penalty>{PENALTY}|(?:(?<=执行)|(?<=判处)|(?<=[年月]、))有?{LENGTH}
        | (?<=判处)(?:有期徒刑|拘役)(?!.{{0,4}}徒刑) | (?:有期徒刑|拘役)(?=[Xx×*某]))
    | (?P<probation>缓[刑期](?:执行|(?:考验)?期限?)?为?(?:{LENGTH})?|宣告缓(?![刑期]))
    | (?P<fine>{FINE})
    | (?P<acquittal>无罪|不[负承]担?刑事责任|不构成犯罪)
    | (?P<stranger>(?<=被告人)(?=[^，。；：罪与]{{1,12}}犯(?!罪)) | (?<=判处被告人))
    | (?P<stop>[。\n])""",
    re.VERBOSE,
)
_JOINED = re.compile("[、和及与](?:原审)?(?:被告人|上诉人|被告单位)?(?:（[^（）]{1,20}）)?")
_NOT_GUILTY = re.compile("不构成$")
_NOT_PROVED = re.compile("(?:(?!判处)[^。；]){0,30}?不能?成立")
_GARBLED = re.compile("(?:犯罪?)?([一-鿿、（）]{2,40}?)，?(?:[从减][轻重])?[判单]处$")
_FAILED = re.compile("([一-鿿、]{2,30}罪)不能?成立")
_RUNS_ON = 3  # a probation or a fine may follow a stray full stop, but not another sentence
_A_FINE_ALONE = re.compile("(?:判处|单处|改判)[^，。；并]{0,30}$")


@dataclass
class Disposition:
    """What one stretch of a verdict does with one defendant."""

    name: str
    span: Span
    convictions: list[Conviction] = field(default_factory=list)
    joined: list[Conviction] = field(default_factory=list)  # those with which they are combined
    acquitted_of: list[str] = field(default_factory=list)
    is_acquitted: bool = False
    total: Conviction | None = None  # it has no charge
    probation_months: int | None = None

    @property
    def sentence(self) -> Sentence | None:
        """Where the verdict combines none, the heaviest."""
        if self.total and self.total.sentence:
            return self.total.sentence
        return max(filter(None, (c.sentence for c in self.convictions)), key=severity, default=None)

    @property
    def fine(self) -> float | None:
        return (
            (self.total and self.total.fine) or sum(c.fine or 0 for c in self.convictions) or None
        )


def dispositions(text: str, span: Span, names: Collection[str]) -> list[Disposition]:
    """In the text's order. One whose defendant is not named has an empty name."""
    reader = _Reader(text)
    for kind, value, place in _tokens(text, span, names):
        getattr(reader, kind)(value, place)
    return reader.found


def name_pattern(names: Collection[str]) -> re.Pattern[str]:
    """王某 is not found in 王某甲, whether or not that is a defendant."""
    return _name_pattern(frozenset(names))


@lru_cache(maxsize=8)
def _name_pattern(names: frozenset[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    # Not a class of Chinese characters, which is slow to compile for every judgment.
    ends = "(?!某)(?!甲)(?!乙)(?!丙)(?!丁)(?!戊)(?!×)(?!(?<=某)[0-9](?![0-9])(?!年)(?!月))"
    return re.compile(f"(?:{longest_first or '(?!)'}){ends}")


def _tokens(text: str, span: Span, names: Collection[str]) -> Iterator[tuple[str, str, Span]]:
    found = [(t.lastgroup or "", t[0], Span(*t.span())) for t in _TOKEN.finditer(text, *span)]
    found += [("charge", charge.value, charge.span) for charge in named_charges(text, span)]
    found += [("name", n[0], Span(*n.span())) for n in name_pattern(names).finditer(text, *span)]
    hidden = 0
    for kind, value, place in sorted(found, key=lambda token: (token[2].start, -token[2].end)):
        if place.start >= hidden:
            hidden = place.start if kind == "total" else place.end  # 决定对甲执行
            if kind not in ("aside", "revocation"):
                yield kind, value, place


class _Reader:
    """Each kind of token has a method."""

    def __init__(self, text: str) -> None:
        self.found: list[Disposition] = []
        self._text = text
        self._names = [""]
        self._named = Span(-1, -1)  # where they were named
        self._open: list[Disposition] = []  # theirs, once something is decided of them
        self._charges: list[str] = []  # which await a penalty
        self._last_charges: list[str] = []
        self._start: int | None = None
        self._is_prior = self._is_total = False
        self._last: list[
            tuple[Disposition, int | None]
        ] = []  # to which a probation or fine is added

    def name(self, name: str, span: Span) -> None:
        if self._is_prior and name in self._names:
            return
        if _JOINED.fullmatch(self._text, self._named.end, span.start) and not self._open:
            self._names.append(name)
        elif [name] != self._names:
            self._names, self._open, self._last = [name], [], []
            self._is_prior = False
            self._is_total &= "对" in self._text[span.start - 16 : span.start]
        self._named = span
        self._start = span.start if self._start is None else self._start

    def stranger(self, _: str, span: Span) -> None:
        """One whose name is not known must not be taken for the defendant before him."""
        if not self._is_prior:
            self._names, self._open, self._last, self._named = [""], [], [], span

    def charge(self, charge: str, span: Span) -> None:
        if _NOT_GUILTY.search(self._text, span.start - 3, span.start) or _NOT_PROVED.match(
            self._text, span.end
        ):
            for one in self._theirs(span):
                one.acquitted_of.append(charge)
            return
        if not self._is_prior and self._is_repeated(charge):
            self._open = []
        self._is_prior |= self._text.startswith("（前罪", span.end)
        self._is_total &= self._is_prior
        self._charges.append(charge)
        self._start = span.start if self._start is None else self._start

    def prior(self, _: str, span: Span) -> None:
        self._is_prior = bool(self._open)

    def total(self, words: str, span: Span) -> None:
        for one in self._open if self._is_prior else ():
            one.joined += map(Conviction, self._charges)
        self._is_prior, self._is_total = False, True
        if self._open:
            self._charges = []

    def penalty(self, words: str, span: Span) -> None:
        if not (self._charges or self._is_total or self._is_prior):
            since = max([self._named.end, span.start - 60, *(one.span.end for one in self._open)])
            if garbled := _GARBLED.search(self._text, since, span.start):
                self._charges += filter(None, [nearest_charge(garbled[1])])
        sentence = read_penalty(words)
        is_range = self._text.startswith(("至", "到", "不等"), span.end)  # a digest's, for several
        if is_range:
            sentence = sentence._replace(months=None)
        if self._text[span.start - 1] in "、和" and len(self._open) > 1:
            self._respective(sentence)
        else:
            self._pass(sentence, span)
        if is_range:  # a fine or a probation that follows is only some of theirs
            self._last = []

    def probation(self, words: str, span: Span) -> None:
        for one, place in self._last:
            given = one.total if place is None else one.convictions[place]
            if given and given.sentence and given.sentence.kind not in ("fine", "exempted"):
                self._set(
                    one, place, given._replace(sentence=given.sentence._replace(is_suspended=True))
                )
                if given.sentence.kind != "death":
                    one.probation_months = read_months(words) or one.probation_months
                one.span = Span(one.span.start, span.end)

    def fine(self, words: str, span: Span) -> None:
        if self._is_prior or not (value := read_sum(words)):
            return
        is_alone = _A_FINE_ALONE.search(self._text, max(span.start - 34, 0), span.start)
        is_only_fined = all(
            c.sentence == Sentence("fine") for o in self._open for c in o.convictions
        )
        if self._charges or (self._is_total and is_only_fined) or (is_alone and not self._open):
            self.penalty("罚金", span)
        for one, place in self._last:
            given = one.total if place is None else one.convictions[place]
            if given and given.fine is None:
                self._set(one, place, given._replace(fine=value))
                one.span = Span(one.span.start, span.end)

    def acquittal(self, _: str, span: Span) -> None:
        since = max(self._named.end, span.start - 60)
        if not self._charges and (failed := _FAILED.search(self._text, since, span.start)):
            self._charges += filter(None, [nearest_charge(failed[1])])
        for one in self._theirs(span):
            one.acquitted_of += self._charges
            one.is_acquitted = True
        self._charges = []

    def stop(self, _: str, span: Span) -> None:
        self._charges, self._start = [], None
        self._is_prior = self._is_total = False
        self._last = [last for last in self._last if span.start - last[0].span.end < _RUNS_ON]

    def _is_repeated(self, charge: str) -> bool:
        """Two defendants may have one masked name. Each is then named in an item of his own."""
        is_named_anew = bool(self._open) and self._named.start > self._open[0].span.end
        return is_named_anew and any(c.charge == charge for c in self._open[0].convictions)

    def _theirs(self, span: Span) -> list[Disposition]:
        if not self._open:
            start = span.start if self._start is None else self._start
            self._open = [Disposition(name, Span(start, span.end)) for name in self._names]
            self.found += self._open
        for one in self._open:
            one.span = Span(one.span.start, span.end)
        return self._open

    def _pass(self, sentence: Sentence, span: Span) -> None:
        charges, self._charges = self._charges, []
        if self._is_prior:
            self._last = []
            for one in self._open:
                one.joined += [Conviction(charge, sentence) for charge in charges]
        elif charges or not self._open:
            # 以盗窃罪判处甲三年，乙二年: the charge is not said again.
            self._last_charges = charges = charges or self._last_charges
            is_for_all = len(charges) != 1 or self._is_total
            self._last = []
            for one in self._theirs(span):
                one.convictions += [
                    Conviction(c, None if is_for_all else sentence) for c in charges
                ]
                one.total = Conviction("", sentence) if is_for_all else None
                self._last.append((one, None if is_for_all else len(one.convictions) - 1))
        elif self._is_total:
            for one in self._theirs(span):
                one.total = Conviction("", sentence)
                one.probation_months = None
            self._last = [(one, None) for one in self._open]
        self._is_total = False

    def _respective(self, sentence: Sentence) -> None:
        """甲、乙…分别判处三年、二年: the next penalty is of those who are named later."""
        self._last = self._last[1:]
        for one, place in self._last:
            given = one.total if place is None else one.convictions[place]
            self._set(one, place, Conviction(given.charge if given else "", sentence))

    def _set(self, one: Disposition, place: int | None, conviction: Conviction) -> None:
        if place is None:
            one.total = conviction
        else:
            one.convictions[place] = conviction
