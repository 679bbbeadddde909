"""Hits as a spreadsheet, in which no text becomes a formula, a number or a link."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from casekin.core.results import Hit
from casekin.output.wording import Wording

Form = Literal["csv", "xlsx"]
_WIDTHS = {
    "number": 6,
    "title": 40,
    "case_number": 28,
    "court": 28,
    "date": 12,
    "subject": 20,
    "procedure": 10,
    "outcome": 24,
    "finality": 16,
    "provisions": 40,
    "passage": 60,
    "likeness": 50,
    "match": 10,
    "score": 8,
    "id": 14,
}
_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Excel would make 7 of the id 007, infinity of 12e456, and a day of 1-2.
_NUMBER = re.compile(r"(?![0-9]{4}-[0-9]{2}-[0-9]{2}$)[0-9.][-0-9.,:/%eE+]*")


def write_table(hits: Sequence[Hit], form: Form, say: Wording) -> bytes:
    rows: list[list[str | float]] = [[*map(say, _WIDTHS)], *(_row(hit, say) for hit in hits)]
    return _csv(rows) if form == "csv" else write_workbook({"Sheet1": (rows, [*_WIDTHS.values()])})


def _row(hit: Hit, say: Wording) -> list[str | float]:
    case = hit.case
    return [
        hit.rank,
        case.title,
        case.case_number or "",
        case.court or "",
        str(case.date or ""),
        say.joined([*case.charges, *filter(None, [case.cause])]),
        say.value(case.procedure),
        "\n".join(say.verdict(case, hit.passage.text)),
        "\n".join([say.finality(hit.history.finality), *say.overruled(hit.history)]),
        say.joined([say.provision(provision) for provision in case.provisions]),
        hit.passage.text,
        say.reasons(hit, without=["signals"]),
        say(hit.match),
        round(hit.score, 4),
        case.id,
    ]


def _csv(rows: Sequence[Sequence[str | float]]) -> bytes:
    csv.writer(buffer := io.StringIO()).writerows(map(_as_text, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the byte-order mark


def _as_text(cell: str | float) -> str | float:
    """A spreadsheet reads a cell as text after an apostrophe."""
    if isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA) or _NUMBER.fullmatch(cell)):
        return f"'{cell}"
    return cell


def write_workbook(
    sheets: Mapping[str, tuple[Sequence[Sequence[str | float]], Sequence[int]]],
) -> bytes:
    """Each sheet's rows, of which the first is its head, and its columns' widths."""
    import xlsxwriter  # a search without an export should not wait for it

    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        head, body = (
            book.add_format({"bold": b, "text_wrap": True, "valign": "top"}) for b in (1, 0)
        )
        for name, (rows, widths) in sheets.items():
            sheet = book.add_worksheet(name)
            for place, width in enumerate(widths):
                sheet.set_column(place, place, width)
            for number, row in enumerate(rows):
                for place, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(number, place, cell, body if number else head)
            sheet.freeze_panes(1, 0)
    return buffer.getvalue()
