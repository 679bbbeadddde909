"""A provision as it is shown: its text, its place, its successors, and what refers to it."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace

from casekin.backend.interfaces import TAGS, Condition
from casekin.core.records import Article, Provision
from casekin.core.results import InferredProvision, References, Successor
from casekin.graph import nodes
from casekin.index.snapshot import Snapshot

_LONGEST_NAME = 80  # characters
_READ_CASES, _SHOWN_CASES = 200, 20


@dataclass(frozen=True)
class Provisions:
    snapshot: Snapshot

    def named(self, text: str) -> Provision | None:
        """The provision that a query is the name of. A sentence may end in one, and is none.

        A name without a numbering means the latest that is loaded.
        """
        law, store = self.snapshot.law, self.snapshot.store
        text = law.normalise(text).strip(" \n。.?？") if len(text) <= _LONGEST_NAME else ""
        if not (provision := law.find_provision(text)):
            return None
        if latest := store.statutes.latest_of(provision.act):
            return (
                provision
                if provision.version
                else replace(provision, version=law.version_of(latest))
            )
        if store.has_tag(nodes.node(nodes.PROVISION, provision)):
            return provision
        endings = (provision.act[start:] for start in range(1, len(provision.act)))
        return (
            provision
            if law.is_act_name(provision.act) and not any(map(store.statutes.has, endings))
            else None
        )

    def article(self, provision: Provision, on: datetime.date | None) -> Article | None:
        editions = self.snapshot.store.statutes.articles(provision.act, provision.article)
        return self.snapshot.law.article_in_force(provision, on, editions)

    def inferred(self, chances: Mapping[str, float]) -> tuple[InferredProvision, ...]:
        """One that cases cite stands for all their citations, so its text must fit the oldest."""
        graph, shown = self.snapshot.models.graph, []
        for name, chance in chances.items():
            provision = Provision.parse(name)
            is_cited = nodes.node(nodes.PROVISION, name) in graph.frequencies.columns
            article = (
                self.article(provision, graph.cited_since(provision.act)) if is_cited else None
            )
            shown.append(
                self._shown(provision, chance, article or self._latest(provision, is_cited))
            )
        return tuple(shown)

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
        cases = sorted(
            store.cases.read(ids[:_READ_CASES]),
            key=lambda c: c.date or datetime.date.min,
            reverse=True,
        )
        references = References(
            articles=articles, cases=tuple(cases[:_SHOWN_CASES]), case_count=len(ids)
        )
        return replace(self._shown(provision, 1.0, self._latest(provision)), references=references)

    def citing(self, provision: Provision) -> Condition:
        """Met by a case that applies it, or the same rule under another name."""
        linked = self.snapshot.models.graph.linked(nodes.node(nodes.PROVISION, provision))
        return Condition(TAGS, "is", linked)

    def successors(self, provision: Provision) -> tuple[Successor, ...]:
        found = []
        for name, origin, case_id in self.snapshot.models.graph.successors.get(str(provision), ()):
            article = self._latest(today := Provision.parse(name))
            text = article.text if article else None
            found.append(Successor(provision=today, origin=origin, case_id=case_id, text=text))
        return tuple(found)

    def _latest(self, provision: Provision, is_cited: bool = False) -> Article | None:
        """Cases may cite an older numbering, unless the provision says which it has."""
        if (
            is_cited
            and not provision.version
            and self.snapshot.models.graph.cited_since(provision.act)
        ):
            return None
        return self.article(provision, datetime.date.max)

    def _shown(
        self, provision: Provision, score: float, article: Article | None
    ) -> InferredProvision:
        return InferredProvision(
            provision=provision,
            score=score,
            text=article.text if article else None,
            headings=article.headings if article else (),
            successors=self.successors(provision),
        )
