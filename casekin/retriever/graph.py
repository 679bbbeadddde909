"""Place a query in the graph: at the law inferred from it, as corrected by the user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casekin.graph import nodes
from casekin.graph.network import LawGraph, by_cause
from casekin.law import LegalSystem

FAIR_CHANCE = 0.1  # less likely law is not shown, and is no reason
# What is left of the inferred law's scores once the user has assumed some.
_BESIDE_ASSUMED = 0.1
# An excluded node counts against a case, since the other signals would keep it on top.
_AGAINST_EXCLUDED = -0.5
# Below this probability of its likeliest law, a query's place in the graph counts for less.
_SURE = 0.3
# This power of the probabilities lets a likely second offence count. Tuned on held-out cases.
_FLATTER = 0.75


@dataclass(frozen=True)
class QueryLaw:
    """Graph nodes with their probabilities, best first."""

    scores: Mapping[str, float]
    assumed: Sequence[str] = ()
    excluded: Sequence[str] = ()

    def corrected(
        self, assume: Sequence[str], exclude: Sequence[str], graph: LawGraph, law: LegalSystem
    ) -> "QueryLaw":
        if not (assume or exclude):
            return self
        known = list(dict.fromkeys([*self.scores, *graph.frequencies.names]))
        assumed = _implied(assume, known, law)
        exclude = [
            linked for node in exclude for linked in graph.linked(node) if linked not in assume
        ]
        excluded = _implied(exclude, known, law)
        narrower = [
            n for n in known if nodes.kind_of(n) == nodes.CAUSE and _is_under(n, exclude, law)
        ]
        # Charges may share an article: it stays for one that is assumed or still plausible.
        wanted = {
            nodes.definition_of(node, law)
            for node, score in self.scores.items()
            if score >= FAIR_CHANCE and node not in excluded
        }
        ruled_out = [n for n in excluded + narrower if n in exclude or n not in {*assumed, *wanted}]
        kept = [node for node in assumed if node not in ruled_out]
        share = _BESIDE_ASSUMED if kept else 1.0
        left = {
            n: score * share for n, score in self._given_not(ruled_out).items() if n not in kept
        }
        return QueryLaw(dict.fromkeys(kept, 1.0) | left, kept, ruled_out)

    def _given_not(self, ruled_out: Sequence[str]) -> dict[str, float]:
        """Each head's other labels share the probability of those that are ruled out."""
        scores: dict[str, float] = {}
        for is_provision in (True, False):
            head = {
                n: s
                for n, s in self.scores.items()
                if (nodes.kind_of(n) == nodes.PROVISION) == is_provision
            }
            left = {node: score for node, score in head.items() if node not in ruled_out}
            rest = max(1 - sum(head.values()), 0) + sum(left.values())
            scores |= {
                node: score / rest if rest and left != head else score
                for node, score in left.items()
            }
        return scores

    def vector(self, graph: LawGraph) -> dict[str, float]:
        placed = graph.place({n: score**_FLATTER for n, score in self.scores.items() if score})
        trust = min(1.0, max(self.scores.values(), default=0.0) / _SURE)
        trusted = {node: weight * trust for node, weight in placed.items()}
        # A cause that is only inferred must not outweigh what the user has assumed.
        scores = {node: self.scores[node] for node in self.assumed} or self.scores
        causes = by_cause({node: score**0.5 for node, score in scores.items() if score})
        return trusted | causes | dict.fromkeys(self.excluded, _AGAINST_EXCLUDED)

    @property
    def is_civil(self) -> bool:
        """Or administrative: whether a cause of action is likelier than a charge."""
        causes, charges = (sum(self.of_kind(kind).values()) for kind in (nodes.CAUSE, nodes.CHARGE))
        return causes > charges

    def of_kind(self, kind: str) -> dict[str, float]:
        scores = self.scores.items()
        return {nodes.name_of(node): score for node, score in scores if nodes.kind_of(node) == kind}


def _implied(named: Sequence[str], known: Sequence[str], law: LegalSystem) -> list[str]:
    """A charge brings its provision, and a provision its charges."""
    implied = list(named)
    implied += filter(None, (nodes.definition_of(node, law) for node in named))
    implied += [node for node in known if nodes.definition_of(node, law) in named]
    return list(dict.fromkeys(implied))


def _is_under(cause: str, others: Sequence[str], law: LegalSystem) -> bool:
    return any(
        nodes.node(nodes.CAUSE, up) in others for up in law.cause_ancestors(nodes.name_of(cause))
    )
