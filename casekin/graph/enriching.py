"""Complete missing links; add hypernyms and reasoned paths (G-DPR, algorithm 1, step 4)."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise, product

from casekin.graph import edges, nodes
from casekin.graph.edges import Graph, link, tails
from casekin.law import LegalSystem

# An entity indicates a law when enough of its cases apply that law, and more than by chance.
_LEAST_CASES = 3
_LEAST_SHARE = 0.3
_LEAST_LIFT = 2.0


def complete_links(graph: Graph, law: LegalSystem) -> None:
    """A charge gets its defining provision, and so does an appeal that cites no offence."""
    for charge in nodes.of_kind(graph, nodes.CHARGE):
        if definition := nodes.definition_of(charge, law):
            link(graph, charge, edges.DEFINED_BY, definition, edges.COMPLETION)
    for case in nodes.of_kind(graph, nodes.CASE):
        if not any(tails(graph, case, edges.APPLIES)):
            subjects = tails(graph, case, edges.CONCERNS)
            defined = [d for subject in subjects for d in tails(graph, subject, edges.DEFINED_BY)]
            for definition in dict.fromkeys(defined):
                link(graph, case, edges.APPLIES, definition, edges.COMPLETION)


def add_hypernyms(graph: Graph, law: LegalSystem, predicted: Mapping[str, str]) -> None:
    """Also puts a provision whose text is not loaded under its act."""
    lines: list[list[str]] = []
    for node in list(graph):
        kind, name = nodes.kind_of(node), nodes.name_of(node)
        if kind == nodes.CAUSE:
            lines.append([node, *(nodes.node(kind, up) for up in law.cause_ancestors(name))])
        elif kind in nodes.ELEMENTS and (above := law.hypernym(kind, name)):
            lines.append([node, nodes.node(kind, above)])
        elif kind == nodes.PROVISION and not any(tails(graph, node, edges.PART_OF)):
            act = nodes.node(nodes.ACT, nodes.provision_of(node).act)
            link(graph, node, edges.PART_OF, act, edges.TAXONOMY)
    for below, above in dict.fromkeys(pair for line in lines for pair in pairwise(line)):
        link(graph, below, edges.IS_A, above, edges.TAXONOMY)
    for node in nodes.of_kind(graph, nodes.BEHAVIOUR):
        # An edge to the root is left out, since every behaviour is under it.
        hypernym = predicted.get(nodes.name_of(node), law.BEHAVIOUR)
        if hypernym != law.BEHAVIOUR and not any(tails(graph, node, edges.IS_A)):
            link(graph, node, edges.IS_A, nodes.node(nodes.BEHAVIOUR, hypernym), edges.CLASSIFIER)


def add_reasoned_paths(graph: Graph) -> None:
    """Shorten entity ← case → law, where it recurs, to an edge with its `share` of the cases."""
    cases = nodes.of_kind(graph, nodes.CASE)
    alone: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for case in cases:
        stated = tails(graph, case, edges.STATES)
        entities = [node for node in stated if nodes.kind_of(node) in nodes.ELEMENTS]
        laws = list(tails(graph, case, edges.APPLIES, edges.CONCERNS))
        alone.update(entities + laws)
        together.update(product(entities, laws))
    for (entity, law), count in together.items():
        share = count / alone[entity]
        if count >= _LEAST_CASES and share >= max(
            _LEAST_SHARE, _LEAST_LIFT * alone[law] / len(cases)
        ):
            link(graph, entity, edges.INDICATES, law, edges.REASONING, count)
            graph[entity][law][edges.key_of(edges.INDICATES, edges.REASONING)]["share"] = share
