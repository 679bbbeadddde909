"""Align the articles of an old text with those of the texts that took its place, by wording."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

# Of the cosine of two articles' pairs of characters. Chosen by reading the links near each bound,
# and by their agreement with the model-written table of the nine acts and the Civil Code.
_ALIKE = 0.45
_ALIKE_IF_MUTUAL = 0.35  # where each is the other's closest
_ALIKE_IN_PLACE = 0.2  # where the articles on both sides say that it belongs there
_IN_PLACE_BONUS = 0.1
_CONTAINED = 0.6  # the share of an article that another must have, to have absorbed it
_LEAST_PAIRS = 12  # a shorter article is contained in others by chance
_WIDEST_GAP = 12  # articles


def wording(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def align(old: Sequence[str], new: Sequence[str]) -> list[list[int]]:
    """For each old text, the places of the new ones that carry it on, the closest first."""
    shared, old_sizes, new_sizes = _overlaps(old, new)
    cosines = shared / np.sqrt(np.outer(old_sizes, new_sizes))
    anchors = {
        row: int(best)
        for row, best in enumerate(cosines.argmax(axis=1))
        if cosines[row, best] >= _ALIKE_IF_MUTUAL and cosines[:, best].argmax() == row
    }
    taken = set(anchors.values())
    is_long = np.array([len(wording(text)) > _LEAST_PAIRS for text in new])
    links = []
    for row, own in enumerate(cosines):
        place = _between_neighbours(row, anchors, len(old), len(new))
        scores = own.copy()
        scores[place] += _IN_PLACE_BONUS
        best = int(scores.argmax())
        is_absorbed = (
            shared[row, best] >= _CONTAINED * old_sizes[row]
            and len(wording(old[row])) > _LEAST_PAIRS
        )
        free = [n for n in place if n not in taken and own[n] >= _ALIKE_IN_PLACE]
        if own[best] >= _ALIKE or is_absorbed or anchors.get(row) == best:
            found = [best]
        else:
            found = [max(free, key=lambda n: own[n])] if free else []
        if not found or wording(old[row]) != wording(new[found[0]]):
            # An article that was split has parts which come from no other.
            parts = np.flatnonzero((shared[row] >= _CONTAINED * new_sizes) & is_long)
            found += [int(n) for n in parts if n not in found and cosines[:, n].argmax() == row]
        links.append(found)
    return links


def _between_neighbours(row: int, anchors: dict[int, int], rows: int, columns: int) -> list[int]:
    before = next((anchors[n] for n in range(row - 1, -1, -1) if n in anchors), -1)
    after = next((anchors[n] for n in range(row + 1, rows) if n in anchors), columns)
    return list(range(before + 1, after)) if after - before <= _WIDEST_GAP else []


def _overlaps(old: Sequence[str], new: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weight of the pairs that each two texts share, and of each text's own.

    Rare pairs weigh more, so that 人民法院应予支持 (the court shall uphold it) links nothing.
    """
    bags = [set(pairwise(wording(text))) for text in (*old, *new)]
    counts = Counter(pair for bag in bags for pair in bag)
    columns = {pair: column for column, pair in enumerate(counts)}
    idf = np.array([math.log(1 + len(bags) / count) for count in counts.values()])
    indices = [columns[pair] for bag in bags for pair in bag]
    ends = np.cumsum([0, *map(len, bags)])
    matrix = csr_array((np.sqrt(idf[indices]), indices, ends), shape=(len(bags), len(columns)))
    sizes = np.maximum((matrix * matrix).sum(axis=1), 1e-9)
    shared = (matrix[: len(old)] @ matrix[len(old) :].T).toarray()
    return shared, sizes[: len(old)], sizes[len(old) :]
