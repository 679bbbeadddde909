"""Labelled or unlabelled texts to compare, and how well scores agree with the labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from casekin.core.records import Floats
from casekin.numerics.metrics import Scores
from casekin.rerank.reading import Reading


class Group(NamedTuple):
    """A text, and others to compare with it. Labelled ones have gains from 0 to 1.

    A labelled pair is a group with one other, and a triplet a group with two.
    """

    query: Reading
    others: Sequence[Reading]
    gains: Sequence[float] = ()


def readings_of(groups: Iterable[Group]) -> list[Reading]:
    return list(dict.fromkeys(text for group in groups for text in (group.query, *group.others)))


def pairs_of(groups: Iterable[Group]) -> list[tuple[Reading, Reading]]:
    """In the order in which a model gives their scores."""
    return [(group.query, other) for group in groups for other in group.others]


def split_by_group(scores: Floats, groups: Sequence[Group]) -> list[Floats]:
    return np.split(scores, np.cumsum([len(group.others) for group in groups])[:-1])


def accuracies(scores: Floats, groups: Sequence[Group]) -> Scores:
    """For each group: whether a pair is on its side of 0.5, or the share of triplets in order."""
    found = []
    for group, own in zip(groups, split_by_group(scores, groups), strict=True):
        gains = np.array(group.gains)
        if len(gains) == 1:
            found.append(float((own[0] >= 0.5) == (gains[0] >= 0.5)))
        else:
            signs = np.sign(own[:, None] - own)[gains[:, None] > gains]
            found.append((1 + signs.mean()) / 2)  # a tie is half right
    return np.array(found, np.float64)
