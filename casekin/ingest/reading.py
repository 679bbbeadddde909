"""Read a file as judgments, as one query, or as many queries."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Document, Outcome, Topic
from casekin.ingest.columns import Columns, cell_text, document
from casekin.ingest.decoding import decode
from casekin.ingest.files import File, file_at
from casekin.ingest.formats import read_text
from casekin.ingest.tables import TABLE_READERS, parse_lines
from casekin.law import legal_system

# Texts from the Supreme People's Court's site open with category:, title:, publictime:, content:.
_LABELLED = re.compile(
    r"\s*(?:category[:：].*\s+)?title[:：](?P<title>.*)\s+(?:publictime[:：].*\s+)?content[:：]",
    re.I,
)
_AILA_ID = re.compile("C[0-9]{1,4}")


def read_documents(file: File, columns: Columns) -> Iterator[Document | Outcome]:
    """A file's judgments, and a refusal for the file or for each row that cannot be read."""
    try:
        if file.suffix not in TABLE_READERS:
            yield _single(file)
            return
        place = None
        for place, record in TABLE_READERS[file.suffix](file, columns):
            source = f"{file.source}, {place}" if place else file.source
            if isinstance(record, InputError):
                yield Outcome(source, None, "refused", record.args[0])
            else:
                yield document(source, record, columns, None if place else file.name.stem)
        if place is None:
            raise InputError(Message("no_records"))
    except InputError as error:
        yield Outcome(file.source, None, "refused", error.args[0])


def read_one_text(path: Path) -> str:
    """The text of a file that holds a single document, in any format."""
    found = list(islice(read_documents(file_at(path), Columns()), 2))
    if len(found) > 1 or isinstance(found[0], Outcome):
        cause = InputError(
            found[0].error
            if isinstance(found[0], Outcome) and not found[1:]
            else Message("several_documents")
        )
        raise InputError(Message("at", place=path, cause=cause)) from cause
    return found[0].text


def read_plain(path: Path) -> str:
    """The whole of a text file, such as a run or relevance judgments."""
    try:
        return decode(file_at(path).read(limits.FILE_BYTES))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_lines(path: Path) -> list[str]:
    """`str.splitlines` would also break at U+2028 and form feeds, which a line's text may hold."""
    return re.split("\r\n|\r|\n", read_plain(path))


def read_queries(path: Path) -> list[Topic]:
    """JSON Lines with `id`, `text` and optionally `within`."""
    queries: dict[str, Topic] = {}
    for number, record in parse_lines(read_lines(path)):
        try:
            query = _query(record)
            if query.id in queries:
                raise InputError(f"the id {query.id!r} was used on an earlier line")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        queries[query.id] = query
    if not queries:
        raise InputError(f"{path}: it holds no queries")
    return list(queries.values())


def _query(record: object) -> Topic:
    if isinstance(record, InputError):
        raise record
    if not isinstance(record, dict) or record.get("id") is None or "text" not in record:
        raise InputError('a query looks like {"id": "q1", "text": "..."}')
    if not isinstance(record["text"], str) or not record["text"].strip():
        raise InputError("its text is empty, or is not a string")
    within = record.get("within")
    if within is not None and not isinstance(within, list):
        raise InputError("within must be a list of case ids")
    pool = None if within is None else tuple(map(cell_text, within))
    return Topic(cell_text(record["id"]), record["text"], pool)


def _single(file: File) -> Document:
    text = read_text(file)
    if file.suffix in (".md", ".markdown"):
        text = re.sub(r"(?m)^[#>]+ *|\*\*", "", text)
    if labelled := _LABELLED.match(text):
        return Document(file.source, text[labelled.end() :], stated={"title": labelled["title"]})
    own_id = _AILA_ID.fullmatch(file.name.stem) and not legal_system("china").recognises(text)
    return Document(file.source, text, file.name.stem if own_id else None)
