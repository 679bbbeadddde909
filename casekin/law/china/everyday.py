"""The words in which facts tell of a charge or a cause of action without naming it."""

from functools import cache

from casekin.law.tables import table_lines


def everyday_words(subject: str) -> str:
    return _table().get(subject, "")


@cache
def _table() -> dict[str, str]:
    tables = (table_lines(__package__, name) for name in ("charge_words.txt", "cause_words.txt"))
    return dict(line.split(": ") for lines in tables for line in lines)
