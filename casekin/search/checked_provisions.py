"""Whether a cited provision exists, is law on the day, and has the words that a draft gives it."""

import datetime
from dataclasses import replace
from functools import cache

from casekin.core.checks import (
    CheckedCitation,
    CheckedQuotation,
    ProvisionStatus,
    Reference,
    Verdict,
)
from casekin.core.messages import LANGUAGES, Message
from casekin.core.records import Article, Citation, Provision
from casekin.search.provisions import Provisions
from casekin.search.quotations import Compared, Source

_ENDED = ("repealed", "superseded")
_WRONG = (*_ENDED, "no such article", "not yet in force")
_ALIKE = 0.8  # the share of its words from which a text is the one that was meant to be quoted
_RECENT = datetime.timedelta(days=5 * 365)  # for which an old numbering is still often meant


class ProvisionChecker:
    def __init__(self, provisions: Provisions, text: str) -> None:
        self._provisions, self._text = provisions, text
        self._dated, self._law = provisions.dated, provisions.snapshot.law
        self._loaded = cache(provisions.snapshot.store.statutes.articles)
        self._source = cache(lambda text: Source(text, self._law))
        self._article = cache(lambda provision: provisions.article(provision, self._dated.day))
        self._status = cache(self._find_status)
        self._successors = cache(provisions.successors)
        self._quotation = cache(self._compare)

    def check(self, citation: Citation, reference: Reference) -> CheckedCitation:
        provision = self._dated.meant(citation.provision)
        quotation, notes = None, []
        if quoted := reference.quoted:
            words = quoted.span.of(self._text)
            provision, quotation, said = self._quotation(provision, words, quoted.is_marked)
            notes += said
        status, article = self._status(provision), self._article(provision)
        is_sure = not reference.is_guessed
        is_excused = status in _ENDED and reference.is_historical
        is_wrong = status in _WRONG and not is_excused
        is_good = status == "in force" and (not quotation or quotation.status == "matches")
        if article:
            is_of_day = self._law.is_of_day(article, self._dated.day)
            if quotation and quotation.status == "differs":
                is_wrong |= is_of_day is not False and not reference.is_historical
                if is_of_day is False:
                    notes.append(Message("check_other_wording", edition=article.edition))
            if is_of_day and (missing := self._law.missing_part(citation, article)):
                is_wrong = True
                notes.append(Message("check_no_paragraph", number=missing[0], count=missing[1]))
        elif status == "in force":
            notes.append(Message("check_by_register"))
        if is_excused:
            notes.append(Message("check_historical"))
        if not is_sure:
            notes.append(Message("check_guessed"))
        if status == "in force" and not quotation:
            notes += self._renumbering(provision)
        if status == "not yet in force" and (instead := self._dated.in_force_instead(provision)):
            notes.append(Message("check_instead", law=[*map(self._written, instead)]))
        verdict: Verdict = "wrong" if is_wrong else "ok" if is_good else "unverified"
        return CheckedCitation(
            name=self._written(provision),
            span=citation.span,
            status=status,
            verdict=verdict if is_sure else "unverified",
            day=self._dated.status(provision).day if status != "no such article" else None,
            provision=provision,
            successors=self._successors(provision) if status in _ENDED else (),
            quotation=quotation,
            notes=tuple(notes),
        )

    def _find_status(self, provision: Provision) -> ProvisionStatus:
        state = self._dated.status(provision).state
        exists = self._law.has_article(provision, self._dated.day, self._loaded(provision.act))
        if exists is False:
            return "no such article"
        if state == "unknown":
            return "unknown" if self._article(provision) else "not loaded"
        return "not loaded" if state == "in force" and not exists else state

    def _compare(
        self, provision: Provision, words: str, is_marked: bool
    ) -> tuple[Provision, CheckedQuotation | None, list[Message]]:
        """The words may show that an earlier numbering is meant."""
        article = self._article(provision)
        own = self._source(article.text).compare(words) if article else None
        if own and own.quotation.status != "differs":
            return provision, own.quotation, []
        notes = []
        if found := self._elsewhere(provision, words, own):
            other, compared = found
            named = Provision(other.act, other.article, self._law.version_of(other))
            if named == provision:
                notes.append(Message("check_wording_of", edition=other.edition))
            elif named.article == provision.article and self._dated.status(named).has_ended:
                return named, compared.quotation, [Message("check_old_numbering")]
            elif own or self._status(provision) == "no such article":
                notes.append(Message("check_words_of", law=self._dated.marked(named)))
        elif not is_marked and (not own or own.share < _ALIKE):
            if own:
                notes.append(Message("check_paraphrase"))
            own = None
        unchecked = CheckedQuotation(text=words, status="not checked")
        return provision, own.quotation if own else unchecked, notes

    def _elsewhere(
        self, provision: Provision, words: str, own: Compared | None
    ) -> tuple[Article, Compared] | None:
        """The article, in any loaded edition of the act, that has the words better."""
        pairs = {words[start : start + 4] for start in range(0, len(words) - 3, 2)}
        likely = [
            article
            for article in self._loaded(provision.act)
            if 2 * sum(pair in article.text for pair in pairs) > len(pairs)
        ]
        found = [(article, self._source(article.text).compare(words)) for article in likely[:20]]
        least = max(_ALIKE, own.share if own else 0)
        return max(
            (pair for pair in found if pair[1].share > least),
            key=lambda pair: (
                pair[1].share,
                pair[0].article == provision.article,
                pair[0].edition or datetime.date.min,
            ),
            default=None,
        )

    def _renumbering(self, provision: Provision) -> list[Message]:
        """A number from memory is often the one that the rule had until lately."""
        unnamed = replace(provision, version=None)
        day = max(self._dated.day, datetime.date.min + _RECENT) - _RECENT
        old = self._law.in_edition(unnamed, day)
        now = self._dated.in_force_instead(old) if self._dated.status(old).has_ended else []
        if not now or provision in now:
            return []
        return [Message("check_renumbered", old=self._written(old), now=[*map(self._written, now)])]

    def _written(self, provision: Provision) -> Message:
        written = {own: self._law.write_provision(provision, own) for own in LANGUAGES}
        return Message("worded", text=written)
