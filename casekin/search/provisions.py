"""A provision as it is shown: its text, its place, its successors, and what refers to it."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from casekin.backend.interfaces import TAGS, Condition
from casekin.core.errors import UnknownProvisionError
from casekin.core.messages import Message
from casekin.core.records import Article, Counterpart, Provision
from casekin.core.results import InferredProvision, References, Stretch, Successor
from casekin.graph import nodes
from casekin.index.snapshot import Snapshot
from casekin.law.dated import DatedLaw
from casekin.search.difference import difference, is_same_wording

_LONGEST_NAME = 80  # characters
_READ_CASES, _SHOWN_CASES = 200, 20


@dataclass(frozen=True)
class Provisions:
    snapshot: Snapshot
    dated: DatedLaw

    def named(self, text: str) -> Provision | None:
        """The provision that a query is the name of. A sentence may end in one, and is none.

        A name without a numbering means that of the day in question.
        """
        law = self.snapshot.law
        text = law.normalise(text).strip(" \n。.?？") if len(text) <= _LONGEST_NAME else ""
        if not (provision := law.find_provision(text)):
            return None
        is_exact = text.replace("：", ":") == str(provision)
        return self.dated.meant(provision) if is_exact or self._is_known(provision) else None

    def mentioned(self, text: str) -> list[Provision]:
        """The provisions of known acts that a normalised question names."""
        readings = self.snapshot.law.possible_provisions(text)
        found = (next(filter(self._is_known, own), None) for own in readings)
        return [*dict.fromkeys(self.dated.meant(provision) for provision in found if provision)]

    def _is_known(self, provision: Provision) -> bool:
        store, meant = self.snapshot.store, self.dated.meant(provision)
        if store.statutes.has(provision.act) or self.dated.status(meant).state != "unknown":
            return True
        return store.has_tag(nodes.node(nodes.PROVISION, replace(provision, version=None)))

    def article(self, provision: Provision, on: datetime.date | None) -> Article | None:
        editions = self.snapshot.store.statutes.articles(provision.act, provision.article)
        return self.snapshot.law.article_in_force(provision, on, editions)

    def inferred(self, chances: Mapping[str, float], facts: str) -> tuple[InferredProvision, ...]:
        """Each with the other rule, if any, that held when the `facts` began."""
        law, found = self.snapshot.law, []
        year = min(law.stated_years(law.normalise(facts)), default=None)
        for provision, chance in zip(map(Provision.parse, chances), chances.values(), strict=True):
            article = self._text(provision)
            links = self._earlier_rules(provision, datetime.date(year, 1, 1)) if year else ()
            shown = self._shown(provision, chance, article)
            found.append(replace(shown, predecessors=self._predecessors(links, article)))
        return tuple(found)

    def _earlier_rules(self, provision: Provision, day: datetime.date) -> list[Counterpart]:
        """An offence is tried under the code of its day, even where the words have stayed."""
        law = self.snapshot.law
        if day >= self.dated.day or law.status(provision, day).state != "not yet in force":
            return []
        is_offence = law.is_criminal(provision) and law.role(provision) == "substantive"
        return [
            link
            for link in law.predecessors(provision)
            if (is_offence or link.change == "changed")
            and law.status(link.provision, day).state == "in force"
        ]

    def cited(self, provision: Provision, on: datetime.date | None) -> InferredProvision:
        """By a judgment of that day: with the text of that day, and what became of it since."""
        law, day = self.snapshot.law, self.dated.day
        then, now = self.article(provision, on), self.article(provision, day)
        amendments = tuple(law.amendments(provision, on or day, day))
        is_of_day = law.is_of_day(then, on) if then else None
        is_comparable = amendments and is_of_day and then != now
        return replace(
            self._shown(provision, 1.0, then),
            is_of_day=is_of_day,
            amendments=amendments,
            difference=difference(then.text, now.text) if then and now and is_comparable else (),
        )

    def look_up(self, provision: Provision) -> InferredProvision:
        law, store = self.snapshot.law, self.snapshot.store
        mentioning = store.statutes.mentioning(provision.act)
        referring = [
            article for article in mentioning if provision in law.cross_references(article)
        ]
        referring.sort(key=lambda article: article.edition or datetime.date.min, reverse=True)
        articles = tuple(
            self._shown(Provision(own.act, own.article, law.version_of(own)), 1.0, own)
            for own in referring
        )
        ids = sorted(store.index.match([self.citing(provision)]))
        articles_of_act = store.statutes.articles(provision.act, provision.article)
        if not (ids or articles_of_act) and store.statutes.has(provision.act):
            raise UnknownProvisionError(
                Message("no_article", act=provision.act, number=provision.article)
            )
        cases = sorted(
            store.cases.read(ids[:_READ_CASES]),
            key=lambda c: c.date or datetime.date.min,
            reverse=True,
        )
        references = References(
            articles=articles, cases=tuple(cases[:_SHOWN_CASES]), case_count=len(ids)
        )
        article = self.article(provision, self.dated.day)
        return replace(
            self._shown(provision, 1.0, article),
            predecessors=self._predecessors(law.predecessors(provision), article),
            references=references,
        )

    def citing(self, provision: Provision) -> Condition:
        """Met by a case that applies it, or the same rule under another name."""
        linked = self.snapshot.models.graph.linked(nodes.node(nodes.PROVISION, provision))
        return Condition(TAGS, "is", linked)

    def successors(self, provision: Provision) -> tuple[Successor, ...]:
        return self._successors(provision, self._text(provision))

    def _successors(self, provision: Provision, old: Article | None) -> tuple[Successor, ...]:
        links, case_id = self.dated.counterparts(provision), None
        found = self.snapshot.models.graph.successors.get(str(provision))
        if links is None and found and self.dated.status(provision).has_ended:
            name, origin, case_id = found
            links = [Counterpart(Provision.parse(name), origin, None)]
        return tuple(
            replace(self._compared(link, old, self._text(link.provision)), case_id=case_id)
            for link in links or ()
        )

    def _predecessors(
        self, links: Iterable[Counterpart], new: Article | None
    ) -> tuple[Successor, ...]:
        return tuple(
            self._compared(link, self._text(link.provision), new, is_older=True) for link in links
        )

    def _compared(
        self, link: Counterpart, old: Article | None, new: Article | None, *, is_older: bool = False
    ) -> Successor:
        own, change = old if is_older else new, link.change
        stretches: tuple[Stretch, ...] = ()
        if old and new and not is_same_wording(old.text, new.text):
            if change not in ("unchanged", "moved"):
                change, stretches = change or "reworded", difference(old.text, new.text)
        elif old and new and not change:
            change = "unchanged" if (old.act, old.article) == (new.act, new.article) else "moved"
        return Successor(
            provision=link.provision,
            origin=link.origin,
            text=own.text if own else None,
            change=change,
            note=link.note,
            difference=stretches,
        )

    def _text(self, provision: Provision) -> Article | None:
        """An act that the register lacks may have been renumbered since cases first cited it."""
        law, graph, day = self.snapshot.law, self.snapshot.models.graph, self.dated.day
        is_cited = nodes.node(nodes.PROVISION, provision) in graph.frequencies.columns
        if is_cited and not provision.version and law.status(provision, day).state == "unknown":
            return self.article(provision, graph.cited_since(provision.act))
        return self.article(provision, day)

    def _shown(
        self, provision: Provision, score: float, article: Article | None
    ) -> InferredProvision:
        law = self.snapshot.law
        return InferredProvision(
            provision=provision,
            score=score,
            status=self.dated.status(provision),
            text=article.text if article else None,
            edition=article.edition if article else None,
            is_of_day=law.is_of_day(article, self.dated.day) if article else None,
            headings=article.headings if article else (),
            successors=self._successors(provision, article),
            has_no_successor=self.dated.counterparts(provision) in ((), []),
        )
