"""The dates of a table's column, as spreadsheets write them."""

import datetime
import re
import unicodedata
from contextlib import suppress

_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_TIME = re.compile(r"[ t,]+[0-9]{1,2}:[0-9]{2}.*")
_PART = re.compile(rf"([0-9]+)|({'|'.join(_MONTHS)})")
_LONGEST = 50


def year_first(cell: str) -> str:
    """As 2021-03-25, if it can mean only one day. Otherwise as it is."""
    if re.fullmatch(r"[2-5][0-9]{4}(?:\.[0-9]+)?", cell):  # a date cell shown as a number
        return str(_EXCEL_EPOCH + datetime.timedelta(int(cell[:5])))
    return str(days.pop()) if len(days := readings(cell)) == 1 else cell


def readings(cell: str) -> set[datetime.date]:
    """The days that a date with its year last, or with a month's name, can mean."""
    text = _TIME.sub("", unicodedata.normalize("NFKC", cell[:_LONGEST]).lower())
    parts = _PART.findall(text)
    numbers = [number for number, _ in parts if number]
    months = [_MONTHS.index(month) + 1 for _, month in parts if month]
    if len(parts) != 3 or len(months) > 1:
        return set()
    if months:
        day, year = sorted(numbers, key=len)
        orders = [(months[0], int(day))]
    else:
        first, second, year = numbers
        orders = [(int(first), int(second)), (int(second), int(first))]
    days = set()
    for month_and_day in orders if len(year) == 4 else []:
        with suppress(ValueError, OverflowError):
            days.add(datetime.date(int(year), *month_and_day))
    return days
