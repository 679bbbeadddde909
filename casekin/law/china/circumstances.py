"""Find what the court found of each defendant: role, circumstances and amounts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from casekin.core.records import AMOUNTS, ROLES, Amount, Circumstance, Defendant, Span
from casekin.law.china.amounts import HARMS, deciding_amounts, find_amounts
from casekin.law.china.elements import is_denied
from casekin.law.china.narrative import facts_found
from casekin.law.china.numerals import NUMBER, read_number
from casekin.law.china.pleas import own_words
from casekin.law.china.sentences import name_pattern

_CUES = {
    "coerced": "胁从犯",
    "accessory": "(?<![主、分])从犯(?!罪)",
    "principal": "(?<!区分)主犯(?!罪|[、和与]?从犯)|首要分子",
    "surrender": "自首",
    "confession": "坦白|如实(?:供述|供认|交[代待])",
    "guilty plea": "认罪认罚|自愿认罪|当庭认罪",
    "merit": "立功(?!线索|材料)",
    "restitution": (
        "退[赃赔缴]|退[还出回][^，。；]{0,8}(?:赃|违法所得)"
        "|(?:已|积极|主动|全额|代为|能够?|并)[^，。；未应]{0,8}赔偿|赔偿了"
    ),
    "forgiveness": "谅解",
    "attempt": "未遂",
    "abandonment": "犯罪中止|中止犯",
    "preparation": "犯罪预备|预备犯",
    "minor": (
        "(?:犯罪|作案|案发)时[^。；被]{0,14}(?:[未不]满(?:十八|18)周?岁|未成年)|系未成年人?犯罪"
    ),
    "diminished capacity": "限[定制](?:刑事)?责任能力|尚未完全丧失辨认",
    "excessive defence": "防卫过当",
    "victim at fault": "[被受]害[人方][^，。；]{0,20}(?:具?有|存在)[^，。；]{0,6}过错",
    "recidivism": "累犯",
    "drug reoffence": (
        "毒品(?:犯罪的?)?再犯"
        "|毒品罪?[^。；]{0,12}被判[^。；，]{0,8}，[^。；，]{0,4}[又再]犯[^。；，]{0,12}毒品"
    ),
    "prior conviction": "前科",
}
_CUE = re.compile("|".join(f"({cue})" for cue in _CUES.values()))
_EVERYONE = re.compile(
    "(?:[各两二三四五六七八九十众]|上述|[0-9]{1,2})[名位]?(?:原审)?(?:被告人?|上诉人)|(?<![0-9一至致死伤第])[二两三四五]人(?=[均的在系])"
)
_NOT_THE_SUBJECT = re.compile(
    "(?:[与同向给从比受为]|伙同|指使|纠集|抓获|抓捕|较|于|揭发|检举)(?:同案|原审)?(?:被告人|上诉人)?$"
)
_OF_OTHERS = re.compile("其[余他它][^，。；]{0,4}(?:被告人|上诉人)")
_IN_A_LIST = re.compile("[、和及与](?:原审)?(?:被告人|上诉人|被告单位)?(?:（[^（）]{1,20}）)?")
_RULED_OUT = re.compile(
    r"(?:不[^，。；]{0,3}(?:符合|具备|属于?|构成|认定|成立|是|存在)|不[能应宜予]|没有|未能?|是否|尚未|并非|无|拒不|虽)[^，。；但]{0,14}$"
)
# It is part of a title, or of a plea that is said again in order to reject it.
_NO_FINDING = re.compile(
    "[^《。；，]{0,30}[》］]|[^。；，]{0,16}(?:意见|理由|辩解|主张)[^。；]{0,24}不[予能]"
)
_OPENS_A_CLAUSE = re.compile(
    "(?:[，。；：\n]|被告人|上诉人|被告单位|）|鉴于|[但且对故而]|其中|认为|认定|提出|考虑到?|辩称)$"
)
_BELOW_FOUND = re.compile("(?:原判决?|[原一]审(?:人民)?(?:法院|判决)?|人民法院)(?:经审理)?认为")
_IN_GENERAL = re.compile(f"(?P<all>{_EVERYONE.pattern})|{_OF_OTHERS.pattern}")


def with_findings(
    defendants: Sequence[Defendant], text: str, sections: Mapping[str, Span]
) -> list[Defendant]:
    """What is said of nobody in particular is of a sole defendant, and else of none."""
    names = [one.name for one in defendants]
    reasons = [*_reasons(text, sections, any(one.is_recited for one in defendants))]
    found: dict[str, dict[str, Span]] = {name: {} for name in names}
    told: dict[str, list[Span]] = {name: [] for name in names}
    for people, span in _about(text, reasons, names):
        for name in people:
            told[name].append(span)
        for circumstance, place in find_circumstances(text, span):
            for name in people:
                found[name].setdefault(circumstance, place)
    facts = sections.get("facts") if len(names) == 1 else None

    def described(one: Defendant) -> Defendant:
        if one.result != "convicted" or names.count(one.name) > 1:
            return one
        own = found[one.name]
        return replace(
            one,
            # One who led in one offence and helped in another is counted a principal.
            role=next((role for role in ROLES if role in own), None),
            circumstances=tuple(Circumstance(n, s) for n, s in own.items() if n not in ROLES),
            amounts=_amounts(one, text, told[one.name], facts),
        )

    return [*map(described, defendants)]


def find_circumstances(text: str, span: Span) -> Iterator[Circumstance]:
    """Roles too, and none that is denied."""
    for cue in _CUE.finditer(text, *span):
        if _is_found(text, place := Span(*cue.span())):
            yield Circumstance([*_CUES][(cue.lastindex or 1) - 1], place)


def _is_found(text: str, cue: Span) -> bool:
    is_ruled_out = _RULED_OUT.search(text, max(cue.start - 24, 0), cue.start)
    return not (is_ruled_out or _NO_FINDING.match(text, cue.end) or is_denied(text, cue))


def _amounts(
    one: Defendant, text: str, reasons: Sequence[Span], facts: Span | None
) -> tuple[Amount, ...]:
    """From the reasons; what they leave out of a sole defendant's, from the facts as found."""
    kinds = {kind for charge in one.charges for kind in deciding_amounts(charge)}
    found = find_amounts(text, reasons) if kinds else {}
    # The evidence grades each wound, so the harm is taken from one place alone.
    wanted = kinds - found.keys() - (HARMS if HARMS & found.keys() else set())
    if facts and wanted:
        told = find_amounts(text, [facts_found(text, facts)])
        found |= {kind: told[kind] for kind in wanted & told.keys()}
    return tuple(found[kind] for kind in AMOUNTS if kind in kinds & found.keys())


