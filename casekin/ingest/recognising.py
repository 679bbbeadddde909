"""Tell which legal system a new library's files belong to."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from casekin.core.errors import InputError
from casekin.core.records import Document
from casekin.ingest.columns import Columns
from casekin.ingest.files import File
from casekin.ingest.formats import read_statute
from casekin.ingest.reading import read_documents
from casekin.law import jurisdiction_of

_VOTERS = 15  # one stray file must not decide
_MOST_READ = 200


def recognise(judgments: Iterable[File], statutes: Iterable[File], columns: Columns) -> str | None:
    """That of most of the first texts that plainly belong to one."""
    texts = islice(_texts(judgments, statutes, columns), _MOST_READ)
    votes = Counter(islice(filter(None, map(jurisdiction_of, texts)), _VOTERS))
    return votes.most_common(1)[0][0] if votes else None


def _texts(judgments: Iterable[File], statutes: Iterable[File], columns: Columns) -> Iterator[str]:
    for file in judgments:
        yield from (d.text for d in read_documents(file, columns) if isinstance(d, Document))
    for file in statutes:
        with suppress(InputError):  # the ingest itself reports it
            yield read_statute(file)
