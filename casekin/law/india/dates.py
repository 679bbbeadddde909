"""Dates as Indian courts write them: the day comes before the month."""

import datetime
import re

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:\ ?(?:st|nd|rd|th))?"
_YEAR = r"(?:1[89]|20)\d\d"
DATE = re.compile(
    rf"""\b(?:
        (?P<day>{_DAY}) ,?[ -](?:day\ )?(?:of\ )?
          (?P<month>{_MONTH}) (?:\ ?,)?[ -]? (?P<year>{_YEAR})
        | (?P<month2>{_MONTH}) \ (?P<day2>{_DAY}) (?:\ ?,\ ?|\ ) (?P<year2>{_YEAR})
        | (?P<day3>\d\d?) [./-] (?P<month3>\d\d?) [./-] (?P<year3>{_YEAR})
        | (?P<year4>{_YEAR}) - (?P<month4>\d\d) - (?P<day4>\d\d)
    )(?!\d)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def read_date(text: str) -> datetime.date | None:
    """The first date in a short text."""
    if not (found := DATE.search(text)):
        return None
    parts = {name.rstrip("234"): part.lower() for name, part in found.groupdict().items() if part}
    month = (
        int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"][:3]) + 1
    )
    try:
        return datetime.date(int(parts["year"]), month, int(parts["day"].rstrip("stndrh ")))
    except ValueError:
        return None
