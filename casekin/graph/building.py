"""Build the multi-relational graph from what the texts state (G-DPR, algorithm 1, step 2)."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Protocol

from casekin.core.records import Article, Case, Extraction, Provision, Span
from casekin.graph import edges, nodes
from casekin.graph.edges import Graph, link
from casekin.graph.succession import Matcher, find_links
from casekin.law import LegalSystem, rules


class Statutes(Protocol):
    def articles(self, act: str) -> Sequence[Article]:
        """Every edition of an act's articles."""

    def extraction(self, provision: Provision) -> Extraction:
        """What an LLM has found in an article."""


def build_graph(
    cases: Iterable[tuple[Case, Extraction]], statutes: Statutes, law: LegalSystem
) -> Graph:
    """The cases, and the loaded articles of each numbering of an act that they cite."""
    import networkx

    graph = networkx.MultiDiGraph(jurisdiction=law.JURISDICTION)
    numberings: dict[tuple[str, str | None], None] = {}
    first_cited: dict[str, datetime.date] = {}
    quotations: list[tuple[Provision, str, str]] = []
    for case, extraction in cases:
        if any(_needs_link(citation.provision, law) for citation in case.citations):
            quotations += [(*quoted, case.id) for quoted in law.quotations(case)]
        _add_case(graph, case, law)
        _add_extraction(graph, nodes.node(nodes.CASE, case.id), extraction)
        for provision in case.provisions:
            numberings[provision.act, provision.version] = None
            if case.date:
                earliest = first_cited.get(provision.act, case.date)
                first_cited[provision.act] = min(case.date, earliest)
    applied = {
        tail for _, tail, relation in graph.edges(data="relation") if relation == edges.APPLIES
    }
    for act, version in numberings:
        editions = statutes.articles(act)
        for provision, article in _in_force(editions, version, first_cited.get(act), law):
            node = _add_article(graph, provision, article, law)
            if node in applied:
                found = rules.extract(article.text, [Span(0, len(article.text))], law)
                _add_extraction(graph, node, found.joined(statutes.extraction(provision)))
    _add_successors(graph, applied, quotations, statutes, law)
    graph.graph["first_cited"] = {act: day.isoformat() for act, day in first_cited.items()}
    return graph


def _needs_link(provision: Provision, law: LegalSystem) -> bool:
    is_unknown = law.counterparts(provision, datetime.date.max) is None
    return is_unknown and bool(law.successor_acts(provision))


def _add_successors(
    graph: Graph,
    applied: Collection[str],
    quotations: Sequence[tuple[Provision, str, str]],
    statutes: Statutes,
    law: LegalSystem,
) -> None:
    """Every old provision gets its edges. The graph keeps those that only the library showed."""
    provisions = {nodes.provision_of(node): node for node in nodes.of_kind(graph, nodes.PROVISION)}
    known = {old: law.counterparts(old, datetime.date.max) for old in provisions}

    @cache
    def articles(*numberings: tuple[str, str | None]) -> dict[Provision, Article]:
        latest = (
            _in_force(statutes.articles(act), version, datetime.date.max, law)
            for act, version in numberings
        )
        return dict(chain.from_iterable(latest))

    matcher = cache(lambda *numberings: Matcher(articles(*numberings)))
    unlinked = {old for old in provisions if _needs_link(old, law)}
    found = find_links(
        (quoted for quoted in quotations if quoted[0] in unlinked),
        {old: text for old in unlinked if (text := graph.nodes[provisions[old]].get("text"))},
        lambda old, text: matcher(*law.successor_acts(old)).match(text),
    )
    for old, listed in known.items():
        node = provisions[old]
        links = [found[old][:2]] if old in found else [own[:2] for own in listed or ()]
        for new, origin in links:
            link(graph, node, edges.SUCCEEDED_BY, nodes.node(nodes.PROVISION, new), origin)
            article = articles((new.act, new.version)).get(new)
            if article and node in applied and new not in provisions:
                provisions[new] = _add_article(graph, new, article, law)
    graph.graph["successors"] = {
        str(old): (str(found[old].successor), *found[old][1:]) for old in sorted(found, key=str)
    }


def _add_case(graph: Graph, case: Case, law: LegalSystem) -> None:
    node = nodes.node(nodes.CASE, case.id)
    graph.add_node(node, label=case.title, keys=law.precedent_keys(case))
    deciding = set(law.deciding_provisions(case))
    for provision in case.provisions:
        relation = edges.APPLIES if provision in deciding else edges.CITES
        link(graph, node, relation, nodes.node(nodes.PROVISION, provision), edges.JUDGMENT)
    for subject in nodes.subjects_of(case, law):
        link(graph, node, edges.CONCERNS, subject, edges.JUDGMENT)
    for act in dict.fromkeys(mention.value for mention in case.mentions if mention.field == "act"):
        link(graph, node, edges.CITES, nodes.node(nodes.ACT, act), edges.JUDGMENT)
    for cited, precedents in nodes.precedents_of(case).items():
        link(graph, node, edges.CITES, cited, edges.JUDGMENT)
        graph.nodes[cited].setdefault("label", precedents[0].name)
        keys = graph.nodes[cited].setdefault("keys", {})
        keys.update(dict.fromkeys(key for precedent in precedents for key in precedent.keys))


def _add_extraction(graph: Graph, node: str, extraction: Extraction) -> None:
    for entity in extraction.entities:
        link(graph, node, edges.STATES, nodes.node(entity.kind, entity.name), entity.origin)
    for head, relation, tail in extraction.relations:
        ends = nodes.node(head.kind, head.name), nodes.node(tail.kind, tail.name)
        link(graph, ends[0], relation, ends[1], head.origin)


def _add_article(graph: Graph, provision: Provision, article: Article, law: LegalSystem) -> str:
    node = nodes.node(nodes.PROVISION, provision)
    graph.add_node(node, text=article.text)
    divisions = [
        nodes.node(law.division_kind(heading), " ".join([article.act, *article.headings[:depth]]))
        for depth, heading in enumerate(article.headings, start=1)
    ]
    for below, above in pairwise([node, *reversed(divisions), nodes.node(nodes.ACT, article.act)]):
        if not graph.has_edge(below, above):
            link(graph, below, edges.PART_OF, above, edges.STATUTE)
    for cited in dict.fromkeys(law.cross_references(article)):
        if cited.act == provision.act:
            cited = Provision(cited.act, cited.article, provision.version)
        link(graph, node, edges.CITES, nodes.node(nodes.PROVISION, cited), edges.STATUTE)
    return node


def _in_force(
    articles: Sequence[Article], version: str | None, on: datetime.date | None, law: LegalSystem
) -> Iterator[tuple[Provision, Article]]:
    editions: defaultdict[Provision, list[Article]] = defaultdict(list)
    for article in articles:
        editions[Provision(article.act, article.article, version)].append(article)
    for provision, candidates in editions.items():
        if fitting := law.article_in_force(provision, on, candidates):
            yield provision, fitting
