"""Gather what a report rests on, before any of it is laid out. A lawyer may correct this draft."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from casekin.core import limits
from casekin.core.errors import InputError, UnknownCaseError
from casekin.core.messages import Message
from casekin.core.query import Filters, Query
from casekin.core.records import Case, Holding
from casekin.core.results import Hit, InferredProvision, Passage, SearchResult
from casekin.index.expressions import typed_expression
from casekin.inspection import law_of
from casekin.law import Forum, LegalSystem
from casekin.library import Library
from casekin.output import excerpts
from casekin.output.request import Report

MOST_CASES = 200
NO_LIKENESS = ("name", "path", "changed", "signals", "words")  # kinds of reason
_MOST_ISSUES = 10
_TIER_DEPTH = 30  # hits for each filter of a tier
_OFFERED = 5  # for each tier
_FILLED = 3
_FEWEST_WORDS = 4  # of facts

Asking = Literal["number", "provision", "terms", "question", "facts"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    hit: Hit
    facts: excerpts.Facts
    holding: str
    stances: Mapping[str, Holding]  # by issue


@dataclass(frozen=True, kw_only=True)
class Draft:
    day: datetime.date  # whose law is meant
    facts: str
    issues: Sequence[str]
    basis: Query | None
    forum: Forum | None
    groups: Mapping[int, Sequence[Entry]]  # by tier; without a forum, all under 0
    # For each tier that was searched, its strong matches that are not in the report.
    offers: Mapping[int, Sequence[Hit]]
    missing: Sequence[str]  # the ids of picks that have left the library
    provisions: Sequence[InferredProvision]

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.groups.values() for entry in group]


def asking(text: str, law: LegalSystem) -> Asking:
    """What was typed in the place of the facts."""
    normal = law.normalise(text)
    is_short = len(law.count_words(normal)) < _FEWEST_WORDS
    if law.is_case_number(normal):
        return "number"
    if law.find_provision(normal):
        return "provision"
    if typed_expression(text):
        return "terms"
    return "question" if law.is_question(normal) else "terms" if is_short else "facts"


def find_forum(library: Library, name: str, higher: str | None) -> Forum:
    return law_of(library).find_forum(
        name, higher, lambda court: library.facets(Filters(court=court))["region"]
    )


def arrange(hits: Sequence[Hit], forum: Forum, today: datetime.date) -> dict[int, list[Hit]]:
    """Every tier, with the recent cases first, and otherwise in the order given."""
    groups: dict[int, list[Hit]] = {tier: [] for tier in forum.tiers}
    for hit in sorted(hits, key=lambda hit: forum.is_old(hit.case, today)):
        groups[forum.tier_of(hit.case, hit.history.finality)].append(hit)
    return groups


def draft_report(library: Library, report: Report, today: datetime.date) -> Draft:
    if report.higher_court and not report.forum:
        raise InputError(Message("higher_court_alone"))
    if (count := len({i for _, ids in report.searches for i in ids})) > MOST_CASES:
        raise InputError(Message("report_too_long", most=MOST_CASES, count=count))
    law, searches = law_of(library), [search for search, _ in report.searches]
    if len(days := {s.as_of or today for s in filter(None, [*searches, report.basis])}) > 1:
        raise InputError(Message("report_two_days"))
    facts, issues = _pending(report, law)
    forum = find_forum(library, report.forum, report.higher_court) if report.forum else None
    basis = next((s for s in (report.basis, *searches) if s and _describes(s, library)), None)
    hits, missing = _picked(library, report, basis)
    offers = dict(_offers(library, basis, forum, hits)) if basis and forum else {}
    for tier, found in offers.items() if report.fills_tiers else ():
        taken = found[: min(_FILLED, MOST_CASES - len(hits))]
        hits, offers[tier] = [*hits, *taken], found[len(taken) :]
    groups = arrange(hits, forum, today) if forum else {0: hits}
    starts = _closest(library, hits, issues, facts)
    return Draft(
        day=next(iter(days), today),
        facts=facts,
        issues=issues,
        basis=basis,
        forum=forum,
        groups={
            tier: [_entry(hit, issues, starts.get(hit.id), law) for hit in group]
            for tier, group in groups.items()
        },
        offers=offers,
        missing=missing,
        provisions=library.answer(_among(basis, ())).provisions if basis else (),
    )


def find_case(library: Library, case: Case | str) -> Case | None:
    try:
        return library.get(case) if isinstance(case, str) else case
    except UnknownCaseError:
        return None


def _pending(report: Report, law: LegalSystem) -> tuple[str, list[str]]:
    """A case number or a few terms are no facts, and a question is an issue."""
    typed = {s.text: asking(s.text, law) for s, _ in report.searches if s.text}
    asked = [s.issue for s, _ in report.searches if s.issue]
    facts, issues = report.facts, report.issues
    if facts is None:
        facts = next((t for t, kind in typed.items() if kind == "facts" and t not in asked), "")
    if issues is None:
        issues = "\n".join(asked or [text for text, kind in typed.items() if kind == "question"])
    return facts, [*dict.fromkeys(filter(None, map(str.strip, issues.splitlines())))]


def _describes(search: Query, library: Library) -> bool:
    """Whether cases can be like it, as they cannot be like a case number or a list's filters."""
    if search.like is not None:
        return find_case(library, search.like) is not None
    if search.text:
        return asking(search.text, law_of(library)) != "number"
    return bool(search.issue)


