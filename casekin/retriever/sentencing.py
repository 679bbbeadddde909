"""Compare what decides a sentence: how near two amounts are, their bands, and circumstances.

A case has one key for each, under its charge. The query spreads its weight over the keys of nearby
amounts, so that a dot product gives their nearness on any backend.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from casekin.core.records import Case
from casekin.law import LegalSystem

# Nearness falls by a factor of e when the logarithms of two amounts differ by this much.
_SCALES = {"money": 0.8, "drugs": 0.8, "alcohol": 0.2}
_PEOPLE_SCALE = 0.5
_STEPS, _REACH = 4, 12  # keys to one such difference, and to each side of the query's
# Tuned on the choosing half of `casekin eval sentences`.
_BAND_SHARE = 0.4
_CIRCUMSTANCE = 0.1
_LEAST_CHANCE = 0.15
# In a few words the amount is half the question. Whole facts have much else to be like, the largest
# sum of a group is nobody's own, and the graph has the harm already. These were lowered until
# LeCaRD lost nothing, so its labels had a part in them.
_IN_WHOLE_FACTS, _AMONG_SEVERAL, _OF_HARM = 0.25, 0.2, 0.25
# Each of these can take a sentence out of its range, so their absence is a likeness too.
_DECISIVE = ("attempt", "accessory", "surrender", "recidivism")


def of_case(case: Case, law: LegalSystem) -> dict[str, float]:
    """The mean over those who are convicted of each charge."""
    keys, people = Counter[tuple[str, str]](), Counter[str]()
    for one in case.defendants:
        for charge in map(law.current_name, one.charges):
            people[charge] += 1
            own = [*_circumstances(one.findings)]
            for kind, value, _ in one.amounts:
                own += [f"{kind}/{_step(kind, value)}", _band(charge, kind, value, law)]
            keys.update((charge, key) for key in own)
    return {f"{charge}/{key}": count / people[charge] for (charge, key), count in keys.items()}


def of_query(
    text: str, fullness: float, charges: Mapping[str, float], law: LegalSystem
) -> dict[str, float]:
    """For the likeliest charge, if the text states an amount that bears on it.

    `fullness` runs from 0 for a few words to 1 for whole facts.
    """
    charge, chance = max(charges.items(), key=lambda item: item[1], default=("", 0.0))
    amounts = law.stated_amounts(text) if chance >= _LEAST_CHANCE else {}
    if not (kinds := [kind for kind in law.deciding_amounts(charge) if kind in amounts]):
        return {}
    weights = dict.fromkeys(_circumstances(law.stated_circumstances(text)), _CIRCUMSTANCE)
    for kind in kinds:
        band = _BAND_SHARE if law.band_floors(charge, kind) else 0
        weights[_band(charge, kind, amounts[kind], law)] = band / len(kinds)
        for away in range(-_REACH, _REACH + 1):
            nearness = (1 - band) * math.exp(-abs(away) / _STEPS)
            weights[f"{kind}/{_step(kind, amounts[kind]) + away}"] = nearness / len(kinds)
    share = _IN_WHOLE_FACTS * (_AMONG_SEVERAL if law.tells_of_several(text) else 1)
    share *= 1 if _SCALES.keys() & kinds else _OF_HARM
    scale = chance * (1 - fullness + fullness * share)
    return {f"{charge}/{key}": scale * weight for key, weight in weights.items() if weight}


def are_near(kind: str, one: float, other: float) -> bool:
    return abs(_step(kind, one) - _step(kind, other)) < _STEPS


def steps_up_to(kind: str, value: float) -> range:
    """Coarse steps of an amount's logarithm, from about one."""
    return range(max(_step(kind, value) // _STEPS, 0) + 1)


def _step(kind: str, value: float) -> int:
    return round(_STEPS * math.log(max(value, 1e-3)) / _SCALES.get(kind, _PEOPLE_SCALE))


def _band(charge: str, kind: str, value: float, law: LegalSystem) -> str:
    return f"{kind}/band {bisect_right(law.band_floors(charge, kind), value)}"


def _circumstances(found: Collection[str]) -> Iterator[str]:
    return (name if name in found else f"no {name}" for name in _DECISIVE)
