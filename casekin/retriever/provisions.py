"""Join what the models of charges and causes say of a provision with what its own words say."""

from collections.abc import Mapping

import numpy as np

from casekin.core.records import Floats
from casekin.graph import nodes
from casekin.graph.inference import SUREST
from casekin.law import LegalSystem

_ARTICLES_SHARE = 0.6, 0.3
_MEANING_WEIGHT = 0.5


def joined_chances(
    by_models: Mapping[str, float],
    by_words: Mapping[str, float],
    kinds: Mapping[str, float],
    fullness: float,
    law: LegalSystem,
) -> dict[str, float]:
    share = float(np.interp(fullness, (0, 1), _ARTICLES_SHARE))
    provisions = dict.fromkeys([*nodes.of_kind(by_models, nodes.PROVISION), *by_words])
    return {
        n: min(SUREST, share * by_words.get(n, 0) + (1 - share) * by_models.get(n, 0))
        for n in provisions
    }


def with_meaning(chances: Floats, cosines: Floats) -> Floats:
    """An encoder moves chance to the articles that are nearer than the others, and adds none."""
    if not chances.any():
        return chances
    moved = chances * np.exp(_MEANING_WEIGHT * (cosines - cosines.mean()) / (cosines.std() + 1e-9))
    scaled: Floats = np.minimum(moved * chances.sum() / moved.sum(), SUREST)
    return scaled
