"""The index of cases, a page at a time. A writer sees its own changes before they are sent."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.documents import action
from casekin.backend.elastic.queries import EVERY_CASE, MOST_HITS, any_of
from casekin.backend.elastic.server import Server
from casekin.backend.interfaces import Key, unknown_case
from casekin.core.errors import LibraryError
from casekin.core.messages import Message

PAGE = 250

_ENTRY = ["id", "fingerprint", "court", "case_number", "sources"]
_WITHOUT_ORIGINAL = {"excludes": ["original"]}


class CasePages:
    def __init__(self, server: Server, index: str) -> None:
        self._server, self._index = server, index
        self._cached: dict[str, Json] = {}  # the last pages that were read
        # The entries under each key that was asked for, with what has been written since.
        self._known: dict[tuple[Key, str], list[Json]] = {}
        self._unsent: dict[str, Json] = {}  # whole documents, or only the fields that changed
        self._new: set[str] = set()
        self._is_writing = False

    def entries(self, keys: Mapping[Key, Collection[str]]) -> list[Json]:
        """By ascending id. Only the keys that are not known yet cost a request."""
        asked = [(key, value) for key, values in keys.items() for value in values]
        if len(asked) > 1 and (self._unsent or len(self._known) > MOST_HITS):
            self._forget()
        unknown = [each for each in asked if each not in self._known]
        for start in range(0, len(unknown), MOST_HITS):
            self._look_up(unknown[start : start + MOST_HITS])
        found = {entry["id"]: entry for each in asked for entry in self._known[each]}
        return [found[case_id] for case_id in sorted(found)]

    def put(self, document: Json, *, is_new: bool = False) -> None:
        """One that `is_new` never takes the place of what another client stores meanwhile."""
        if len(self._unsent) >= 2 * PAGE:
            self._forget()
        # A case under any known key is known by its id too.
        for old in self._known.get(("id", document["id"]), ()):
            self._refile(old, None)
        self._unsent[document["id"]] = document
        if is_new:
            self._new.add(document["id"])
        self._refile(document, document)

    def update(self, case_id: str, fields: Json) -> None:
        self._unsent[case_id] = self._unsent.get(case_id, {}) | fields
        for old in self._known.get(("id", case_id), ()):
            self._refile(old, old | fields)

    def delete(self, ids: Sequence[str]) -> None:
        self._server.write([action("delete", self._index, case_id) for case_id in ids])
        self._server.refresh(self._index)
        self._cached, self._known = {}, {}

    def send(self) -> None:
        if self._unsent:
            self._is_writing = True
            actions = [
                action("create" if case_id in self._new else "index", self._index, case_id, fields)
                if "id" in fields
                else action("update", self._index, case_id, {"doc": fields})
                for case_id, fields in self._unsent.items()
            ]
            self._server.write(actions)
            self._server.refresh(self._index)
            created = {case_id: self._unsent[case_id]["fingerprint"] for case_id in self._new}
            self._unsent, self._cached, self._new = {}, {}, set()
            self._check(created)

    def document(self, case_id: str) -> Json:
        """Without its original."""
        if "id" in (unsent := self._unsent.get(case_id, {})):
            return unsent
        if self.fetch([case_id]):
            raise unknown_case(case_id)
        return self._cached[case_id] | unsent

    def fetch(self, ids: Sequence[str]) -> list[str]:
        """Returns those that are missing."""
        if any(case_id not in self._cached for case_id in ids):
            body = {"query": any_of("id", ids), "size": len(ids), "_source": _WITHOUT_ORIGINAL}
            self._remember([hit["_source"] for hit in self._hits(body)])
        return [case_id for case_id in ids if case_id not in self._cached]

    def scan(self, query: Json = EVERY_CASE, *, whole: bool = False) -> Iterator[Json]:
        self.send()
        hits = self._pages(query, whole or _WITHOUT_ORIGINAL, PAGE, ["id"])
        while page := [hit["_source"] for hit in islice(hits, PAGE)]:
            self._remember(page)
            yield from page
            self.send()

    def ids(self, *order: str, query: Json = EVERY_CASE) -> Iterator[str]:
        self.send()
        return (hit["sort"][-1] for hit in self._pages(query, False, MOST_HITS, [*order, "id"]))

    def count(self, query: Json = EVERY_CASE) -> int:
        self.send()
        body = {"query": query, "size": 0, "track_total_hits": True}
        return int(self._answer(body)["hits"]["total"]["value"])

    def _check(self, created: Mapping[str, str]) -> None:
        """Where another client was first, its case must have the same fingerprint."""
        body = {"query": any_of("id", [*created]), "size": len(created), "_source": _ENTRY}
        for own in (hit["_source"] for hit in (self._hits(body) if created else ())):
            if own["fingerprint"] != created[own["id"]]:
                raise LibraryError(Message("id_just_taken", id=own["id"]))

    def _hits(self, body: Json) -> list[Json]:
        return list(self._answer(body | {"track_total_hits": False})["hits"]["hits"])

    def _answer(self, body: Json) -> Json:
        return self._server.search(self._index, [body], patient=self._is_writing)[0]

    def _pages(self, query: Json, source: object, size: int, order: list[str]) -> Iterator[Json]:
        body = {"query": query, "_source": source, "size": size, "sort": order}
        yield from (hits := self._hits(body))
        while len(hits) == size:
            yield from (hits := self._hits(body | {"search_after": hits[-1]["sort"]}))

    def _remember(self, page: Sequence[Json]) -> None:
        kept = dict(list(self._cached.items())[-PAGE:])
        self._cached = kept | {document["id"]: document for document in page}

    def _forget(self) -> None:
        """Keeps memory bounded."""
        self.send()
        self._known.clear()

    def _look_up(self, asked: Sequence[tuple[Key, str]]) -> None:
        values: defaultdict[str, list[str]] = defaultdict(list)
        for key, value in asked:
            values["sources.digest" if key == "digest" else key].append(value)
        query = {"bool": {"should": [any_of(field, own) for field, own in values.items()]}}
        hits = self._pages(query, _ENTRY, MOST_HITS, ["id"])
        found = {hit["_source"]["id"]: hit["_source"] for hit in hits}
        for case_id, unsent in self._unsent.items():
            if "id" in unsent or case_id in found:
                found[case_id] = found.get(case_id, {}) | unsent
        fresh: dict[tuple[Key, str], list[Json]] = {each: [] for each in asked}
        for entry in found.values():
            for each in _keys_of(entry) & fresh.keys():
                fresh[each].append(entry)
        self._known |= {("id", case_id): [entry] for case_id, entry in found.items()} | fresh

    def _refile(self, old: Json, new: Json | None) -> None:
        """Keep `_known` true of a case that has changed."""
        for key in (_keys_of(old) | _keys_of(new or old)) & self._known.keys():
            others = [entry for entry in self._known[key] if entry["id"] != old["id"]]
            self._known[key] = [*others, new] if new else others
        if new:
            self._known["id", new["id"]] = [new]


def _keys_of(entry: Json) -> set[tuple[Key, str]]:
    digests: set[tuple[Key, str]] = {("digest", source["digest"]) for source in entry["sources"]}
    names: tuple[Key, ...] = ("id", "fingerprint", "case_number")
    return digests | {(name, entry[name]) for name in names}
