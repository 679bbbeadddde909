"""Take documents into the store: decide for each whether it is new, known, or a correction."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from casekin.backend.interfaces import Entry, Source, Stored
from casekin.backend.store import Store
from casekin.core.messages import Message
from casekin.core.records import Case, Document, IngestStatus, Outcome, Progress
from casekin.ingest.log import IngestLog, join_notes
from casekin.ingest.parser import Found, Parsed, Parsers, digest_of
from casekin.law import LegalSystem

_ID_LENGTH = 12
_HASH = re.compile(f"[0-9a-f]{{{_ID_LENGTH},}}")
_LONGEST_SIGN_OFF = 200  # what may follow the date without being an annex
# A case remembers each text that it has superseded as a source of this file, with the text's
# fingerprint for a digest.
_SUPERSEDED = "(superseded)"
_LEAST_SHARED_WORDS = 0.5
_BATCH, _BATCH_CHARACTERS = 250, 5_000_000  # a cluster is asked about so many documents at once

Incoming = tuple[str, Document | Outcome]  # with the name of its file

Read = Parsed | Document | Outcome  # a document stays one if it was read before, to the letter
Batch = list[tuple[str, Read]]


class Deduplicator:
    """One ingest never replaces a case that it has itself read: two rows may share a number."""

    def __init__(
        self,
        store: Store,
        law: LegalSystem,
        parsers: Parsers,
        log: IngestLog,
        progress: Progress,
        replaces_twins: bool,
    ) -> None:
        self._parsers = parsers
        self._store = store
        self._law = law
        self._log = log
        self._progress = progress
        self._replaces_twins = replaces_twins
        self._waiting: set[str] = set()  # the fingerprints of those that may replace a twin

    def take(self, incoming: Iterable[Incoming]) -> None:
        for done, outcome in enumerate(self._outcomes(incoming), start=1):
            self._log.add(outcome)
            self._progress("Reading judgments", done, None)

    def _outcomes(self, incoming: Iterable[Incoming]) -> Iterator[Outcome]:
        for file, found in groupby(self._read(incoming), key=lambda pair: pair[0]):
            # A correction waits for the end of its file, by when the unchanged cases are known.
            for _, read in found:
                yield from self._take(file, read, may_wait=True)
            for _, read in self._read(self._log.resume("end of file")):
                yield from self._take(file, read, may_wait=False)
        # A twin waits for the end, since the case that it would replace may yet be read.
        for file, read in self._read(self._log.resume("end of ingest")):
            if isinstance(read, Parsed) and (twin := self._replaced_by(file, read.stored)):
                yield self._replace(twin, file, read)
            else:
                yield from self._take(file, read, may_wait=False)

    def _take(self, file: str, read: Read, *, may_wait: bool) -> Iterator[Outcome]:
        if isinstance(read, Outcome):
            yield read
        elif isinstance(read, Document):
            if known := self._store.entries("digest", digest := digest_of(read)):
                yield self._record(known[0].id, file, read, digest, "unchanged")
            else:  # its case has been replaced since the batch was read
                for again in self._parsers.start([read])()[0]:
                    yield from self._take(file, again, may_wait=may_wait)
        elif may_wait and self._replaced_by(file, read.stored):
            self._waiting.add(read.stored.fingerprint)
            self._log.postpone(file, read.stored.document, "end of ingest")
        elif known := self._store.entries("digest", read.digest):
            notes = self._twin_notes(file, read.stored) if self._replaces_twins else ()
            document = read.stored.document
            yield self._record(known[0].id, file, document, read.digest, "unchanged", notes)
        elif superseding := self._store.entries("digest", read.stored.fingerprint):
            case_id, by = superseding[0].id, superseding[0].sources[_SUPERSEDED]
            note = Message("note_superseded", id=case_id, source=by)
            yield Outcome(read.stored.document.source, case_id, "unchanged", note=note)
        elif (
            may_wait
            and not self._copy_of(file, read.stored)
            and self._corrected_by(file, read.stored)
        ):
            self._log.postpone(file, read.stored.document, "end of file")
        else:
            yield self._store_one(file, read)

    def _read(self, incoming: Iterable[Incoming]) -> Iterator[tuple[str, Read]]:
        """The next batch is being parsed while one is stored."""
        finish: Callable[[], Batch] = list
        for following in map(self._start, _batches(incoming)):
            yield from finish()
            finish = following
        yield from finish()

    def _start(self, batch: Sequence[Incoming]) -> Callable[[], Batch]:
        digests = {n: digest_of(d) for n, (_, d) in enumerate(batch) if isinstance(d, Document)}
        self._store.cases.entries({"digest": [*digests.values()]})  # a cluster is asked just once
        new = {
            n: document
            for n, (_, document) in enumerate(batch)
            if isinstance(document, Document)
            and (self._replaces_twins or not self._store.entries("digest", digests[n]))
        }
        wait = self._parsers.start([*new.values()])

        def finish() -> Batch:
            parsed = dict(zip(new, wait(), strict=True))
            self._prefetch(digests.values(), parsed.values())
            return [
                (file, read)
                for n, (file, document) in enumerate(batch)
                for read in parsed.get(n, (document,))
            ]

        return finish

    def _prefetch(self, digests: Iterable[str], parsed: Iterable[Found]) -> None:
        new = [one for found in parsed for one in found if isinstance(one, Parsed)]
        stored = [one.stored for one in new]
        self._store.cases.entries(
            {
                "digest": sorted(
                    {*digests, *(one.digest for one in new), *(a.fingerprint for a in stored)}
                ),
                "id": [i for a in stored for i in (a.document.id, a.fingerprint[:_ID_LENGTH]) if i],
                "fingerprint": [a.fingerprint for a in stored],
                "case_number": [a.case.case_number for a in stored if a.case.case_number],
            }
        )

    def _store_one(self, file: str, read: Parsed) -> Outcome:
        incoming, notes = read.stored, _doubts(file, read)
        status: IngestStatus
        if copy := self._copy_of(file, incoming):
            is_revised = self._revises(file, incoming, copy)
            case_id, status = copy.id, "replaced" if is_revised else "unchanged"
        elif corrected := self._corrected_by(file, incoming):
            case_id, status = corrected.id, "replaced"
        else:
            case_id, status = self._free_id(incoming), "added"
            notes += self._twin_notes(file, incoming)
        if incoming.document.id not in (None, case_id):
            notes.append(Message("note_id_taken", wanted=incoming.document.id, id=case_id))
        if status != "unchanged":
            self._put(case_id, incoming, self._superseded(case_id) if status == "replaced" else ())
        elif _has_annex(incoming.case, self._store.cases.get(case_id)):
            notes.append(Message("note_annex", id=case_id))
        return self._record(case_id, file, incoming.document, read.digest, status, notes)

    def _replace(self, twin: Entry, file: str, read: Parsed) -> Outcome:
        """An earlier ingest, without `replace`, may have added the new text beside its twin."""
        incoming, old = read.stored, self._store.cases.get(twin.id).sources[:3]
        notes = [
            *_doubts(file, read),
            Message("note_replaced", id=twin.id, sources=old),
        ]
        superseded, sources = {twin.fingerprint, *self._superseded(twin.id)}, list[Source]()
        if copy := self._copy_of(file, incoming):
            superseded.update(self._superseded(copy.id))
            sources += (s for s in self._sources(copy.id) if s.file != _SUPERSEDED)
            self._store.cases.remove(copy.id)
            notes.append(Message("note_merged", id=copy.id))
        self._put(twin.id, incoming._replace(sources=sources), superseded - {incoming.fingerprint})
        return self._record(twin.id, file, incoming.document, read.digest, "replaced", notes)

    def _put(self, case_id: str, incoming: Stored, superseded: Iterable[str]) -> None:
        marks = [Source(_SUPERSEDED, own, incoming.document.source) for own in sorted(superseded)]
        case, sources = replace(incoming.case, id=case_id), [*incoming.sources, *marks]
        self._store.cases.put(incoming._replace(case=case, sources=sources))

    def _sources(self, case_id: str) -> Sequence[Source]:
        return next(self._store.cases.originals(case_id)).sources

    def _superseded(self, case_id: str) -> list[str]:
        if _SUPERSEDED not in self._store.entries("id", case_id)[0].sources:
            return []
        return [source.digest for source in self._sources(case_id) if source.file == _SUPERSEDED]

    def _record(
        self,
        case_id: str,
        file: str,
        document: Document,
        digest: str,
        status: IngestStatus,
        notes: Iterable[str] = (),
    ) -> Outcome:
        self._store.cases.add_source(case_id, Source(file, digest, document.source))
        return Outcome(document.source, case_id, status, note=join_notes([*document.notes, *notes]))

    def _twins(self, file: str, incoming: Stored) -> list[Entry]:
        """Other texts of its court, number and form, from other files; and of its id, if any."""
        case = incoming.case
        if not (case.court and case.case_number):
            return []
        return [
            other
            for other in self._store.entries("case_number", case.case_number)
            if other.court == case.court
            and other.fingerprint != incoming.fingerprint
            and file not in other.sources
            and incoming.document.id in (None, other.id)
            and _form(self._store.cases.get(other.id)) == _form(case)
        ]

    def _replaced_by(self, file: str, incoming: Stored) -> Entry | None:
        """Its only twin, unless this ingest has read that too."""
        twins = self._twins(file, incoming) if self._replaces_twins else []
        if len(twins) != 1 or twins[0].id in self._log or twins[0].fingerprint in self._waiting:
            return None
        if copy := self._copy_of(file, incoming):
            return twins[0] if _HASH.fullmatch(copy.id) and copy.id not in self._log else None
        return None if self._corrected_by(file, incoming) else twins[0]

    def _twin_notes(self, file: str, incoming: Stored) -> list[str]:
        if not (ids := [twin.id for twin in self._twins(file, incoming)]):
            return []
        return [Message("note_twin_kept" if self._replaces_twins else "note_twin", ids=ids[:5])]

    def _copy_of(self, file: str, incoming: Stored) -> Entry | None:
        """The case with the same words. A data set's own id is never merged with another."""
        copies = self._store.entries("fingerprint", incoming.fingerprint)
        wanted = incoming.document.id
        if wanted and not self._store.entries("id", wanted):
            return None
        # An id that another judgment holds says nothing about this one.
        return min(copies, key=lambda c: (c.id != wanted, file not in c.sources), default=None)

    def _revises(self, file: str, incoming: Stored, copy: Entry) -> bool:
        """The same judgment from the same file, but with another title, annex or punctuation."""
        if copy.id in self._log or file not in copy.sources:
            return False
        return replace(self._store.cases.get(copy.id), id="", sources=()) != incoming.case

    def _corrected_by(self, file: str, incoming: Stored) -> Entry | None:
        """The case from the same file, of the same court and number, and of the same id if any."""
        case, wanted = incoming.case, incoming.document.id
        holders = self._store.entries("id", wanted) if wanted else []
        if case.case_number and (holders or not wanted):
            # One whose own id was taken went in under a hash.
            numbered = self._store.entries("case_number", case.case_number)
            holders += [
                o for o in numbered if o.id != wanted and (not wanted or _HASH.fullmatch(o.id))
            ]
        matching = [
            other
            for other in holders
            if other.id not in self._log
            and file in other.sources
            and (other.court, other.case_number) == (case.court, case.case_number)
            and self._could_correct(case, self._store.cases.get(other.id))
        ]
        if len(matching) > 1:
            matching = [m for m in matching if m.sources[file] == incoming.document.source]
        return matching[0] if len(matching) == 1 else None

    def _could_correct(self, new: Case, old: Case) -> bool:
        """A ruling shares its number with the judgment; a running id is used again each week."""
        if new.case_number:
            return _form(new) == _form(old)
        ours, theirs = (self._law.count_words(case.text).keys() for case in (new, old))
        return len(ours & theirs) >= _LEAST_SHARED_WORDS * len(ours | theirs)

    def _free_id(self, incoming: Stored) -> str:
        # A corrected case keeps its first hash, so the text that it had may find that id taken.
        hashes = (incoming.fingerprint[:length] for length in range(_ID_LENGTH, 65))
        choices = filter(None, (incoming.document.id, *hashes))
        return next(case_id for case_id in choices if not self._store.entries("id", case_id))


def _form(case: Case) -> str | None:
    return next((mention.value for mention in case.mentions if mention.field == "form"), None)


def _batches(incoming: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    batch: list[Incoming] = []
    size = 0
    for file, document in incoming:
        batch.append((file, document))
        size += len(document.text) if isinstance(document, Document) else 0
        if len(batch) == _BATCH or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _doubts(file: str, read: Parsed) -> list[str]:
    """A stray file may be no judgment. The rows of a table are meant, whatever they hold."""
    is_whole_file = read.stored.document.source == file
    return [*filter(None, (read.date_note, read.kind_note if is_whole_file else None))]


def _has_annex(new: Case, stored: Case) -> bool:
    return len(new.section("closing")) > len(stored.section("closing")) + _LONGEST_SIGN_OFF
