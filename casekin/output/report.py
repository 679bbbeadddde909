"""Write the similar-case report, with the contents that article 8 of 法发〔2020〕24号 names."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.records import Case, Filters, Provision, listed
from casekin.core.results import Hit
from casekin.law import LegalSystem, legal_system
from casekin.library import Library
from casekin.output import tiers
from casekin.output.pages import Pages
from casekin.output.request import Report, Search, language_of
from casekin.output.wording import Wording

MOST_CASES = 200
_QUOTED = 400  # Chinese characters; English takes three times as many
_SENTENCE_END = re.compile(r"[。；]|\.\s")
_OFFENCE_FOUND = re.compile("本院认为[^\n]{0,600}?构成")
_LIKENESS = ("provision", "charge", "cause", "issue", "elements", "precedents", "cited", "words")


def write_report(library: Library, report: Report, today: datetime.date | None = None) -> bytes:
    today = today or datetime.date.today()
    say = Wording(language_of(library, report.language))
    if report.higher_court and not report.forum:
        raise InputError("a higher court was given without the forum; give that too")
    forum = tiers.find_forum(report.forum, report.higher_court, library) if report.forum else None
    law = legal_system(library.jurisdiction)
    hits = _picked(library, report)
    searches = [search for search, _ in report.searches]
    facts, issues = report.facts, report.issues
    if facts is None:
        facts = next((s.text for s in searches if s.text and s.text != s.issue), "")
    if issues is None:
        issues = "\n".join(dict.fromkeys(s.issue for s in searches if s.issue))
    groups = tiers.arrange(hits, forum, today) if forum else {tiers.REST: hits}
    hits = [hit for group in groups.values() for hit in group]
    numbers = {hit.id: number for number, hit in enumerate(hits, start=1)}

    pages = Pages(say("report"), report.author)
    pages.heading(say("report_search"))
    pages.fields([*_circumstances(library, report, forum, today, say)])
    pages.heading(say("report_pending"))
    pages.fields([(say("facts"), facts or "\n\n"), (say("issues"), issues or "\n\n")])
    pages.heading(say("report_results"))
    pages.text(say("report_count", len(hits)) + say("report_order") * bool(forum))
    columns = ("number", "case_number", "court", "date", "finality")
    rows = [[str(numbers[hit.id]), *_identity(hit, say)] for hit in hits]
    pages.grid([[say(name) for name in columns], *rows], (1.2, 4.6, 4.2, 2.7, 3.3))
    holdings = _holdings(library, hits, issues, facts)
    for tier, group in groups.items():
        if forum and (group or tier != tiers.REST):
            pages.heading(say(f"tier_{tier}"), 2)
            if not group:
                pages.text(say("tier_empty"))
        for hit in group:
            pages.heading(say("report_case", numbers[hit.id], hit.title), 3 if forum else 2)
            is_old = bool(forum and hit.case.date) and tiers.is_old(hit.case, today)
            pages.fields(
                [*_entry(hit, holdings[hit.id], is_old, say), _analysis(hit.case, law, say)]
            )
    pages.heading(say("report_conclusion"))
    pages.fields([(say("conclusion"), "\n" * 5), (say("signature"), "\n")])
    for hit in hits if report.full_texts else ():
        pages.heading(say("report_annex", numbers[hit.id], hit.title), new_page=True)
        pages.text(hit.case.text)
    return pages.saved()


def _picked(library: Library, report: Report) -> list[Hit]:
    """Each case once, with the reasons of the first search from which it was picked."""
    if (count := len({i for _, ids in report.searches for i in ids})) > MOST_CASES:
        raise InputError(f"a report holds at most {MOST_CASES} cases, not {count:,}; pick fewer")
    hits: dict[str, Hit] = {}
    for search, ids in report.searches:
        if new := [i for i in dict.fromkeys(ids) if i not in hits]:
            found = replace(search, k=None, filters=Filters()).run(library, new)
            hits |= {hit.id: hit for hit in found.hits}
    return list(hits.values())


def _circumstances(
    library: Library, report: Report, forum: tiers.Forum | None, today: datetime.date, say: Wording
) -> Iterator[tuple[str, str]]:
    yield say("author"), report.author
    yield say("searched_on"), today.isoformat()
    yield say("platform"), say("report_platform", f"{len(library):,}")
    if forum:
        yield say("forum"), forum.name
        if forum.region or forum.higher:
            yield say("higher_court"), forum.higher or say("higher_unknown")
    yield say("method"), say("report_method")
    for number, (search, _) in enumerate(report.searches, start=1):
        yield say("search_number", number), "\n".join(_steps(library, search, say))


def _steps(library: Library, search: Search, say: Wording) -> Iterator[str]:
    def law(name: str) -> str:
        return say.provision(Provision.parse(name)) if ":" in name else say.value(name)

    if search.like is not None:
        yield say("like_case", library.get(search.like).title)
    elif search.text and search.text != search.issue:
        yield say("by_facts")  # which the lawyer may have edited, to leave the client out
    if search.issue:
        yield say("by_issue")
    conditions = {"assume": search.assume, "exclude": search.exclude} | asdict(search.filters)
    for name, given in conditions.items():
        if given:
            values: Iterable[str] = [str(given)] if isinstance(given, datetime.date) else given
            names = listed(values) if "phrases" in name else [*map(law, listed(values))]
            yield say("pair", say(name), say.joined(names))


def _identity(hit: Hit, say: Wording) -> list[str]:
    case = hit.case
    given = (case.case_number or case.database_number, case.court, case.date)
    return [*(str(value or say("unknown")) for value in given), say.finality(hit.history.finality)]


def _entry(hit: Hit, holding: str, is_old: bool, say: Wording) -> Iterator[tuple[str, str]]:
    case = hit.case
    number, court, date, finality = _identity(hit, say)
    others = [
        say("instance", other.case_number or other.title, say.outcome(other) or say("unknown"))
        for other in (instance.case for instance in hit.history.instances)
    ]
    yield say("court"), court
    yield say("case_number"), number
    yield say("date"), date + say("not_recent") * is_old
    yield say("finality"), "\n".join([finality, *others])
    if subjects := [*case.charges, *filter(None, [case.cause])]:
        yield say("subject"), say.joined(subjects)
    if hit.passage.section == "facts":
        voice = "passage_claims" if hit.passage.voice == "claims" else "passage_facts"
        yield say(voice), say("quote", hit.passage.text)
    if case.issues:
        yield say("issues"), "\n".join(span.of(case.text) for span in case.issues)
    yield say("key_holding"), say("quote", holding) if holding else say("no_holding")
    if outcome := say.outcome(case):
        yield say("outcome"), outcome
    reasons = [reason.text for reason in say.reasons(hit.reasons) if reason.kind in _LIKENESS]
    yield say("likeness"), "\n".join(reasons) or say("no_likeness")


def _analysis(case: Case, law: LegalSystem, say: Wording) -> tuple[str, str]:
    choice = say(
        "precedent" if law.PRECEDENT_BINDS else "follow" if tiers.binds(case) else "consult"
    )
    is_withdrawn = case.authority == "guiding" and not tiers.binds(case)
    return say("analysis"), say("not_followed") * is_withdrawn + choice + "\n\n\n"


def _holdings(library: Library, hits: list[Hit], issues: str, facts: str) -> dict[str, str]:
    """The published holding, or else the part of the reasoning that is closest to the point."""
    starts = {}
    if hits and any(map(str.isalnum, point := (issues or facts)[: limits.QUERY_CHARACTERS])):
        found = library.search(issue=point, within=[hit.id for hit in hits], rerank=False)
        starts = {h.id: h.passage.start for h in found.hits if h.passage.section == "reasoning"}
    for case in () if issues else (hit.case for hit in hits if hit.case.kind == "criminal"):
        # What is closest to the facts would only tell them again.
        if finding := _OFFENCE_FOUND.search(case.text, *case.sections.get("reasoning", (0, 0))):
            starts[case.id] = finding.start()
    return {hit.id: _holding(hit.case, starts.get(hit.id)) for hit in hits}


def _holding(case: Case, closest: int | None) -> str:
    if holding := case.section("holding").strip():
        return holding
    reasoning = case.section("reasoning")
    if closest is None or len(reasoning) <= _length(reasoning):
        return _opening(reasoning, 0)
    # A passage may start within a sentence, and so lose whose view it states.
    start = closest - case.sections["reasoning"].start
    return _opening(reasoning, max(reasoning.rfind(mark, 0, start) + 1 for mark in "。\n"))


def _length(text: str) -> int:
    return _QUOTED * (3 if text[:40].isascii() else 1)


def _opening(text: str, start: int) -> str:
    """Whole sentences from `start`, with a mark wherever something is left out."""
    end = start + _length(text)
    if end < len(text):
        end = max((mark.end() for mark in _SENTENCE_END.finditer(text, start, end)), default=end)
    return (
        "……" * bool(start) + text[start:end].lstrip("”").strip() + "……" * bool(text[end:].strip())
    )
