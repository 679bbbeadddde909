"""The dates of a table's column, as spreadsheets write them."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from casekin.core.records import Document, Outcome

Order = Literal["day first", "month first", "plain"]

_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_TIME = re.compile(r"[ t,]+[0-9]{1,2}:[0-9]{2}.*")
_PART = re.compile(rf"([0-9]+)|({'|'.join(_MONTHS)})")
_LONGEST = 50
_MOST_HELD = 50  # rows that wait for a date which shows the column's order


def with_dates_year_first(rows: Iterable[Document | Outcome]) -> Iterator[Document | Outcome]:
    """25/03/2021 shows what 02/04/2021 means in its column. A date in doubt stays as it is."""
    shown: set[Order] = set()
    held: list[Document | Outcome] = []
    for row in rows:
        days = readings(_cell(row))
        if len(days) == 1:
            shown |= days.keys() - {"plain"}
        is_in_doubt = not shown and (held or len(days) > 1)
        held.append(row)
        if not is_in_doubt or len(held) > _MOST_HELD:
            yield from (_dated(own, shown) for own in held)
            held = []
    yield from (_dated(own, shown) for own in held)


def readings(cell: str) -> dict[Order, datetime.date]:
    """The days that a cell can mean, unless it has its year first."""
    if re.fullmatch(r"[2-5][0-9]{4}(?:\.[0-9]+)?", cell):  # a date shown as Excel's number
        return {"plain": _EXCEL_EPOCH + datetime.timedelta(int(cell[:5]))}
    text = _TIME.sub("", unicodedata.normalize("NFKC", cell[:_LONGEST]).lower())
    parts = _PART.findall(text)
    numbers = [number for number, _ in parts if number]
    months = [_MONTHS.index(month) + 1 for _, month in parts if month]
    if len(parts) != 3 or len(months) > 1:
        return {}
    orders: dict[Order, tuple[int, int]]
    if months:
        day, year = sorted(numbers, key=len)
        orders = {"plain": (months[0], int(day))}
    else:
        year, first, second = numbers[2], int(numbers[0]), int(numbers[1])
        orders = {"month first": (first, second), "day first": (second, first)}
        if first == second:
            orders = {"plain": (first, second)}
    days = {}
    for order, month_and_day in orders.items() if len(year) == 4 else ():
        with suppress(ValueError, OverflowError):
            days[order] = datetime.date(int(year), *month_and_day)
    return days


def _cell(row: Document | Outcome) -> str:
    return row.stated.get("date", "") if isinstance(row, Document) else ""


def _dated(row: Document | Outcome, shown: set[Order]) -> Document | Outcome:
    days = readings(_cell(row))
    meant = [day for order, day in days.items() if len(days) == 1 or order in shown]
    if isinstance(row, Document) and len(meant) == 1:
        return replace(row, stated={**row.stated, "date": str(meant[0])})
    return row
