"""Describe the key paths in words (G-DPR, algorithm 1, step 5). A hit's reasons show them."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations

from casekin.graph import edges, nodes
from casekin.graph.edges import Graph, tails

# From sentences, each with the names that it must keep, to better ones, or None for no better.
Reworder = Callable[[Sequence[tuple[str, Sequence[str]]]], Sequence[str | None]]

_MOST_REWORDED = 50
_FIGURES = re.compile(r", in ([\d,]+) of the ([\d,]+) cases with it$")  # a draft's end
_NUMBER = re.compile(r"(?<![0-9:.-])[1-9][0-9]{0,2}(?:,?[0-9]{3}){0,2}(?![0-9%]|\.[0-9])")


def describe_paths(graph: Graph, reword: Reworder | None = None) -> None:
    """A key path runs from an entity to the law that it indicates, and one step on from there."""
    paths = [path for path in graph.edges(data=True) if path[2]["relation"] == edges.INDICATES]
    paths.sort(key=lambda path: (-path[2]["count"], path[:2]))
    drafts = []
    for entity, law, edge in paths:
        names = [nodes.name_of(entity), nodes.name_of(law)]
        onward = ""
        if definition := next(tails(graph, law, edges.DEFINED_BY), None):
            onward = f", which {nodes.name_of(definition)} defines"
        cases = f"{edge['count']:,} of the {round(edge['count'] / edge['share']):,} cases with it"
        edge["description"] = f"{names[0]} points to {names[1]}{onward}, in {cases}"
        edge["described_by"] = "template"
        drafts.append((edge["description"], [*names, f"{edge['count']:,}"]))
    reworded = reword(drafts[:_MOST_REWORDED]) if reword else []
    for (_, _, edge), sentence in zip(paths, reworded, strict=False):
        if sentence:
            edge.update(description=sentence, described_by=edges.LLM)


def earlier_rewordings(indications: Mapping[str, Mapping[str, tuple[float, str]]]) -> Reworder:
    """Stands in for the LLM, with the sentences that it gave an earlier graph's paths."""
    earlier = {
        (nodes.name_of(entity), nodes.name_of(law)): path
        for entity, laws in indications.items()
        for law, path in laws.items()
    }

    def reword(draft: str, names: Sequence[str]) -> str | None:
        share, sentence = earlier.get((names[0], names[1]), (0.0, draft))
        if sentence.startswith(f"{names[0]} points to {names[1]}") and _FIGURES.search(sentence):
            return None
        return _with_figures(sentence, share, names[:2], *_FIGURES.findall(draft)[0])

    return lambda drafts: [reword(*draft) for draft in drafts]


def _with_figures(
    sentence: str, share: float, names: Sequence[str], count: str, total: str
) -> str | None:
    """The two numbers that gave the old `share` become today's. A stale sentence is not kept."""

    def ratio(part: str, whole: str) -> float:
        return int(part.replace(",", "")) / int(whole.replace(",", ""))

    masked = sentence
    for name in names:
        masked = re.sub(re.escape(name), " " * len(name), masked, flags=re.IGNORECASE)
    numbers = list(_NUMBER.finditer(masked))
    if math.isclose(share, ratio(count, total)) and count in (number[0] for number in numbers):
        return sentence
    if len(numbers) != 2 or "%" in masked or re.search(r"\b(?:all|every|each)\b", masked):
        return None
    for part, whole in permutations(numbers):
        if math.isclose(share, ratio(part[0], whole[0])):
            new = {part.start(): count, whole.start(): total}
            first, last = numbers
            return (
                f"{sentence[: first.start()]}{new[first.start()]}"
                f"{sentence[first.end() : last.start()]}{new[last.start()]}{sentence[last.end() :]}"
            )
    return None
