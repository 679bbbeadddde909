"""Read a file as judgments, as one query, or as many queries."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Document, Outcome, Topic
from casekin.ingest import worker
from casekin.ingest.columns import Columns, cell_text, details, document
from casekin.ingest.dates import with_dates_year_first
from casekin.ingest.decoding import decode
from casekin.ingest.files import File, file_at
from casekin.ingest.formats import read_text
from casekin.ingest.isolation import read_files
from casekin.ingest.tables import TABLE_READERS, parse_lines
from casekin.law import legal_system

# Texts from the Supreme People's Court's site open with category:, title:, publictime:, content:.
_LABEL = re.compile(r"(?:^|(?<=\s))(category|title|publictime|content)[:：]", re.I)
_LONGEST_LABELS = 5000
_FRONT_MATTER = re.compile(r"(?s)\s*+--- *+([\r\n].{0,20000}?[\r\n])(?:---|\.\.\.) *+[\r\n]")
_YAML_KEY = re.compile("[a-z][A-Za-z0-9_-]*")
_READERS = threading.BoundedSemaphore(4)  # of queries at once, since each may take much memory
_AILA_ID = re.compile("C[0-9]{1,4}")


def read_documents(file: File, columns: Columns) -> Iterator[Document | Outcome]:
    """A file's judgments, and a refusal for the file or for each row that cannot be read."""
    return with_dates_year_first(map(_within_limit, _documents(file, columns)))


def _documents(file: File, columns: Columns) -> Iterator[Document | Outcome]:
    try:
        if file.suffix not in TABLE_READERS:
            yield _single(file)
            return
        worker.allow(limits.TABLE_SECONDS_PER_MB * file.weight / limits.MB)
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
    """The text of a file that holds a single document, in any format. Its notes are logged."""
    with _READERS, closing(read_files(_first_documents, [file_at(path)])) as documents:
        found = [document for _, document in islice(documents, 2)]
    if len(found) > 1 or isinstance(found[0], Outcome):
        cause = InputError(
            found[0].error
            if isinstance(found[0], Outcome) and not found[1:]
            else Message("several_documents")
        )
        raise InputError(Message("at", place=path, cause=cause)) from cause
    for note in found[0].notes:
        logging.getLogger("casekin").warning("%s", note)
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


def _first_documents(file: File) -> Iterator[Document | Outcome]:
    return islice(read_documents(file, Columns()), 2)


def _within_limit(found: Document | Outcome) -> Document | Outcome:
    try:
        if isinstance(found, Document):
            limits.check_characters(len(found.text), limits.TEXT_CHARACTERS)
    except InputError as error:
        return Outcome(found.source, None, "refused", error.args[0])
    return found


def _single(file: File) -> Document:
    text, notes, given = read_text(file)
    stated = dict(given)
    is_markdown = file.suffix in (".md", ".markdown")
    if block := _FRONT_MATTER.match(text):
        if (fields := _yaml_fields(block[1])) is not None:
            text, stated = text[block.end() :], stated | details(fields)
        elif is_markdown:
            notes += (Message("note_front_matter"),)
    if is_markdown:
        text = re.sub(r"(?m)^[#>]+ *|\*\*", "", text)
    if labelled := _labelled(text):
        stated["title"], text = labelled
    own_id = _AILA_ID.fullmatch(file.name.stem) and not legal_system("china").recognises(text)
    return Document(file.source, text, file.name.stem if own_id else None, stated, notes)


def _yaml_fields(block: str) -> dict[str, object] | None:
    """None unless it is front matter: a judgment's heading may also stand between two rules."""
    import yaml

    try:
        found = yaml.load(block, yaml.BaseLoader)  # it makes only strings, lists and dicts
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(found, dict):
        return None
    fields: dict[str, object] = {k: v for k, v in found.items() if isinstance(v, str)}
    return fields if details(fields) or all(map(_YAML_KEY.fullmatch, found)) else None


def _labelled(text: str) -> tuple[str, str] | None:
    """The title and the content."""
    labels = [*islice(_LABEL.finditer(text, 0, _LONGEST_LABELS), 4)]
    names = [label[1].lower() for label in labels]
    if "content" not in names or text[: labels[0].start()].strip():
        return None
    if "title" not in names[: (end := names.index("content"))]:
        return None
    title, following = labels[(at := names.index("title")) : at + 2]
    return text[title.end() : following.start()].strip(), text[labels[end].end() :]
