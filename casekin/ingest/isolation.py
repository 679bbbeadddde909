"""Read files in a worker. One that crashes it or overruns is refused, and the next is read."""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Outcome
from casekin.ingest import worker, workers
from casekin.ingest.files import File, unpacked

Found = TypeVar("Found")

_BATCH = 500  # files on disk
# How many workers a zip may cost, before the rest of it is refused.
_LOSSES, _BYTES_PER_LOSS = 3, 100_000


class _Place(NamedTuple):
    """Where a worker is about to read."""

    file: int  # of the batch
    member: int  # 0 is the file itself
    source: str


def read_files(
    reader: Callable[[File], Iterable[Found]],
    files: Iterable[File],
    suffixes: Collection[str] | None = None,
) -> Generator[tuple[str, Found | Outcome], None, None]:
    """What the reader finds in these files and in their zips, each with its file's name."""
    waiting = iter(files)
    while batch := [*islice(waiting, _BATCH)]:
        place, failed, losses = _Place(0, -1, batch[0].source), set[str](), Counter[int]()
        while True:
            last, has_found = place, False
            try:
                for found in workers.stream(_read_after, place, reader, batch, suffixes, failed):
                    if isinstance(found, _Place):
                        place, has_found = found, False
                    else:
                        has_found = True
                        yield place.source, found
                break
            except InputError as error:
                cause = Message("rest_unread", cause=error) if has_found else error.args[0]
                yield place.source, Outcome(place.source, None, "refused", cause)
                failed.add(place.source)
                losses[place.file] += isinstance(error, workers.WorkerLostError)
            outer = batch[place.file]
            is_costly = losses[place.file] >= _LOSSES + outer.size // _BYTES_PER_LOSS
            if outer.source not in failed and (is_costly or place == last):
                failed.add(outer.source)
                yield outer.source, Outcome(outer.source, None, "refused", Message("zip_given_up"))
            if outer.source in failed:
                if place.file + 1 == len(batch):
                    break
                place = _Place(place.file + 1, -1, batch[place.file + 1].source)


def _read_after(
    last: _Place,
    reader: Callable[[File], Iterable[Found]],
    files: Sequence[File],
    suffixes: Collection[str] | None,
    failed: Collection[str],
) -> Iterator[_Place | Found]:
    for number, outer in enumerate(files[last.file :], start=last.file):
        for member, file in enumerate(unpacked(outer, suffixes, failed)):
            worker.begin_task()
            worker.allow(
                limits.SECONDS_PER_MB * file.weight / limits.MB,
                limits.BYTES_PER_BYTE * min(file.weight, limits.FILE_BYTES),
            )
            if (number, member) > last[:2]:
                yield _Place(number, member, file.source)
                yield from () if file.is_zip else reader(file)