def _reasons(text: str, sections: Mapping[str, Span], is_left: bool) -> Iterator[Span]:
    """An appeal that leaves a sentence adopts the reasons below, and seldom repeats them."""
    facts = sections.get("facts", Span(0, 0))
    if is_left and (below := _BELOW_FOUND.search(text, *facts)):
        end = re.compile("依照|依据|之规定|宣判后|上诉(?:提出|称|理由)").search(
            text, below.end(), facts.end
        )
        yield from own_words(text, Span(below.start(), end.start() if end else below.end()))
    yield from own_words(text, sections.get("reasoning", Span(0, 0)))


def _about(
    text: str, spans: Sequence[Span], names: Sequence[str]
) -> Iterator[tuple[Sequence[str], Span]]:
    """The stretches of the spans, each with the defendants who were last its subject."""
    if len(names) == 1:
        yield from ((names, span) for span in spans)
        return
    named = name_pattern(names)
    people: list[str] = []
    done = 0
    for span in spans:
        start, last_end = span.start, -1
        # A plea that is passed over may have named another defendant.
        for found in _people_named(named, text, Span(done or span.start, span.end)):
            is_listed = (
                _IN_A_LIST.fullmatch(text, last_end, found.start()) if last_end > 0 else None
            )
            lead = found.start() - 8, found.start()
            is_subject = _OPENS_A_CLAUSE.search(text, *lead) and not _NOT_THE_SUBJECT.search(
                text, *lead
            )
            if not (is_listed or is_subject):
                continue
            if found.start() > start and not is_listed:
                yield people, Span(start, found.start())
            if found.re is named:
                people = [*people, found[0]] if is_listed else [found[0]]
            elif found["all"]:
                people = (
                    people
                    if _counts(found[0], people)
                    else [*names]
                    if _counts(found[0], names, True)
                    else []
                )
            else:
                people = []
            start, last_end = max(found.end(), span.start), found.end()
        yield people, Span(start, span.end)
        done = span.end


def _people_named(named: re.Pattern[str], text: str, span: Span) -> Iterator[re.Match[str]]:
    """One pattern for both would have to be compiled for each judgment, which takes longer."""
    upcoming = [pattern.search(text, *span) for pattern in (named, _IN_GENERAL)]
    while found := min(filter(None, upcoming), key=re.Match.start, default=None):
        yield found
        upcoming = [
            own.re.search(text, found.end(), span.end) if own and own.start() < found.end() else own
            for own in upcoming
        ]


def _counts(words: str, people: Sequence[str], is_everyone: bool = False) -> bool:
    """Whether 二被告人 or 各被告人 can mean these."""
    number = re.match(NUMBER, words)
    return read_number(number[0]) == len(people) if number else is_everyone
