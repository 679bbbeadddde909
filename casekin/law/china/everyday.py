"""The words in which facts tell of a charge or a cause of action without naming it."""

from functools import cache

from casekin.law.tables import table_lines


def everyday_words(subject: str) -> str:
    """A query says 盗窃 (theft), which is another word than 盗窃罪 (the crime of theft)."""
    words = _table().get(subject, "")
    return f"{subject[:-1]} {words}" if words and subject.endswith("罪") else words


@cache
def _table() -> dict[str, str]:
    tables = (table_lines(__package__, name) for name in ("charge_words.txt", "cause_words.txt"))
    return dict(line.split(": ") for lines in tables for line in lines)
