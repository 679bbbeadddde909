"""Make a `Case` of a judgment's text."""

import re
from collections.abc import Iterator, Mapping, Sequence

from casekin.core.records import Case, Citation, Mention, Provision, Span
from casekin.law.china import acts, causes, charges, courts, disputes, guiding, layout
from casekin.law.china.citations import find_citations
from casekin.law.china.digest import digest_parts
from casekin.law.china.numerals import read_date
from casekin.law.china.precedents import find_precedents
from casekin.law.china.reviews import reviews
from casekin.law.china.typography import normalise
from casekin.law.china.verdict import is_criminal_verdict, read_verdict

_OPENING = 1500  # characters of the facts, in which a case is named
_NOT_A_NAME = re.compile(
    "一案|到庭|[诉辩]称|不服|纠纷|请求|[原被]告|[上申]诉|申请|第三人|本院|^[因的]"
)


def parse_judgment(case_id: str, text: str, stated: Mapping[str, str]) -> Case:
    """What the text says comes first, except for the title and cause that a database gives."""
    sections, found, told_procedure = digest_parts(text) or layout.judgment_parts(text)
    stated = {name: normalise(value).replace("\n", "") for name, value in stated.items()}
    values = stated | {name: span.of(text).replace("\n", "") for name, span in found.items()}
    number = courts.respelt_number(values.get("case_number", ""))
    court, form = courts.full_name(values.get("court", ""), number), values.get("form", "")
    title = stated.get("title") or values.get("title", "")
    date = read_date(values.get("date", "")) or read_date(stated.get("date", ""))
    guiding_number = guiding.guiding_number(values.get("guiding", ""))

    code = number[6:]
    kind = _kind(text, sections, code, form, title)
    kind = kind or ("criminal" if is_criminal_verdict(text, sections) else None)
    cause, cause_mentions = (
        (None, []) if kind == "criminal" else _cause(text, sections, title, stated, kind)
    )
    kind = kind or causes.kind_of_cause(cause) or ("civil" if title.endswith("纠纷案") else None)
    procedure = (
        courts.procedure(code)
        or told_procedure
        or courts.procedure("".join(re.findall("[一二再]审|死刑复核|执行裁定", title + form)))
        or courts.recited_procedure(text, sections, court)
    )
    verdict = read_verdict(text, sections, kind, procedure)
    charged = [charge.value for charge in verdict.charges]
    if kind == "criminal" and not charged:
        charged = charges.titled_charges(stated.get("cause") or title)
    parties = list(_parties(text, sections))
    # The annex reprints articles, with their own cross-references.
    citations = find_citations(text, sections.get("closing", Span(len(text), 0)).start, date)

    if not title:
        subject = charged[0] if charged else cause or ""
        stage = courts.PROCEDURE_NAMES.get(procedure or "", "")
        named = (
            f"{parties[0].value if parties else court}{subject}{stage}{form.removeprefix(stage)}"
        )
        title = named if form else re.split("[\n。]", text, maxsplit=1)[0][:40]
        found = found | ({"title": found["form"]} if "form" in found else {})
    if not read_date(values.get("date", "")):  # it is masked, or impossible
        found.pop("date", None)
    values |= {"title": title, "date": str(date), "court": court, "case_number": number}
    mentions = [Mention(name, values[name], span) for name, span in found.items()]
    if procedure and "case_number" in found:
        mentions.append(Mention("procedure", procedure, found["case_number"]))
    precedents = tuple(find_precedents(text, [number, guiding_number or ""]))
    claims, findings = disputes.voices(text, sections.get("facts", Span(0, 0)))
    return Case(
        id=case_id,
        text=text,
        title=title,
        case_number=number or None,
        court=court or None,
        court_level=courts.court_level(court) if court else None,
        region=courts.region(court, number),
        date=date,
        kind=kind,
        procedure=procedure,
        cause=cause,
        authority=_authority(found),
        issuer=guiding.issuer(guiding_number) if guiding_number else None,
        guiding_number=guiding_number,
        database_number=re.sub("[—–]", "-", values.get("database_number", "")) or None,
        parties=tuple(dict.fromkeys(party.value for party in parties)),
        charges=tuple(dict.fromkeys(charged)),
        provisions=_applied(citations, sections),
        sections=sections,
        citations=tuple(citations),
        precedents=precedents,
        mentions=(*mentions, *parties, *verdict.charges, *cause_mentions),
        form=courts.form(form, title),
        outcome=verdict.outcome,
        result=verdict.result,
        sentence=verdict.sentence,
        defendants=verdict.defendants,
        indicted=verdict.indicted,
        reviews=tuple(reviews(text, sections, precedents, verdict.outcome, procedure)),
        issues=tuple(disputes.find_issues(text, sections, procedure in (None, "first instance"))),
        claims=tuple(claims),
        findings=tuple(findings),
    )


