"""Make a `Case` of a judgment's text."""

import re
from collections.abc import Mapping

from casekin.core.records import Case, Mention, Span
from casekin.law.india import courts, layout, names
from casekin.law.india.citations import find_citations
from casekin.law.india.dates import read_date
from casekin.law.india.outcomes import outcome
from casekin.law.india.precedents import find_precedents
from casekin.law.india.treatments import with_treatments
from casekin.law.india.typography import normalise

_OPENING = 4000
_LONGEST_TITLE = 80


def parse_judgment(case_id: str, text: str, stated: Mapping[str, str]) -> Case:
    """What the text says comes first, except for the title that a database gives."""
    body = layout.heading_end(text)
    found = _fields(text, body)
    stated = {name: " ".join(normalise(value).split()) for name, value in stated.items()}
    values = stated | {name: span.of(text) for name, span in found.items()}
    court, number = _capitalised(values.get("court", "")), values.get("case_number", "")
    number = number.replace("\n", " ")
    date = read_date(values.get("date", "")) or read_date(stated.get("date", ""))

    sides = layout.parties(text, body or min(len(text), _LONGEST_TITLE * 2)) or ()
    parties = [Mention("party", side.of(text), side) for side in sides]
    title = stated.get("title") or " v. ".join(party.value for party in parties)
    if sides and not stated.get("title"):
        found["title"] = Span(sides[0].start, sides[1].end)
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
    sections = layout.sections(text, body)
    return Case(
        id=case_id,
        text=text,
        title=title,
        case_number=number or None,
        court=court or None,
        court_level=courts.find_court_level(court),
        date=date,
        kind=kind,
        parties=tuple(dict.fromkeys(party_names)),
        provisions=tuple(dict.fromkeys(citation.provision for citation in citations)),
        sections=sections,
        citations=tuple(citations),
        precedents=with_treatments(text, find_precedents(text, body, title, date)),
        mentions=(*mentions, *parties, *whole_acts),
        form="judgment",
        outcome=outcome(sections.get("verdict", Span(0, 0)).of(text)),
    )


def _fields(text: str, body: int) -> dict[str, Span]:
    found = {}
    if court := layout.COURT.search(text, 0, body):
        found["court"] = Span(*court.span("court"))
    if number := names.CASE_NUMBER.search(text, 0, body):
        found["case_number"] = Span(*number.span())
    if (date := layout.date(text, body)) and read_date(date.of(text)):
        found["date"] = date
    return found


def _capitalised(court: str) -> str:
    """One court has one name, whether or not a cover sets it in capitals."""
    if not court.isupper():
        return court
    return re.sub(r" (?:Of|At|For|And|The)\b", lambda word: word[0].lower(), court.title())
