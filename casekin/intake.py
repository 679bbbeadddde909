"""Take documents into the store: decide for each whether it is new, known, or a correction."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from casekin.backend.store import Entry, Source, Store, Stored
from casekin.errors import InputError
from casekin.ingest import limits, rules
from casekin.ingest.files import File
from casekin.ingest.formats import read_statute
from casekin.law import LegalSystem, jurisdiction_of, legal_system
from casekin.ledger import Ledger
from casekin.records import Analysed, Article, Case, Document, Outcome, Progress, Status
from casekin.tags import tags_of

_ID_LENGTH = 12
_HASH = re.compile(f"[0-9a-f]{{{_ID_LENGTH},}}")
_LONGEST_SIGN_OFF = 200  # what may follow the date without being an annex
_LEAST_SHARED_WORDS = 0.5
_BATCH, _BATCH_CHARACTERS = 250, 5_000_000  # a cluster is asked about so many documents at once

Incoming = tuple[str, Document | Outcome]  # with the name of its file


@dataclass(frozen=True)
class _Arrival:
    file: str
    document: Document
    digest: str
    case: Case
    fingerprint: str


Read = _Arrival | Document | Outcome  # a document stays one if it was read before, to the letter


class Intake:
    """One ingest. A case that it has met is never replaced in it: two rows may share a number."""

    def __init__(self, store: Store, law: LegalSystem, met: Ledger, progress: Progress) -> None:
        self._store = store
        self._law = law
        self._met = met
        self._progress = progress

    def take(self, incoming: Iterable[Incoming]) -> None:
        for outcome in self._outcomes(incoming):
            self._met.add(outcome)
            self._progress("Reading judgments", len(self._met), None)

    def _outcomes(self, incoming: Iterable[Incoming]) -> Iterator[Outcome]:
        for file, found in groupby(self._read(incoming), key=lambda pair: pair[0]):
            # A correction waits for the end of its file, by when the unchanged cases are known.
            for _, read in found:
                yield from self._take(file, read, may_wait=True)
            for _, read in self._read((file, document) for document in self._met.resume()):
                yield from self._take(file, read, may_wait=False)

    def _take(self, file: str, read: Read, *, may_wait: bool) -> Iterator[Outcome]:
        if isinstance(read, Outcome):
            yield read
        elif isinstance(read, _Arrival):
            if may_wait and not self._copy_of(read) and self._corrected_by(read):
                self._met.postpone(read.document)
            else:
                yield self._settle(read)
        elif known := self._store.entries("digest", digest := _digest(read)):
            yield self._record(known[0].id, file, read, digest, "unchanged")
        else:  # its case has been replaced since the batch was read
            for again in self._meet(file, read):
                yield from self._take(file, again, may_wait=may_wait)

    def _read(self, incoming: Iterable[Incoming]) -> Iterator[tuple[str, Read]]:
        return chain.from_iterable(map(self._read_batch, _batches(incoming)))

    def _read_batch(self, batch: Sequence[Incoming]) -> list[tuple[str, Read]]:
        documents = [document for _, document in batch if isinstance(document, Document)]
        digests = [*map(_digest, documents)]
        self._store.expect({"digest": digests})
        read = [
            (file, found)
            for file, document in batch
            for found in (
                [document] if isinstance(document, Outcome) else self._meet(file, document)
            )
        ]
        new = [found for _, found in read if isinstance(found, _Arrival)]
        self._store.expect(
            {
                "digest": digests,
                "id": [i for a in new for i in (a.document.id, a.fingerprint[:_ID_LENGTH]) if i],
                "fingerprint": [arrival.fingerprint for arrival in new],
                "case_number": [a.case.case_number for a in new if a.case.case_number],
            }
        )
        return read

    def _meet(self, file: str, document: Document) -> Iterator[Read]:
        try:
            limits.check_characters(len(document.text), limits.TEXT_CHARACTERS)
            _check_jurisdiction(document.text, self._law)
        except InputError as error:
            yield Outcome(document.source, None, "refused", str(error))
            return
        digest = _digest(document)
        if self._store.entries("digest", digest):
            yield document
            return
        text = self._law.normalise(document.text)
        if not any(map(str.isalpha, text)):
            yield Outcome(document.source, None, "refused", "its text is empty")
        elif not document.id and len(parts := self._law.split_judgments(text)) > 1:
            for number, part in enumerate(parts, start=1):
                source, stated = f"{document.source}, judgment {number}", document.stated
                yield from self._meet(
                    file, Document(source, part, None, stated if number == 1 else {})
                )
        else:
            case = self._law.parse_judgment("", text, document.stated)
            yield _Arrival(file, document, digest, case, _hash(self._law.essence(text)))

    def _settle(self, arrival: _Arrival) -> Outcome:
        status: Status
        if copy := self._copy_of(arrival):
            case_id, status = copy.id, "replaced" if self._revises(arrival, copy) else "unchanged"
        elif corrected := self._corrected_by(arrival):
            case_id, status = corrected.id, "replaced"
        else:
            case_id, status = self._free_id(arrival), "added"
        case = replace(arrival.case, id=case_id)
        if status != "unchanged":
            self._store.put(analyse(case, arrival.fingerprint, arrival.document, self._law))
        outcome = self._record(case_id, arrival.file, arrival.document, arrival.digest, status)
        return replace(
            outcome,
            note=_note(arrival, self._store.case(case_id) if status == "unchanged" else case),
        )

    def _record(
        self, case_id: str, file: str, document: Document, digest: str, status: Status
    ) -> Outcome:
        self._store.add_source(case_id, Source(file, digest, document.source))
        return Outcome(document.source, case_id, status)

    def _copy_of(self, arrival: _Arrival) -> Entry | None:
        """The case with the same words. A data set's own id is never merged with another."""
        copies = self._store.entries("fingerprint", arrival.fingerprint)
        wanted = arrival.document.id
        if wanted and not self._store.entries("id", wanted):
            return None
        # An id that another judgment holds says nothing about this one.
        return min(
            copies, key=lambda c: (c.id != wanted, arrival.file not in c.sources), default=None
        )

    def _revises(self, arrival: _Arrival, copy: Entry) -> bool:
        """The same judgment from the same file, but with another title, annex or punctuation."""
        if copy.id in self._met or arrival.file not in copy.sources:
            return False
        return replace(self._store.case(copy.id), id="", sources=()) != arrival.case

    def _corrected_by(self, arrival: _Arrival) -> Entry | None:
        """The case from the same file, of the same court and number, and of the same id if any."""
        case, wanted = arrival.case, arrival.document.id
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
            if other.id not in self._met
            and arrival.file in other.sources
            and (other.court, other.case_number) == (case.court, case.case_number)
            and self._could_correct(case, self._store.case(other.id))
        ]
        if len(matching) > 1:
            matching = [m for m in matching if m.sources[arrival.file] == arrival.document.source]
        return matching[0] if len(matching) == 1 else None

    def _could_correct(self, new: Case, old: Case) -> bool:
        """A ruling shares its number with the judgment; a running id is used again each week."""
        if new.case_number:
            return _form(new) == _form(old)
        ours, theirs = (self._law.count_words(case.text).keys() for case in (new, old))
        return len(ours & theirs) >= _LEAST_SHARED_WORDS * len(ours | theirs)

    def _free_id(self, arrival: _Arrival) -> str:
        # A corrected case keeps its first hash, so the text that it had may find that id taken.
        hashes = (arrival.fingerprint[:length] for length in range(_ID_LENGTH, 65))
        choices = filter(None, (arrival.document.id, *hashes))
        return next(case_id for case_id in choices if not self._store.entries("id", case_id))


