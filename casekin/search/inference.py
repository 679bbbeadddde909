"""Find a query's law: by the models of charges and causes, and among the loaded articles."""

from dataclasses import dataclass

import numpy as np

from casekin.core.records import Analysed, Floats
from casekin.graph import nodes
from casekin.graph.inference import WHOLE_FACTS_WORDS, likeliest
from casekin.graph.joining import InferredLaw, infer_law
from casekin.graph.mixing import with_kbert
from casekin.index.snapshot import Snapshot
from casekin.law.dated import DatedLaw
from casekin.retriever.article_chances import DEPTH, article_chances
from casekin.retriever.articles import (
    FIELDS,
    article_document,
    article_query,
    first_scores,
    full_text,
)
from casekin.retriever.provisions import (
    MEANING_WEIGHT,
    TUNED_MEANING_WEIGHT,
    joined_chances,
    with_meaning,
    with_reading,
)

JOINED = 30  # provisions from each side
_NEAREST = 10  # articles that an encoder adds to the candidates
_SURELY_CRIMINAL = 0.9
# With so many cases that cite it, a provision not known to be in force has half its chance.
_FEW_CASES = 3
_FEW_WORDS = 8
_QUESTION_WORDS = 60  # models that have learnt from questions read no longer text
_NAMED = 0.8  # the chance of a named doctrine's article in a criminal matter; it is not fitted


