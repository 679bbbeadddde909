"""Whether the library has a cited case, whether it stands, and whether it has the quoted words."""

import datetime
from collections.abc import Sequence
from functools import cache

from casekin.backend.interfaces import TAGS, Condition
from casekin.core.checks import CheckedCitation, CheckedQuotation, Reference, Verdict
from casekin.core.messages import Message
from casekin.core.records import UPSETTING, Case, Precedent
from casekin.index.fields import CITED_AS, name_tag
from casekin.index.snapshot import Snapshot
from casekin.search.history import histories
from casekin.search.quotations import Source

_MOST_NAMESAKES = 20
_AROUND = 60  # characters beside a citation, in which a draft says whose judgment it is


class CaseChecker:
    def __init__(
        self, snapshot: Snapshot, day: datetime.date, text: str, references: Sequence[Reference]
    ) -> None:
        self._store, self._law, self._day, self._text = snapshot.store, snapshot.law, day, text
        cited = (own.cited for own in references if isinstance(own.cited, Precedent))
        self._keys = {key for precedent in cited for key in precedent.keys}
        self._tagged = cache(self._read_tagged)
        self._source = cache(lambda text: Source(text, self._law))
        self._upsets: dict[str, list[tuple[Case, Message]]] = {}

    def check(self, precedent: Precedent, reference: Reference) -> CheckedCitation:
        words = reference.quoted.span.of(self._text) if reference.quoted else None
        start, end = precedent.span
        context = self._text[max(0, start - _AROUND) : end + _AROUND]
        tagged = self._tagged(*(CITED_AS + key for key in precedent.keys))
        tagged = tagged or self._tagged(name_tag(precedent.name, self._law) or "")
        fits = [(self._law.is_cited_as(case, precedent, context), case) for case in tagged]
        fit, case = max(fits, key=lambda own: (own[0] is True, own[0] is None), default=(0, None))
        if not case or fit is False:
            return CheckedCitation(
                name=precedent.name,
                span=precedent.span,
                status="not in the library",
                verdict="unverified",
                quotation=CheckedQuotation(text=words, status="not checked") if words else None,
                notes=(Message("check_namesake", case=_named(case)),) if case else (),
            )
        upsets = self._upsetting(case)
        by_then = [by for by, _ in upsets if not by.date or by.date <= self._day]
        is_told = any(self._keys.intersection(self._law.precedent_keys(by)) for by in by_then)
        quotation = self._source(case.text).compare(words).quotation if words else None
        notes = [Message("worded", text=_named(case)), *(said for _, said in upsets)]
        verdict: Verdict = "ok"
        if upsets or (quotation and quotation.status != "matches"):
            verdict = "unverified"
        if by_then and (is_told or reference.is_historical):
            notes.append(Message("check_upset_told"))
        elif by_then:
            verdict = "wrong"
        if quotation and quotation.status == "differs":
            verdict = "wrong"
        if not fit:
            verdict = "unverified"
            notes.append(Message("check_maybe_namesake"))
        return CheckedCitation(
            name=precedent.name,
            span=precedent.span,
            status="upset" if by_then else "found",
            verdict=verdict,
            case=case,
            quotation=quotation,
            notes=tuple(notes),
        )

    def _read_tagged(self, *tags: str) -> list[Case]:
        ids = sorted(self._store.index.match([Condition(TAGS, "is", tags)]))
        return [*self._store.cases.read(ids[:_MOST_NAMESAKES])]

    def _upsetting(self, case: Case) -> list[tuple[Case, Message]]:
        """The later judgments that upset or overrule a case, each with the words for that."""
        if case.id not in self._upsets:
            history = histories([case], self._store, self._law)[case.id]
            keys = self._law.precedent_keys(case)
            found = [
                (other.case, history.finality)
                for other in history.instances
                if history.finality in UPSETTING
                and any(r.key in keys and r.effect == history.finality for r in other.case.reviews)
            ]
            found += [(treated.by, treated.kind) for treated in history.overruled]
            self._upsets[case.id] = [
                (by, Message("check_" + effect.replace(" ", "_"), by=_named(by)))
                for by, effect in found
            ]
        return self._upsets[case.id]


def _named(case: Case) -> str:
    return " ".join(map(str, filter(None, (case.title, case.court, case.case_number, case.date))))
