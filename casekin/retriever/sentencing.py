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


def of_query(text: str, charges: Mapping[str, float], law: LegalSystem) -> dict[str, float]:
    """`charges` has the chance of each. Facts that state no amount give nothing."""
    likely = {charge: chance for charge, chance in charges.items() if chance >= _LEAST_CHANCE}
    amounts = law.stated_amounts(text) if likely else {}
    weights: dict[str, float] = {}
    for charge, chance in likely.items():
        kinds = [kind for kind in law.deciding_amounts(charge) if kind in amounts]
        own = dict.fromkeys(
            _circumstances(law.stated_circumstances(text)) if kinds else (), _CIRCUMSTANCE
        )
        for kind in kinds:
            band = _BAND_SHARE if law.band_floors(charge, kind) else 0
            own[_band(charge, kind, amounts[kind], law)] = band / len(kinds)
            for away in range(-_REACH, _REACH + 1):
                nearness = math.exp(-abs(away) / _STEPS)
                own[f"{kind}/{_step(kind, amounts[kind]) + away}"] = (
                    (1 - band) * nearness / len(kinds)
                )
        weights |= {f"{charge}/{key}": chance * weight for key, weight in own.items() if weight}
    return weights


def are_near(kind: str, one: float, other: float) -> bool:
    return abs(_step(kind, one) - _step(kind, other)) < _STEPS


def _step(kind: str, value: float) -> int:
    return round(_STEPS * math.log(max(value, 1e-3)) / _SCALES.get(kind, _PEOPLE_SCALE))


def _band(charge: str, kind: str, value: float, law: LegalSystem) -> str:
    return f"{kind}/band {bisect_right(law.band_floors(charge, kind), value)}"


def _circumstances(found: Collection[str]) -> Iterator[str]:
    return (name if name in found else f"no {name}" for name in _DECISIVE)
