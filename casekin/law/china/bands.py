"""The amounts at which an offence's range of sentences changes, and what facts state of them."""

import re

from casekin.core.records import Span
from casekin.law.china.amounts import find_amounts
from casekin.law.china.charges import defining_provision
from casekin.law.china.circumstances import find_circumstances

# By article and kind, the least amount of each band but the lowest. Model-written from the
# national interpretations; a province may set its own figures within their limits.
_CORRUPTION = (3e4, 2e5, 3e6)
_DRUGS = (10.0, 50.0)
_FLOORS: dict[tuple[str, str], tuple[float, ...]] = {
    ("133-1", "alcohol"): (150, 200),
    ("133", "deaths"): (2,),
    ("140", "money"): (2e5, 5e5, 2e6),
    ("163", "money"): (1e6,),
    ("176", "money"): (5e6, 5e7),
    ("192", "money"): (1e6,),
    ("196", "money"): (5e4, 5e5),
    ("205", "money"): (5e5, 5e6),
    ("224", "money"): (2e5, 1e6),
    ("263", "money"): (3e4,),
    ("264", "money"): (3e4, 3e5),
    ("266", "money"): (3e4, 5e5),
    ("267", "money"): (3e4, 2e5),
    ("271", "money"): (1e6,),
    ("274", "money"): (3e4, 3e5),
    ("275", "money"): (5e4,),
    ("312", "money"): (1e5,),
    ("347", "drugs"): _DRUGS,
    ("348", "drugs"): _DRUGS,
    ("382", "money"): _CORRUPTION,
    ("384", "money"): (1e6, 2e6),
    ("385", "money"): _CORRUPTION,
    ("389", "money"): (1e6, 5e6),
}
_YEAR = re.compile(
    "(?<![0-9])(?<!生于)((?:19|20)[0-9]{2})年(?![0-9月日]{0,6}出?生(?![产效活意病]))"
)


def band_floors(charge: str, kind: str) -> tuple[float, ...]:
    provision = defining_provision(charge)
    return _FLOORS.get((provision.article, kind), ()) if provision else ()


def stated_amounts(text: str) -> dict[str, float]:
    return {kind: own.value for kind, own in find_amounts(text, [Span(0, len(text))]).items()}


def stated_circumstances(text: str) -> list[str]:
    return [name for name, _ in find_circumstances(text, Span(0, len(text)))]


def stated_years(text: str) -> list[int]:
    return [*map(int, _YEAR.findall(text))]


def tells_of_several(text: str) -> bool:
    return bool(re.search("被告人[^，。；、]{2,4}、|[二两三四五各]名?被告人|伙同|纠集|结伙", text))
