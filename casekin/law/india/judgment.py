"""Make a `Case` of a judgment's text."""

import re
from collections.abc import Mapping

from casekin.core.records import RESULTS, Case, Mention, Span
from casekin.law.india import courts, cover, layout, names
from casekin.law.india.citations import find_citations
from casekin.law.india.dates import read_date
from casekin.law.india.outcomes import read_ending
from casekin.law.india.precedents import find_precedents
from casekin.law.india.reporters import NEUTRAL_CITATION
from casekin.law.india.treatments import with_treatments
from casekin.law.india.typography import normalise

_OPENING = 4000
_LONGEST_TITLE = 80


def parse_judgment(case_id: str, text: str, stated: Mapping[str, str]) -> Case:
    """What the text says comes first, except for the title that a database gives."""
    body = layout.heading_end(text)
    end = layout.order_end(text, body)
    numbers = _numbers(text, body)
    found = _fields(text, body, end) | ({"case_number": numbers[0]} if numbers else {})
    stated = {name: " ".join(normalise(value).split()) for name, value in stated.items()}
    values = stated | {name: span.of(text) for name, span in found.items()}
    values = {name: value.replace("\n", " ") for name, value in values.items()}
    court, number = _capitalised(values.get("court", "")), values.get("case_number", "")
    court = court or courts.of_citation(values.get("database_number", ""))
    date = read_date(values.get("date", "")) or read_date(stated.get("date", ""))

    parties = layout.parties(text, body or min(len(text), _LONGEST_TITLE * 2)) or ()
    title = stated.get("title") or " v. ".join(party.value for party in parties)
    if parties and not stated.get("title"):
        found["title"] = Span(parties[0].span.start, parties[1].span.end)
        if "\n" not in found["title"].of(text):
            title = found["title"].of(text)
    party_names = [party.value for party in parties] or names.sides(title) or ()
    title = (
        title or ", ".join(filter(None, [number, court])) or text[:_LONGEST_TITLE].split("\n")[0]
    )

    kind = courts.kind(number, text[body : body + _OPENING])
    citations, whole_acts = find_citations(text, date, criminal=kind == "criminal")
    values |= {"title": title, "court": court, "date": str(date)}
    mentions = [Mention(name, values[name], span) for name, span in found.items()]
    mentions += [Mention("connected_number", " ".join(n.of(text).split()), n) for n in numbers[1:]]
    level = courts.find_court_level(court)
    first_party = party_names[0] if party_names else ""
    ending = read_ending(text[body:end], courts.matter(number), level != "high", first_party)
    procedure = courts.procedure(number)
    is_claim = procedure == "first instance" and ending.outcome in RESULTS
    return Case(
        id=case_id,
        text=text,
        title=title,
        case_number=number or None,
        court=court or None,
        court_level=level,
        date=date,
        kind=kind,
        procedure=procedure,
        database_number=values.get("database_number"),
        parties=tuple(dict.fromkeys(party_names)),
        provisions=tuple(dict.fromkeys(citation.provision for citation in citations)),
        sections=layout.sections(text, body, end),
        citations=tuple(citations),
        precedents=with_treatments(text, find_precedents(text, body, title, date)),
        mentions=(*mentions, *parties, *whole_acts),
        form="judgment",
        outcome=ending.outcome,
        result=ending.outcome if is_claim else ending.result if kind != "civil" else None,
    )


def _numbers(text: str, body: int) -> list[Span]:
    """The case's own first, then those of the cases heard with it."""
    if cover.parties(text, body) and (listed := [*cover.numbers(text, body)]):
        return listed
    number = names.CASE_NUMBER.search(text, 0, body)
    return [Span(*number.span())] if number else [*cover.numbers(text, body)][:1]


def _fields(text: str, body: int, end: int) -> dict[str, Span]:
    found = {}
    if court := layout.COURT.search(text, 0, body):
        found["court"] = Span(*court.span("court"))
    if neutral := NEUTRAL_CITATION.search(text, 0, body):
        found["database_number"] = Span(*neutral.span())
    if (date := layout.date(text, body, end)) and read_date(date.of(text)):
        found["date"] = date
    return found


def _capitalised(court: str) -> str:
    """One court has one name, whether or not a cover sets it in capitals."""
    if not court.isupper():
        return court
    return re.sub(r" (?:Of|At|For|And|The)\b", lambda word: word[0].lower(), court.title())
