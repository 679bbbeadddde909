"""Write the similar-case report, with the contents that article 8 of 法发〔2020〕24号 names."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from casekin.core.messages import translate
from casekin.core.query import Filters, Query
from casekin.core.records import Case, Provision, listed
from casekin.core.results import Hit, InferredProvision
from casekin.library import Library
from casekin.output import contrast, excerpts, statistics
from casekin.output.draft import NO_LIKENESS, Draft, Entry, asking, draft_report, find_case
from casekin.output.pages import Pages
from casekin.output.request import Remarks, Report
from casekin.output.wording import Wording

_STANCES = ("accepted", "rejected", "unclear")
_AS_TYPED = ("phrases", "without_phrases", "where", "amounts", "sentence", "court")  # filters


def write_report(library: Library, report: Report, today: datetime.date | None = None) -> bytes:
    day = today or datetime.date.today()

    def work(pinned: Library) -> bytes:
        draft = draft_report(pinned, report, day)
        say = Wording.of(pinned, report.language, draft.day)
        pages = Pages(say("report"), report.author)
        return _Writer(pinned, report, draft, day, say, pages).write()

    return library.read(work)


@dataclass
class _Writer:
    library: Library
    report: Report
    draft: Draft
    today: datetime.date
    say: Wording
    pages: Pages

    def __post_init__(self) -> None:
        self._numbers = {own.hit.id: n for n, own in enumerate(self.draft.entries, start=1)}
        self._stated = contrast.Stated.of(self.draft.facts, self.say.law.system)

    def write(self) -> bytes:
        say, pages, draft = self.say, self.pages, self.draft
        hits = [entry.hit for entry in draft.entries]
        if not any(hit.match == "strong" for hit in hits):
            pages.text(say("report_none_similar" if hits else "report_none_found"))
        pages.heading(say("report_search"))
        pages.fields([*self._circumstances()])
        pages.heading(say("report_pending"))
        self._pending()
        pages.heading(say("report_results"))
        self._results()
        pages.heading(say("report_analysis"))
        self._comparison()
        self._stances()
        self._statistics()
        conclusion = self.report.conclusion or "\n" * 5
        pages.heading(say("report_use"), 2)
        pages.fields([(say("conclusion"), conclusion), (say("signature"), "\n")])
        for hit in hits if self.report.full_texts else ():
            pages.heading(say("report_annex", self._numbers[hit.id], hit.title), new_page=True)
            pages.text(hit.case.text)
        return pages.saved()

    def _circumstances(self) -> Iterator[tuple[str, str]]:
        say, forum = self.say, self.draft.forum
        if self.report.matter:
            yield say("matter"), self.report.matter
        yield say("author"), self.report.author
        yield say("searched_on"), self.today.isoformat()
        yield say("as_of"), say.law.day.isoformat()
        if registered := say.law.system.register_date():
            yield say("register"), registered.isoformat()
        yield say("platform"), say("report_platform", f"{len(self.library):,}")
        if forum:
            yield say("forum"), forum.name
            if forum.higher != "":
                yield say("higher_court"), forum.higher or say("higher_unknown")
        yield say("method"), say("report_method")
        for number, (search, _) in enumerate(self.report.searches, start=1):
            yield say("search_number", number), "\n".join(self._steps(search))
        if self.draft.offers:
            yield say("tier_search"), say("report_tiers_searched")

    def _steps(self, search: Query) -> Iterator[str]:
        say = self.say

        def law(name: str) -> str:
            return say.provision(Provision.parse(name)) if ":" in name else say.value(name)

        if search.like is not None:
            like = find_case(self.library, search.like)
            yield say("like_case", like.title if like else self._remarks(str(search.like)).name)
        elif search.text and search.text != search.issue:
            # The facts are not quoted, since the lawyer may have edited the client out.
            kind = asking(search.text, say.law.system)
            yield say("by_facts") if kind == "facts" else say(f"by_{kind}", search.text)
        elif not search.issue:
            yield say("by_filters")
        if search.issue:
            yield say("by_question", search.issue)
        conditions = {"assume": search.assume, "exclude": search.exclude} | asdict(search.filters)
        for name, given in conditions.items():
            if given:
                values: Iterable[str] = [str(given)] if isinstance(given, datetime.date) else given
                names = listed(values) if name in _AS_TYPED else [*map(law, listed(values))]
                yield say("pair", say(name), say.joined(names))

    def _pending(self) -> None:
        say, pages, draft = self.say, self.pages, self.draft
        issues = "\n".join(draft.issues)
        pages.fields([(say("facts"), draft.facts or "\n\n"), (say("issues"), issues or "\n\n")])
        if draft.provisions:
            pages.heading(say("law"), 2)
            pages.text(say("report_law"))
            pages.fields(
                [(say.provision(p.provision), "\n".join(_law(p, say))) for p in draft.provisions]
            )

    def _results(self) -> None:
        say, pages, draft, forum = self.say, self.pages, self.draft, self.draft.forum
        pages.text(say("report_count", len(self._numbers)) + (say("report_order") if forum else ""))
        if draft.missing:
            names = (self._remarks(own).name or own for own in draft.missing)
            pages.text(say("report_missing", say("semicolon").join(names)))
        columns = ("number", "case_number", "court", "date", "finality")
        rows = [
            [str(number), *_identity(own.hit.case, say), say.finality(own.hit.history.finality)]
            for number, own in enumerate(draft.entries, start=1)
        ]
        if rows:
            pages.grid([[say(name) for name in columns], *rows], (1.2, 4.6, 4.2, 2.7, 3.3))
        for tier, group in draft.groups.items():
            if forum and (group or tier != forum.tiers[-1]):
                pages.heading(say(f"tier_{tier}"), 2)
            if forum and not group and tier != forum.tiers[-1]:
                pages.text(self._without_cases(tier))
            for entry in group:
                title = say("report_case", self._numbers[entry.hit.id], entry.hit.title)
                pages.heading(title, 3 if forum else 2)
                pages.fields([*self._standing(entry), *self._substance(entry)])

    def _without_cases(self, tier: int) -> str:
        say, offered = self.say, self.draft.offers.get(tier)
        if not offered:
            return say("tier_not_searched" if offered is None else "tier_empty")
        named = (
            "　".join([hit.title, *_identity(hit.case, say)]).replace("\n", "　") for hit in offered
        )
        return "\n".join([say("tier_not_picked"), *named])

    def _standing(self, entry: Entry) -> Iterator[tuple[str, str]]:
        say, forum, hit, case = self.say, self.draft.forum, entry.hit, entry.hit.case
        number, court, date = _identity(case, say)
        others = [
            say("instance", other.case_number or other.title, say.outcome(other) or say("unknown"))
            for other in (instance.case for instance in hit.history.instances)
        ]
        is_old = forum and case.date and forum.is_old(case, self.today)
        yield say("court"), court
        yield say("case_number"), number
        yield say("date"), date + say("not_recent") if is_old else date
        yield say("finality"), "\n".join([say.finality(hit.history.finality), *others])
        if overruled := say.overruled(hit.history):
            yield say("later_treatment"), "\n".join(overruled)
        if changed := [reason.text for reason in hit.reasons if reason.kind == "changed"]:
            yield say("changed_law"), "\n".join(translate(text, say.language) for text in changed)
        if subjects := [*case.charges, *filter(None, [case.cause])]:
            yield say("subject"), say.joined(subjects)
        if case.is_ocr:
            yield say("form"), say("ocr")

    def _substance(self, entry: Entry) -> Iterator[tuple[str, str]]:
        say, hit, case, own = self.say, entry.hit, entry.hit.case, self._remarks(entry.hit.id)
        facts = say("quote", entry.facts.text) + say("as_claimed") * entry.facts.is_claimed
        holding = say("quote", entry.holding) if entry.holding else say("no_holding")
        yield (say("facts_edited"), own.facts) if own.facts else (say("key_facts"), facts)
        if case.issues:
            yield say("issues"), "\n".join(span.of(case.text) for span in case.issues)
        yield (say("holding_edited"), own.holding) if own.holding else (say("key_holding"), holding)
        verdict = excerpts.verdict_of(case, say.law.system.QUOTED_CHARACTERS)
        unread = say("quote", verdict) if verdict else say("no_outcome")
        yield say("outcome"), "\n".join(say.verdict(case, hit.passage.text)) or unread
        if self.draft.basis:
            yield from self._contrast(hit)
        yield say("analysis"), say(say.law.system.treatment(case)) + (own.note or "\n\n")

    def _contrast(self, hit: Hit) -> Iterator[tuple[str, str]]:
        say, case = self.say, hit.case
        alike = [say.reasons(hit, NO_LIKENESS), *contrast.likenesses(self._stated, case, say)]
        likeness = "\n".join(filter(None, alike)) or say("no_likeness")
        yield (
            say("likeness"),
            f"{say('weak_hint')}\n{likeness}" if hit.match == "weak" else likeness,
        )
        unlike = contrast.differences(self._stated, case, say) if self.draft.facts else ()
        yield say("differences"), "\n".join(unlike) or say("no_difference")

    def _comparison(self) -> None:
        """Only criminal judgments have amounts and circumstances that are read."""
        say, entries = self.say, self.draft.entries
        if not (entries and self.draft.facts):
            return
        if any(own.hit.case.defendants for own in entries):
            head = [say("cases"), say("amounts"), say("circumstances"), say("outcome")]
            rows = [[say("the_matter"), *self._stated.cells(say), "—"]]
            rows += [[self._name(e), *r] for e in entries for r in contrast.rows(e.hit.case, say)]
        else:
            head = [say("cases"), say("subject"), say("particulars"), say("outcome")]
            rows = [[say("the_matter"), "—", say.joined(self._stated.particulars) or "—", "—"]]
            rows += [
                [self._name(own), *contrast.suit(self._stated, own.hit.case, say)]
                for own in entries
            ]
        self.pages.heading(say("report_comparison"), 2)
        self.pages.text(say("report_comparison_hint"))
        self.pages.grid([head, *rows], (2.2, 3.4, 4.6, 5.8))

    def _stances(self) -> None:
        say = self.say
        for issue in self.draft.issues:
            held = [(own, own.stances[issue]) for own in self.draft.entries if issue in own.stances]
            rows = [
                (
                    f"{say(f'stance_{stance}')}\n{self._name(own)}",
                    say("quote", excerpts.joined(found.sentences, own.hit.case.text)),
                )
                for stance in _STANCES
                for own, found in held
                if found.stance == stance and found.sentences
            ]
            if not rows:
                continue
            if silent := [self._name(own) for own, found in held if not found.sentences]:
                rows.append((say("stance_silent"), say.joined(silent)))
            self.pages.heading(say("report_stances", issue), 2)
            self.pages.text(say("stance_hint"))
            self.pages.fields(rows)

    def _statistics(self) -> None:
        say, basis = self.say, self.draft.basis
        if not (basis and self.report.statistics and len(self.library)):
            return
        issue = None if basis.text or basis.like else basis.issue  # it would skew the sample
        filters = Filters(kind=basis.filters.kind)
        found = self.library.statistics(
            replace(basis, issue=issue, k=None, within=None, filters=filters)
        )
        lines = [*statistics.lines(found, say)]
        # Figures from a few of the cases would pass for figures of them all.
        if 2 * found.uncounted < found.disputes:
            notes = (translate(note, say.language) for note in found.notes)
            self.pages.heading(say("report_statistics"), 2)
            self.pages.text("\n".join(note[:1].upper() + note[1:] for note in notes))
            rows = [[line.measure, line.value, f"{line.n:,}"] for line in lines]
            self.pages.grid([[say("measure"), say("value"), say("base")], *rows], (6, 8, 2))

    def _name(self, entry: Entry) -> str:
        return self.say("case_n", self._numbers[entry.hit.id])

    def _remarks(self, case_id: str) -> Remarks:
        return self.report.remarks.get(case_id, Remarks(name=case_id))


def _law(own: InferredProvision, say: Wording) -> Iterator[str]:
    yield own.text or say("not_loaded")
    if own.is_of_day is False and own.edition:
        yield say("other_edition", own.edition)
    for day, note in own.amendments:
        yield say("amended", day) + (note[say.language] if note else "")
    for key, others in (("successor", own.successors), ("predecessor", own.predecessors)):
        for other in others:
            change = say(f"change_{other.change or 'unknown'}")
            yield say(key, say.provision(other.provision), say(other.origin), change)
            if other.note:
                yield other.note[say.language]
    if own.status.has_ended and not own.successors:
        yield say("no_successor" if own.has_no_successor else "successor_unknown")


def _identity(case: Case, say: Wording) -> Sequence[str]:
    numbers = (case.guiding_number, case.case_number or case.database_number)
    number = "\n".join(filter(None, numbers))
    return [str(value or say("unknown")) for value in (number, case.court, case.date)]
