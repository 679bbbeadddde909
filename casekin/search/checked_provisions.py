"""Whether a cited provision exists, is law on the day, and has the words that a draft gives it."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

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


class _Held(NamedTuple):
    """A quotation that was held against the `provision` that it shows to be meant."""

    provision: Provision
    quotation: CheckedQuotation | None
    is_wrong: bool
    notes: Sequence[Message] = ()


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
        held = _Held(provision, None, False)
        if quoted := reference.quoted:
            held = self._quotation(provision, quoted.span.of(self._text), quoted.is_marked)
        provision, quotation, notes = held.provision, held.quotation, [*held.notes]
        status = self._status(provision)
        article = self._article(provision) if provision.article else None
        is_sure = not reference.is_guessed
        is_excused = status in _ENDED and reference.is_historical
        is_wrong = status in _WRONG and not is_excused
        is_good = status == "in force" and (not quotation or quotation.status == "matches")
        day = self._dated.day
        if not (
            reference.is_historical and self._law.amendments(provision, datetime.date.min, day)
        ):
            is_wrong |= held.is_wrong
        missing = article and self._law.missing_part(citation, article)
        if article and missing and self._law.is_of_day(article, day):
            is_wrong = True
            notes.append(Message("check_no_paragraph", number=missing[0], count=missing[1]))
        if status == "in force" and not article:
            notes.append(Message("check_by_register"))
        if provision.version == "unknown":
            notes.append(Message("check_which_edition"))
        if not provision.article and (heirs := self._law.successor_acts(provision)):
            notes.append(Message("check_now", law=[*dict.fromkeys(act for act, _ in heirs)]))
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
            successors=self._successors(provision)
            if status in _ENDED and provision.article
            else (),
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

    def _compare(self, provision: Provision, words: str, is_marked: bool) -> _Held:
        """The words may show that another article, or an earlier numbering, is meant."""
        article = self._article(provision)
        own = self._source(article.text).compare(words) if article else None
        if own and own.quotation.status != "differs":
            return _Held(provision, own.quotation, False)
        notes, is_another = [], False
        if found := self._elsewhere(provision, words, own):
            other, compared = found
            named = Provision(other.act, other.article, self._law.version_of(other))
            if named == provision:
                notes.append(Message("check_wording_of", edition=other.edition))
            elif named.article == provision.article and self._dated.status(named).has_ended:
                return _Held(named, compared.quotation, False, [Message("check_old_numbering")])
            elif own or self._status(provision) == "no such article":
                notes.append(Message("check_words_of", law=self._dated.marked(named)))
                is_another = named.article != provision.article
        if not (article and own):
            return _Held(
                provision, CheckedQuotation(text=words, status="not checked"), False, notes
            )
        if is_another or self._source(article.text).is_foreign(words):
            return _Held(provision, own.quotation, True, notes)
        if not is_marked and own.share < _ALIKE:
            return _Held(provision, own.quotation, False, [*notes, Message("check_paraphrase")])
        if self._law.is_of_day(article, self._dated.day) is False:
            notes.append(Message("check_other_wording", edition=article.edition))
            return _Held(provision, own.quotation, False, notes)
        return _Held(provision, own.quotation, True, notes)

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
        if own and own.share > _ALIKE:  # a slip, unless another has the very words
            found = [pair for pair in found if pair[1].quotation.status == "matches"]
            least = 0
        return max(
            (pair for pair in found if pair[1].share > least),
            key=lambda pair: (
                round(pair[1].share, 1),
                pair[0].article == provision.article,
                self._law.version_of(pair[0]) == provision.version,
                pair[1].share,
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
        if not provision.article:
            return Message("worded", text=provision.act)
        written = {own: self._law.write_provision(provision, own) for own in LANGUAGES}
        return Message("worded", text=written)
