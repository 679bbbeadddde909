"""Write the similar-case report, with the contents that article 8 of 法发〔2020〕24号 names."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message, translate
from casekin.core.query import Filters, Query
from casekin.core.records import Case, Provision, listed
from casekin.core.results import Hit, InferredProvision
from casekin.law import Forum, LegalSystem
from casekin.library import Library
from casekin.output.pages import Pages
from casekin.output.request import Report
from casekin.output.wording import Wording

MOST_CASES = 200
_SENTENCE_END = re.compile(r"[。；]|\.\s")
_NO_LIKENESS = ("name", "path", "changed", "signals")  # kinds of reason


def write_report(library: Library, report: Report, today: datetime.date | None = None) -> bytes:
    if report.higher_court and not report.forum:
        raise InputError(Message("higher_court_alone"))
    return library.read(lambda pinned: _write(pinned, report, today or datetime.date.today()))


def arrange(hits: Sequence[Hit], forum: Forum, today: datetime.date) -> dict[int, list[Hit]]:
    """Every tier, with the recent cases first, and otherwise in the order given."""
    groups: dict[int, list[Hit]] = {tier: [] for tier in forum.tiers}
    for hit in sorted(hits, key=lambda hit: forum.is_old(hit.case, today)):
        groups[forum.tier_of(hit.case, hit.history.finality)].append(hit)
    return groups


def _write(library: Library, report: Report, today: datetime.date) -> bytes:
    days = {search.as_of or today for search, _ in report.searches}
    if len(days) > 1:
        raise InputError(Message("report_two_days"))
    say, forum = Wording.of(library, report.language, next(iter(days), today)), None
    if report.forum:
        forum = say.law.system.find_forum(
            report.forum,
            report.higher_court,
            lambda name: library.facets(Filters(court=name))["region"],
        )
    hits, provisions = _picked(library, report)
    searches = [search for search, _ in report.searches]
    facts, issues = report.facts, report.issues
    if facts is None:
        facts = next((s.text for s in searches if s.text and s.text != s.issue), "")
    if issues is None:
        issues = "\n".join(dict.fromkeys(s.issue for s in searches if s.issue))
    groups = arrange(hits, forum, today) if forum else {0: hits}
    hits = [hit for group in groups.values() for hit in group]
    numbers = {hit.id: number for number, hit in enumerate(hits, start=1)}

    pages = Pages(say("report"), report.author)
    if not any(hit.match == "strong" for hit in hits):
        pages.text(say("report_none_similar" if hits else "report_none_found"))
    pages.heading(say("report_search"))
    pages.fields([*_circumstances(library, report, forum, today, say)])
    pages.heading(say("report_pending"))
    pages.fields([(say("facts"), facts or "\n\n"), (say("issues"), issues or "\n\n")])
    if provisions:
        pages.heading(say("law"), 2)
        pages.text(say("report_law"))
        pages.fields(
            [(say.provision(own.provision), "\n".join(_law(own, say))) for own in provisions]
        )
    pages.heading(say("report_results"))
    pages.text(say("report_count", len(hits)) + (say("report_order") if forum else ""))
    columns = ("number", "case_number", "court", "date", "finality")
    rows = [[str(numbers[hit.id]), *_identity(hit, say)] for hit in hits]
    pages.grid([[say(name) for name in columns], *rows], (1.2, 4.6, 4.2, 2.7, 3.3))
    holdings = _holdings(library, hits, issues, facts, say.law.system)
    for tier, group in groups.items():
        if forum and (group or tier != forum.tiers[-1]):
            pages.heading(say(f"tier_{tier}"), 2)
            if not group:
                pages.text(say("tier_empty"))
        for hit in group:
            pages.heading(say("report_case", numbers[hit.id], hit.title), 3 if forum else 2)
            is_old = bool(forum and hit.case.date and forum.is_old(hit.case, today))
            pages.fields([*_entry(hit, holdings[hit.id], is_old, say)])
    pages.heading(say("report_conclusion"))
    pages.fields([(say("conclusion"), "\n" * 5), (say("signature"), "\n")])
    for hit in hits if report.full_texts else ():
        pages.heading(say("report_annex", numbers[hit.id], hit.title), new_page=True)
        pages.text(hit.case.text)
    return pages.saved()


def _law(own: InferredProvision, say: Wording) -> Iterator[str]:
    yield own.text or say("not_loaded")
    if own.is_of_day is False and own.edition:
        yield say("other_edition", own.edition)
    for new in own.successors:
        name = say.provision(new.provision)
        yield say("successor", name, say(new.origin), say(f"change_{new.change or 'unknown'}"))
        if new.note:
            yield new.note[say.language]
    if own.status.has_ended and not own.successors:
        yield say("no_successor" if own.has_no_successor else "successor_unknown")


def _picked(library: Library, report: Report) -> tuple[list[Hit], list[InferredProvision]]:
    """Each case once, with the reasons of the first search that gave it; and the law."""
    if (count := len({i for _, ids in report.searches for i in ids})) > MOST_CASES:
        raise InputError(Message("report_too_long", most=MOST_CASES, count=count))
    hits: dict[str, Hit] = {}
    provisions: dict[Provision, InferredProvision] = {}
    for search, ids in report.searches:
        new = [i for i in dict.fromkeys(ids) if i not in hits]
        # Of the filters, only the kind bears on the law. It must not drop a case that was picked.
        unfiltered = replace(search, k=None, filters=Filters(), within=new)
        found = library.answer(replace(unfiltered, filters=Filters(kind=search.filters.kind)))
        provisions |= {own.provision: own for own in found.provisions}
        found = found if len(found.hits) == len(new) else library.answer(unfiltered)
        hits |= {hit.id: hit for hit in found.hits}
    return list(hits.values()), list(provisions.values())


def _circumstances(
    library: Library, report: Report, forum: Forum | None, today: datetime.date, say: Wording
) -> Iterator[tuple[str, str]]:
    yield say("author"), report.author
    yield say("searched_on"), today.isoformat()
    yield say("as_of"), say.law.day.isoformat()
    if registered := say.law.system.register_date():
        yield say("register"), registered.isoformat()
    yield say("platform"), say("report_platform", f"{len(library):,}")
    if forum:
        yield say("forum"), forum.name
        if forum.higher != "":
            yield say("higher_court"), forum.higher or say("higher_unknown")
    yield say("method"), say("report_method")
    for number, (search, _) in enumerate(report.searches, start=1):
        yield say("search_number", number), "\n".join(_steps(library, search, say))


def _steps(library: Library, search: Query, say: Wording) -> Iterator[str]:
    def law(name: str) -> str:
        return say.provision(Provision.parse(name)) if ":" in name else say.value(name)

    if search.like is not None:
        yield say(
            "like_case",
            (library.get(search.like) if isinstance(search.like, str) else search.like).title,
        )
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
    yield say("date"), date + say("not_recent") if is_old else date
    yield say("finality"), "\n".join([finality, *others])
    if overruled := say.overruled(hit.history):
        yield say("later_treatment"), "\n".join(overruled)
    if changed := [reason.text for reason in hit.reasons if reason.kind == "changed"]:
        yield say("changed_law"), "\n".join(translate(text, say.language) for text in changed)
    if subjects := [*case.charges, *filter(None, [case.cause])]:
        yield say("subject"), say.joined(subjects)
    if hit.passage.section == "facts":
        voice = "passage_claims" if hit.passage.voice == "claims" else "passage_facts"
        yield say(voice), say("quote", hit.passage.text)
    if case.issues:
        yield say("issues"), "\n".join(span.of(case.text) for span in case.issues)
    yield say("key_holding"), say("quote", holding) if holding else say("no_holding")
    if verdict := say.verdict(case, hit.passage.text):
        yield say("outcome"), "\n".join(verdict)
    if case.is_ocr:
        yield say("form"), say("ocr")
    likeness = say.reasons(hit, _NO_LIKENESS) or say("no_likeness")
    yield say("likeness"), f"{say('weak_hint')}\n{likeness}" if hit.match == "weak" else likeness
    yield say("analysis"), say(say.law.system.treatment(case)) + "\n\n\n"


def _holdings(
    library: Library, hits: list[Hit], issues: str, facts: str, law: LegalSystem
) -> dict[str, str]:
    """The published holding, or else the part of the reasoning that is closest to the point."""
    starts = {}
    if hits and any(map(str.isalnum, point := (issues or facts)[: limits.QUERY_CHARACTERS])):
        found = library.search(issue=point, within=[hit.id for hit in hits], rerank=False)
        starts = {h.id: h.passage.start for h in found.hits if h.passage.section == "reasoning"}
    for hit in () if issues else hits:
        # What is closest to the facts would only tell them again.
        if (start := law.finding_start(hit.case)) is not None:
            starts[hit.id] = start
    return {hit.id: _holding(hit.case, starts.get(hit.id), law.QUOTED_CHARACTERS) for hit in hits}


def _holding(case: Case, closest: int | None, length: int) -> str:
    if holding := case.section("holding").strip():
        return holding
    reasoning = case.section("reasoning")
    if closest is None or len(reasoning) <= length:
        return _excerpt(reasoning, 0, length)
    # A passage may start within a sentence, and so lose whose view it states.
    start = closest - case.sections["reasoning"].start
    return _excerpt(reasoning, max(reasoning.rfind(mark, 0, start) + 1 for mark in "。\n"), length)


def _excerpt(text: str, start: int, length: int) -> str:
    """Whole sentences from `start`, with a mark wherever something is left out."""
    end = start + length
    if end < len(text):
        end = max((mark.end() for mark in _SENTENCE_END.finditer(text, start, end)), default=end)
    before, after = ("……" if left.strip() else "" for left in (text[:start], text[end:]))
    return before + text[start:end].lstrip("”").strip() + after
