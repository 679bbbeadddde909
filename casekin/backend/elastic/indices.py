"""Which indices of a cluster are a library's own. No other is ever written to or deleted."""

import re
from contextlib import suppress
from dataclasses import dataclass

from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.server import MissingIndexError, Server
from casekin.core.errors import InputError, LibraryError
from casekin.core.messages import Message

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,199}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} is no index name; use lower-case letters, digits, - and _")


@dataclass(frozen=True)
class Indices:
    """`alias-cases` holds the cases. `alias` points at a search index, whose name ends in hex."""

    server: Server
    alias: str
    library: str  # its identity, which each of its indices has in `_meta`

    @property
    def cases(self) -> str:
        return f"{self.alias}-cases"

    @property
    def meta(self) -> Json:
        return {"casekin": self.library}

    def own(self) -> set[str]:
        """Refuses names that the library needs, and that something else has."""
        needed = self._owners(self.alias) | self._owners(self.cases)
        if strangers := sorted(name for name, is_own in needed.items() if not is_own):
            raise LibraryError(
                f"the index {strangers[0]!r} at {self.server.url} is not this library's; "
                "choose another name with --index"
            )
        ours = re.compile(rf"{self.alias}-(?:cases|[0-9a-f]{{12}})")
        found = self._owners(f"{self.alias}-*")
        return {name for name, is_own in found.items() if is_own and ours.fullmatch(name)}

    def is_in_use(self) -> bool:
        """The alias is set only once a library has committed to the cluster."""
        return any(self._owners(self.alias).values())

    def create(self, name: str, body: Json) -> None:
        body = self.server.dialect.fitted(body)
        try:
            self.server.change(lambda client: client.indices.create(index=name, body=body))
        except LibraryError as error:
            # An attempt may have got through, and only its answer been lost.
            if "already_exists" not in str(error) or not self._owners(name).get(name):
                raise

    def delete(self, name: str) -> None:
        with suppress(MissingIndexError):
            self.server.change(lambda client: client.indices.delete(index=name))

    def keep_only(self, current: str | None) -> bool:
        """Point the alias at the current search index, and delete the others.

        Returns whether the server still has the current one.
        """
        own = self.own()
        if self.cases not in own:
            raise LibraryError(
                f"the server at {self.server.url} has lost the index {self.cases!r}; "
                "restore it from a snapshot, or ingest into a new library"
            )
        aliased = self._owners(self.alias)
        if current and current not in own and aliased:
            raise LibraryError(
                f"another copy of this library has rebuilt {self.alias!r}; use that one, or delete "
                f"{next(iter(aliased))!r} and run `casekin ingest --retrain` with this one"
            )
        if current in own and list(aliased) != [current]:
            actions = [{"remove": {"index": name, "alias": self.alias}} for name in aliased]
            actions.append({"add": {"index": current, "alias": self.alias}})
            self.server.change(lambda c: c.indices.update_aliases(body={"actions": actions}))
        for name in own - {self.cases, current}:
            self.delete(name)
        return current in own

    def expunge(self) -> None:
        """Merge away deleted cases. By default a segment with under a tenth of them is left."""
        if self.server.dialect.is_serverless:
            raise LibraryError(Message("serverless_merges"))
        names = ",".join(sorted(self.own()))
        settings = {"index.merge.policy.expunge_deletes_allowed": 0}
        self.server.ask(lambda c: c.indices.put_settings(index=names, body=settings))
        self.server.ask(lambda c: c.indices.flush(index=names))
        self.server.ask(lambda c: c.indices.forcemerge(index=names, only_expunge_deletes=True), 1)
        self.server.ask(lambda c: c.indices.flush(index=names))

    def _owners(self, pattern: str) -> dict[str, bool]:
        """For each index of this name, alias or pattern, whether it is the library's."""
        try:
            found = self.server.change(lambda client: client.indices.get_mapping(index=pattern))
        except MissingIndexError:
            return {}
        return {
            name: index["mappings"].get("_meta", {}).get("casekin") == self.library
            for name, index in found.items()
        }
