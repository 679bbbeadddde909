"""The part of the knowledge graph that lies between cases, in the form that a search needs.

A case is a vector over these nodes, so graph similarity is a dot product.
"""

import datetime
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from casekin.core.records import Case, Extraction
from casekin.graph import edges, nodes
from casekin.graph.edges import Graph
from casekin.law import LegalSystem, legal_system
from casekin.numerics.bundle import Bundle
from casekin.numerics.vocabulary import Vocabulary

# What a node passes to the one above it, and how many levels it climbs.
_PASSED_UP = 0.4
_LEVELS = 2
# Common offences are damped by this power of their idf. Tuned on same-offence@10.
_IDF_POWER = 0.5
# What the cosines of two cases' elements and precedents count beside that of their law. Tuned on
# held-out cases, where the laws that a query's elements indicate added nothing more.
_ELEMENTS, _PRECEDENTS = 0.3, 0.15
# A civil case cites many provisions, and each court other ones. So having the very same cause
# counts apart from them, this much. Tuned on same-cause@10.
_SAME_CAUSE = 1.6


@dataclass(frozen=True)
class LawGraph:
    parents: Mapping[str, str]
    # From each entity to the laws that it indicates, each with its share and its description.
    indications: Mapping[str, Mapping[str, tuple[float, str]]]
    first_cited: Mapping[str, str]  # from each act to the ISO date of the first case to cite it
    # The links that the register lacks: today's provision, the origin and any quoting case.
    successors: Mapping[str, tuple[str, str, str | None]]
    layer: str
    jurisdiction: str
    frequencies: Vocabulary

    @classmethod
    def of(cls, graph: Graph, cases: Sequence[Case], layer: str, law: LegalSystem) -> "LawGraph":
        parents: dict[str, str] = {}
        indications: defaultdict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
        for head, tail, edge in graph.edges(data=True):
            if edge["relation"] in (edges.PART_OF, edges.IS_A):
                parents[head] = tail
            elif edge["relation"] == edges.INDICATES:
                indications[head][tail] = edge["share"], edge["description"]
        draft = cls(
            parents,
            dict(indications),
            graph.graph["first_cited"],
            graph.graph["successors"],
            layer,
            law.JURISDICTION,
            Vocabulary.of([]),
        )
        reached = []
        for case in cases:
            stated = edges.tails(graph, nodes.node(nodes.CASE, case.id), edges.STATES)
            entities = [node for node in stated if nodes.kind_of(node) in nodes.ELEMENTS]
            seeds = [*nodes.law_of(case, law), *entities, *nodes.precedents_of(case)]
            rules = (rule for seed in seeds for rule in draft.rules(seed))
            reached.append({above: None for rule in rules for above in draft.climb(rule)})
        return replace(draft, frequencies=Vocabulary.of(reached))

    def place(self, seeds: Mapping[str, float]) -> dict[str, float]:
        """The unit vector of a case or query that is tied to these nodes."""
        weights: dict[str, float] = {}
        for seed, weight in self._ruled(seeds):
            for level, node in enumerate(self.climb(seed)):
                # A node above several seeds takes the strongest, so that it never outweighs them.
                passed = weight * _PASSED_UP**level * self.frequencies.idf_of(node) ** _IDF_POWER
                weights[node] = max(weights.get(node, 0.0), passed)
        length = math.hypot(*weights.values())
        return {node: weight / length for node, weight in weights.items()}

    def place_beside_law(
        self, elements: Iterable[str], precedents: Iterable[str]
    ) -> dict[str, float]:
        """Each group has its own length, so a case's many elements do not drown its law."""
        return {
            node: weight * share**0.5
            for group, share in ((elements, _ELEMENTS), (precedents, _PRECEDENTS))
            for node, weight in self.place(dict.fromkeys(group, 1.0)).items()
        }

    def elements(self, extraction: Extraction, law: LegalSystem) -> list[str]:
        """The nodes of those entities that the graph knows."""
        origins = edges.origins_up_to(self.layer)
        found = (nodes.element_of(e, law) for e in extraction.entities if e.origin in origins)
        known = (node for node in found if node in self.frequencies.columns)
        return [node for node in dict.fromkeys(known) if nodes.kind_of(node) in nodes.ELEMENTS]

    def rules(self, node: str) -> Sequence[str]:
        """What stands for a node in a vector, so that one rule has one place in all editions."""
        if nodes.kind_of(node) != nodes.PROVISION or not self._joins_editions:
            return [node]
        if found := self.successors.get(nodes.name_of(node)):
            return [nodes.node(nodes.PROVISION, found[0])]
        return _standing_for(node, self.jurisdiction)

    def linked(self, node: str) -> list[str]:
        """The node, and the provisions of all editions that share a rule with it."""
        if nodes.kind_of(node) != nodes.PROVISION:
            return [node]
        law, rules = legal_system(self.jurisdiction), self.rules(node)
        related = [
            str(link.provision)
            for rule in map(nodes.provision_of, rules)
            for link in (
                *law.predecessors(rule),
                *(law.counterparts(rule, datetime.date.max) or ()),
            )
        ]
        others = (nodes.node(nodes.PROVISION, name) for name in (*related, *self.successors))
        sharing = (other for other in others if not set(rules).isdisjoint(self.rules(other)))
        return list(dict.fromkeys([node, *rules, *sharing]))

    @cached_property
    def _joins_editions(self) -> bool:
        return edges.TABLE in edges.origins_up_to(self.layer)

    def climb(self, node: str) -> list[str]:
        line = [node]
        while len(line) <= _LEVELS and line[-1] in self.parents:
            line.append(self.parents[line[-1]])
        return line

    def cited_since(self, act: str) -> datetime.date | None:
        """An inferred provision stands for all its citations, so its text must fit the oldest."""
        day = self.first_cited.get(act)
        return datetime.date.fromisoformat(day) if day else None

    def _ruled(self, seeds: Mapping[str, float]) -> Iterator[tuple[str, float]]:
        for seed, weight in seeds.items():
            rules = self.rules(seed)
            yield from ((rule, weight / len(rules) ** 0.5) for rule in rules)

    def store(self, bundle: Bundle) -> None:
        fields = ("parents", "indications", "first_cited", "successors", "layer", "jurisdiction")
        bundle.values["graph"] = {name: getattr(self, name) for name in fields}
        self.frequencies.store(bundle, "graph-nodes")

    @classmethod
    def restore(cls, bundle: Bundle) -> "LawGraph":
        return cls(frequencies=Vocabulary.restore(bundle, "graph-nodes"), **bundle.values["graph"])


@lru_cache(maxsize=20_000)
def _standing_for(node: str, jurisdiction: str) -> Sequence[str]:
    standing = legal_system(jurisdiction).standing_for(nodes.provision_of(node))
    return [nodes.node(nodes.PROVISION, provision) for provision in standing]


def by_cause(law: Mapping[str, float]) -> dict[str, float]:
    """The nodes that only cases with the same cause share."""
    causes = nodes.of_kind(law, nodes.CAUSE)
    return {f"filed as/{nodes.name_of(node)}": law[node] * _SAME_CAUSE**0.5 for node in causes}
