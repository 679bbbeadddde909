"""Read trees of terms, the terms' glosses, and triples about them."""

import csv
import json
import re
from collections import defaultdict
from pathlib import Path

from casekin.core.errors import InputError
from casekin.graph.injection import MOST_BRANCHES
from casekin.ingest.reading import read_lines, read_plain


def read_trees(file: Path) -> list[dict[str, str]]:
    """Each line is `(hypernym term (term term))`, where `_$_` is a space (Bansal et al., 2014)."""
    trees = []
    for number, line in enumerate(read_lines(file), start=1):
        try:
            trees.append(_tree(re.findall(r"[()]|[^\s()]+", line)))
        except ValueError:
            raise InputError(f"{file}, line {number}: expected `(hypernym term ...)`") from None
    if not any(trees):
        raise InputError(f"{file} holds no tree")
    return [tree for tree in trees if tree]


def read_glosses(file: Path) -> dict[str, str]:
    """A JSON object of terms and their glosses, or an object of such objects."""
    try:
        found = json.loads(read_plain(file))
        groups = [
            value if isinstance(value, dict) else {key: value} for key, value in found.items()
        ]
    except (ValueError, AttributeError, RecursionError):
        groups = []
    glosses = {term: gloss for group in groups for term, gloss in group.items()}
    if not glosses or not all(isinstance(gloss, str) for gloss in glosses.values()):
        raise InputError(f'{file} is not a JSON object like {{"term": "its meaning"}}')
    return glosses


def read_triples(file: Path) -> dict[str, list[str]]:
    """From each term to its first branches: each a relation and its object, in words."""
    knowledge: defaultdict[str, list[str]] = defaultdict(list)
    rows = csv.reader(read_lines(file), delimiter="\t")
    try:
        for cells in filter(None, ([cell.strip() for cell in row if cell.strip()] for row in rows)):
            term, relation, other = cells
            knowledge[term].append(f"{relation} {other}")
    except (ValueError, csv.Error):
        place = f"{file}, line {rows.line_num}"
        raise InputError(f"{place}: expected term, relation and object, by tabs") from None
    if not knowledge:
        raise InputError(f"{file} holds no triples")
    return {term: branches[:MOST_BRANCHES] for term, branches in knowledge.items()}


def _tree(tokens: list[str]) -> dict[str, str]:
    """A word with two senses in one tree keeps its first place."""
    tree: dict[str, str] = {}
    seen: set[str] = set()
    above: list[str] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token in "()":
            if before == "(" or (not above and (token == ")" or seen)):
                raise ValueError(token)
            above = above[:-1] if token == ")" else above
            continue
        term = token.replace("_$_", " ")
        if above and term not in seen:
            tree[term] = above[-1]
        elif not above and before != "(":
            raise ValueError(token)
        seen.add(term)
        above += [term] * (before == "(")
    if above or tokens[-1:] == ["("]:
        raise ValueError(tokens)
    return tree
