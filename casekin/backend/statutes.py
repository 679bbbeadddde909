"""The loaded statutes. They are in the library's folder, wherever its cases are."""

import datetime
import sqlite3
from collections.abc import Iterable
from typing import Any

from casekin.backend.codec import decode_extraction, encode_extraction
from casekin.backend.damage import whole
from casekin.backend.packing import pack, unpack
from casekin.core.records import Article, Extraction, Provision

_TEXT = 5  # the column
# A later edition has some of the same numbers. Another book of a code has none, whatever its date.
_IS_LATEST = """act || '@' || edition NOT IN (
    SELECT old.act || '@' || old.edition FROM articles AS old
    JOIN articles AS new USING (act, article) WHERE new.edition > old.edition
)"""


class Statutes:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._sql = connection, connection.execute

    def put(self, act: str, articles: Iterable[Article]) -> None:
        self._sql("DELETE FROM article_extractions WHERE act = ?", (act,))
        self._connection.executemany(
            "REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?, ?)", map(_row, articles)
        )

    def articles(self, act: str, article: str | None = None) -> list[Article]:
        """Every edition of an act's articles, or of one of them."""
        if article:
            rows = self._sql("SELECT * FROM articles WHERE act = ? AND article = ?", (act, article))
        else:
            rows = self._sql("SELECT * FROM articles WHERE act = ?", (act,))
        return [*map(_article, rows)]

    def latest(self) -> list[Article]:
        """Those of each act's latest edition."""
        return [*map(_article, self._sql(f"SELECT * FROM articles WHERE {_IS_LATEST}"))]

    def mentioning(self, act: str) -> list[Article]:
        """Of other acts' latest editions."""
        rows = self._sql(f"SELECT * FROM articles WHERE act != ? AND {_IS_LATEST}", (act,))
        return [_article(row) for row in rows if act in unpack(row[_TEXT])]

    def has(self, act: str) -> bool:
        return bool(self._sql("SELECT 1 FROM articles WHERE act = ? LIMIT 1", (act,)).fetchone())

    def extraction(self, provision: Provision) -> Extraction:
        """What an LLM has found in an article."""
        query = "SELECT llm FROM article_extractions WHERE provision = ?"
        row = self._sql(query, (str(provision),)).fetchone()
        return decode_extraction(row and whole(row)[0])

    def put_extraction(self, provision: Provision, extraction: Extraction) -> None:
        values = (provision.act, str(provision), encode_extraction(extraction))
        self._sql("REPLACE INTO article_extractions VALUES (?, ?, ?)", values)

    def count(self) -> tuple[int, int]:
        """Of acts, and of articles."""
        acts, articles = self._sql("SELECT count(DISTINCT act), count(*) FROM articles").fetchone()
        return acts, articles


def _row(article: Article) -> tuple[str | bytes | None, ...]:
    days = (str(day or "") for day in (article.edition, article.in_force))
    return (
        article.act,
        article.article,
        *days,
        "\n".join(article.headings),
        pack(article.text),
        article.status,
    )


def _article(row: tuple[Any, ...]) -> Article:
    act, number, edition, in_force, headings, text, status = whole(row)
    return Article(
        act,
        number,
        unpack(text),
        tuple(headings.splitlines()),
        _day(edition),
        _day(in_force),
        status,
    )


def _day(iso: str) -> datetime.date | None:
    return datetime.date.fromisoformat(iso) if iso else None