def _authority(found: Mapping[str, Span]) -> str | None:
    """Courts must follow (参照) a guiding case, and consult (参考) one in the case database."""
    if "guiding" in found:
        return "guiding"
    return "reference" if "database_number" in found else None


def _parties(text: str, sections: Mapping[str, Span]) -> Iterator[Mention]:
    for party in layout.PARTY.finditer(text, *sections.get("parties", Span(0, 0))):
        if not _NOT_A_NAME.search(party["name"]):
            yield Mention("party", party["name"], Span(*party.span("name")))


def _kind(text: str, sections: Mapping[str, Span], code: str, form: str, title: str) -> str | None:
    """Where the number and the form differ, a prosecutor or an accused tells which is the slip."""
    by_number, by_form = courts.kind(code), courts.kind(*re.findall("^(?:刑事|民事|行政)", form))
    if by_number and by_form and by_number != by_form:
        is_prosecuted = bool(re.search("公诉机关|被告人|罪犯", text[: _OPENING // 3]))
        return by_form if (by_form == "criminal") == is_prosecuted else by_number
    keywords, index = (sections.get(name, Span(0, 0)).of(text) for name in ("keywords", "index"))
    clues = [
        code,
        *("刑" for _ in re.findall("监外执行|收监|社区矫正", form + title)),
        form,
        *re.findall("^(?:刑事|民事|行政|执行|国家赔偿)", keywords),
        *re.findall("刑事|民事|行政", title),
        *re.findall("刑法|(?:刑事|民事|行政)诉讼法", index),
    ]
    # 甲诉乙 is a suit, unless 甲 is a procuratorate.
    is_charged = title.endswith("案") and not re.search("(?<![院申起追上抗])诉|纠纷", title)
    return courts.kind(*clues, "刑" if is_charged and charges.titled_charges(title) else "")


def _cause(
    text: str, sections: Mapping[str, Span], title: str, stated: Mapping[str, str], kind: str | None
) -> tuple[str | None, list[Mention]]:
    opening = sections.get("facts", sections.get("parties", Span(0, 0))).start + _OPENING
    pleaded = causes.pleaded_cause(text, Span(0, opening), kind)
    titled = causes.named_cause(title, Span(0, len(title)), kind)
    keyword = causes.named_cause(text, sections.get("keywords", Span(0, 0)), kind)
    # A digest's facts may tell of other suits, and its editors chose its title.
    is_title_better = titled and (
        "holding" in sections or (pleaded and pleaded.value in causes.cause_ancestors(titled.value))
    )
    named = titled if is_title_better else pleaded or titled or keyword
    given = stated.get("cause")
    cause = (causes.official_cause(given) if given else None) or (named.value if named else given)
    return cause or None, [pleaded] if pleaded and pleaded.value == cause else []


def _applied(citations: Sequence[Citation], sections: Mapping[str, Span]) -> tuple[Provision, ...]:
    """The court's own citations; and the earlier ones too, where its own are all procedure."""
    own = [
        sections[name] for name in ("reasoning", "verdict", "index", "holding") if name in sections
    ]
    applied = [c.provision for c in citations if any(a <= c.span.start < b for a, b in own)]
    if not any(acts.role(provision) == "substantive" for provision in applied):
        applied += [citation.provision for citation in citations]
    return tuple(dict.fromkeys(applied))