def analyse(case: Case, fingerprint: str, document: Document, law: LegalSystem) -> Stored:
    found = rules.extract(case.text, law.key_passages(case), law)
    analysed = Analysed(case.text, law.count_words(case.text), found)
    return Stored(case, fingerprint, document, analysed, tags_of(case, law))


def take_statutes(store: Store, law: LegalSystem, files: Iterable[File], outcomes: Ledger) -> bool:
    """Whether any act is new or changed.

    A collection of laws holds amendments and replies without articles, so such a file is refused
    only where no file has any.
    """
    refusals, empty = [], []
    editions: dict[str, dict[object, Article]] = {}
    for file in files:
        try:
            text = read_statute(file)
            limits.check_characters(len(text), limits.STATUTE_CHARACTERS)
            _check_jurisdiction(text, law)
            articles = law.parse_statute(text, file.name.stem)
        except InputError as error:
            refusals.append(Outcome(file.source, None, "refused", str(error)))
            continue
        if not articles:
            empty.append(Outcome(file.source, None, "refused", "it holds no numbered articles"))
        for article in articles:
            editions.setdefault(article.act, {})[article.article, article.edition] = article
    for refusal in refusals if editions else refusals + empty:
        outcomes.add(refusal)
    changed = False
    for act, found in editions.items():
        if fresh := set(found.values()) - set(store.articles(act)):
            store.put_articles(act, fresh)
            changed = True
    return changed


def _check_jurisdiction(text: str, law: LegalSystem) -> None:
    if not law.recognises(text) and (other := jurisdiction_of(text)):
        raise InputError(
            f"it is {legal_system(other).NAME}, and this library holds {law.NAME}; "
            "give it a library of its own"
        )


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


def _digest(document: Document) -> str:
    return _hash(json.dumps([document.id, document.stated]) + document.text)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-16-le", "surrogatepass")).hexdigest()


def _note(arrival: _Arrival, stored: Case) -> str | None:
    case, document = arrival.case, arrival.document
    if document.id not in (None, stored.id):
        return f"its id {document.id!r} belongs to another judgment, so it is {stored.id}"
    if len(case.section("closing")) > len(stored.section("closing")) + _LONGEST_SIGN_OFF:
        return f"the stored copy lacks its annex; to keep that, remove {stored.id} and ingest this"
    if case.date is None and (date := document.stated.get("date")):
        return f"its date {date!r} was not understood; write it like 2021-03-25"
    if document.source == arrival.file and not (case.court or case.citations or case.charges):
        return "it names no court, charge or law; if it is no judgment, remove it"
    return None