@dataclass(frozen=True)
class LawFinder:
    snapshot: Snapshot
    dated: DatedLaw

    def by_models(self, text: Analysed, kind: str | None) -> InferredLaw:
        snapshot, kbert = self.snapshot, self.snapshot.kbert
        inferred = infer_law(text, JOINED, kind, snapshot.law, snapshot.models.law_model)
        # It knows no kinds, and would bring back what the user has ruled out.
        return with_kbert(inferred, text, kbert, JOINED) if kbert and not kind else inferred

    def with_articles(self, text: Analysed, inferred: InferredLaw, most: int) -> dict[str, float]:
        """The likeliest provisions, the day's where it is loaded, and then charges and causes."""
        chances = self._in_force(self._without_strays(inferred.chances, len(text.terms)))
        # The articles add nothing to the whole facts of an offence, whose charge names its own.
        is_offence = (
            len(text.terms) >= WHOLE_FACTS_WORDS and inferred.kinds["criminal"] > _SURELY_CRIMINAL
        )
        if not is_offence and (found := self._in_force(self._articles(text))):
            chances |= self._joined(found, chances, inferred, len(text.terms))
            chances |= self._reread(text, chances)
        return likeliest(_higher(chances, self._doctrines(text, inferred)), most)

    def with_issue(
        self, chances: dict[str, float], issue: Analysed, inferred: InferredLaw, most: int
    ) -> dict[str, float]:
        """Adds the articles on the issue itself, in the matter's kind of law."""
        found = self._in_force(self._articles(issue))
        own = self._joined(found, {}, inferred, len(issue.terms)) if found else {}
        return likeliest(_higher(_higher(chances, own), self._doctrines(issue, inferred)), most)

    def _reread(self, text: Analysed, chances: dict[str, float]) -> dict[str, float]:
        snapshot, law = self.snapshot, self.snapshot.law
        if len(text.terms) >= _QUESTION_WORDS or not (model := snapshot.cross_encoder):
            return {}
        texts = {}
        for node in nodes.of_kind(likeliest(chances, JOINED), nodes.PROVISION):
            provision = nodes.provision_of(node)
            editions = snapshot.store.statutes.articles(provision.act, provision.article)
            if article := law.article_in_force(provision, self.dated.day, editions):
                texts[node] = full_text(article_document(article, law), law)
        if not texts:
            return {}
        logits = model.logits(text.text, [*texts.values()])
        moved = with_reading(np.array([chances[node] for node in texts]), logits)
        return dict(zip(texts, moved.tolist(), strict=True))

    def _doctrines(self, text: Analysed, inferred: InferredLaw) -> dict[str, float]:
        """A few words that name a doctrine ask about it. Whole facts may only recite a plea."""
        if len(text.terms) > _FEW_WORDS:
            return {}
        table = self.snapshot.law.usage().doctrines
        named = [name for name in table if name in text.text]
        return {
            nodes.node(nodes.PROVISION, table[name]): _NAMED * _criminal_share(inferred)
            for name in named
            if not any(name in longer for longer in named if longer != name)
        }

    def _without_strays(self, chances: dict[str, float], words: int) -> dict[str, float]:
        """One court may cite a local notice, and a question's cause is no sign of that."""
        cited, brevity = self.snapshot.models.graph.frequencies, 1 - words / WHOLE_FACTS_WORDS
        kept = dict(chances)
        for node in nodes.of_kind(chances, nodes.PROVISION) if brevity > 0 else ():
            column = cited.columns.get(node)
            if column is None or self.dated.status(nodes.provision_of(node)).state == "in force":
                continue
            kept[node] *= 1 - brevity * _FEW_CASES / (int(cited.frequencies[column]) + _FEW_CASES)
        return kept

    def _joined(
        self,
        by_words: dict[str, float],
        by_models: dict[str, float],
        inferred: InferredLaw,
        words: int,
    ) -> dict[str, float]:
        """The words have no say in an article that is not loaded."""
        law, statutes = self.snapshot.law, self.snapshot.store.statutes
        others = {
            n: nodes.provision_of(n)
            for n in nodes.of_kind(by_models, nodes.PROVISION)
            if n not in by_words
        }
        names = [
            *by_words,
            *(n for n, own in others.items() if statutes.articles(own.act, own.article)),
        ]
        criminal = _criminal_share(inferred)
        fits = {None: 1, True: criminal, False: 1 - criminal}
        columns = (
            [by_words.get(name, 0) for name in names],
            [by_models.get(name, 0) for name in names],
            [fits[law.is_criminal(nodes.provision_of(name))] for name in names],
        )
        a, b, fit = np.array(columns, float)
        return dict(zip(names, joined_chances(a, b, fit, words).tolist(), strict=True))

    def _in_force(self, chances: dict[str, float]) -> dict[str, float]:
        """Old judgments teach old law. Its successors take its chance, if they are loaded.

        Law that came after the day in question gives its chance to what it replaced, or loses it.
        """
        moved: dict[str, float] = {}
        for node, chance in chances.items():
            for rule in self._of_the_day(node):
                moved[rule] = max(moved.get(rule, 0.0), chance)
        return moved

    def _of_the_day(self, node: str) -> list[str]:
        if nodes.kind_of(node) != nodes.PROVISION:
            return [node]
        provision = nodes.provision_of(node)
        status = self.dated.system.status(provision, self.dated.day)
        if status.state in ("in force", "unknown"):
            return [node]
        instead = self.dated.in_force_instead(provision)
        if status.has_ended:
            instead = [own for own in instead if self.snapshot.store.statutes.has(own.act)]
            instead = instead or [provision]
        return [nodes.node(nodes.PROVISION, own) for own in instead]

    def _articles(self, text: Analysed) -> dict[str, float]:
        snapshot, law = self.snapshot, self.snapshot.law
        if not (index := snapshot.articles):
            return {}
        query = article_query(text.text, law)
        transformer, weight = snapshot.transformer, MEANING_WEIGHT
        if tuned := snapshot.question_encoder:
            transformer = tuned if len(text.terms) < _QUESTION_WORDS else None
            weight = TUNED_MEANING_WEIGHT
        scores = index.scores(query.bags)
        rows = _best(first_scores(scores, index.priors), DEPTH)
        if transformer:
            cosines = index.cosines(transformer.encode([text], queries=True)[0])
            rows = [*dict.fromkeys(rows + _best(cosines, _NEAREST))]
        documents = [index.document(row, snapshot.store.statutes, law) for row in rows]
        chances = article_chances(
            query, documents, {name: scores[name][rows] for name in FIELDS}, law
        )
        if transformer:
            chances = with_meaning(chances, cosines[rows], weight)
        return {
            nodes.node(nodes.PROVISION, documents[place].provision): float(chances[place])
            for place in _best(chances, JOINED)
            if chances[place]
        }


def _criminal_share(inferred: InferredLaw) -> float:
    return inferred.kinds["criminal"] / (sum(inferred.kinds.values()) or 1)


def _higher(chances: dict[str, float], others: dict[str, float]) -> dict[str, float]:
    return chances | {node: max(p, chances.get(node, 0)) for node, p in others.items()}


def _best(scores: Floats, most: int) -> list[int]:
    rows = (
        np.sort(np.argpartition(-scores, most)[:most])
        if most < len(scores)
        else np.arange(len(scores))
    )
    rows = rows[np.isfinite(scores[rows])]
    return [*rows[np.argsort(-scores[rows], kind="stable")].tolist()]