def _among(search: Query, ids: Sequence[str]) -> Query:
    """Of the filters, only the kind bears on the law."""
    return replace(search, k=None, filters=Filters(kind=search.filters.kind), within=ids)


def _picked(library: Library, report: Report, basis: Query | None) -> tuple[list[Hit], list[str]]:
    """Each case once, with the reasons of the first search that gave it, or else of the basis."""
    cases = {i: find_case(library, i) for _, ids in report.searches for i in ids}
    hits: dict[str, Hit] = {}
    for search, ids in report.searches:
        new = {c.id: c for i in ids if (c := cases[i]) and c.id not in hits}
        if new and (query := search if _describes(search, library) else basis):
            query = _among(query, [*new])
            found = library.answer(query).hits
            if len(found) < len(new):
                found = library.answer(replace(query, filters=Filters())).hits
            hits |= {hit.id: hit for hit in found}
        hits |= {i: _unranked(library, case) for i, case in new.items() if i not in hits}
    return [*hits.values()], [i for i, case in cases.items() if case is None]


def _unranked(library: Library, case: Case) -> Hit:
    passage, history = Passage(text="", start=0, end=0, section=""), library.history(case)
    return Hit(case=case, rank=0, score=0, signals={}, passage=passage, reasons=(), history=history)


def _offers(
    library: Library, basis: Query, forum: Forum, picked: Sequence[Hit]
) -> Iterator[tuple[int, list[Hit]]]:
    known = {hit.id for hit in picked}
    for tier in forum.tiers[:-1]:
        found: dict[str, Hit] = {}
        for filters in forum.searches(tier):
            filters = replace(filters, kind=basis.filters.kind)
            result = library.answer(replace(basis, k=_TIER_DEPTH, within=None, filters=filters))
            found |= {
                hit.id: hit
                for hit in result.hits
                if hit.id not in known
                and _is_alike(hit, result, law_of(library))
                and forum.tier_of(hit.case, hit.history.finality) == tier
            }
        yield tier, sorted(found.values(), key=lambda hit: -hit.score)[:_OFFERED]


def _is_alike(hit: Hit, result: SearchResult, law: LegalSystem) -> bool:
    """A tier has few cases, so its best may be a murder with a theft among the counts."""
    kinds = {reason.kind for reason in hit.reasons}
    # Elements, such as a spouse and a loan, are also in suits of quite another kind.
    shares_law = kinds - {*NO_LIKENESS, "elements", "amounts", "issue"}
    is_on_point = hit.holding is None or hit.holding.sentences or "issue" in kinds
    if not (hit.match == "strong" and shares_law and is_on_point):
        return False
    if not (result.charges and hit.case.charges):
        return True
    likely = {*map(law.current_name, result.charges)}
    people = hit.case.defendants[:1]
    tried = [own for one in people for own in (one.charges, one.not_convicted_of) if own]
    return any(likely.issuperset(map(law.current_name, own)) for own in tried or [hit.case.charges])


def _closest(
    library: Library, hits: Sequence[Hit], issues: Sequence[str], facts: str
) -> dict[str, int]:
    """Where each case's reasoning comes closest to the issues, or else to the facts."""
    point = ("\n".join(issues) or facts)[: limits.QUERY_CHARACTERS]
    if not (hits and any(map(str.isalnum, point))):
        return {}
    found = library.search(issue=point, within=[hit.id for hit in hits], rerank=False)
    return {h.id: h.passage.start for h in found.hits if h.passage.section == "reasoning"}


def _entry(hit: Hit, issues: Sequence[str], closest: int | None, law: LegalSystem) -> Entry:
    case = hit.case
    stances = {own: law.holding(case, law.normalise(own)) for own in islice(issues, _MOST_ISSUES)}
    # Where a criminal court is silent on the issues, what is closest only tells the facts again.
    is_addressed = any(own.sentences for own in stances.values())
    if (finding := law.finding_start(case)) is not None and not (is_addressed and closest):
        closest = finding
    return Entry(
        hit=hit,
        facts=excerpts.facts_of(case, law),
        holding=excerpts.holding_of(case, closest, law.QUOTED_CHARACTERS),
        stances=stances,
    )
