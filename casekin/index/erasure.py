"""Leave nothing of a removed or replaced case in the library's folder.

A departing case's traces go to a journal before the case goes, since a cluster cannot undo a
removal. The same transaction then takes them out of the models and the caches, and after the commit
the store's file is rewritten. While a journal exists that work is not done, and any writer does it.
"""

import json
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from casekin.backend.folder import CHECKPOINTS, Folder
from casekin.core.errors import LibraryError
from casekin.core.manifest import ENCODER, FUSION, KBERT, RERANKER, SIMILARITY, VERDICTS, Manifest
from casekin.core.messages import Message
from casekin.core.records import Analysed, Case
from casekin.graph import nodes
from casekin.graph.network import LawGraph
from casekin.index.builder import Builder
from casekin.index.fields import NODES
from casekin.index.forgetting import forget
from casekin.index.graph_cache import GRAPH_CACHE
from casekin.index.models import Models
from casekin.law import LegalSystem
from casekin.llm.cache import LLM_CACHE, erase_replies
from casekin.numerics.bundle import DamagedError
from casekin.retriever.dense import facts_first

_JOURNAL = "erasing-"


@dataclass(frozen=True)
class Removal:
    """`notes` say what could not be erased. If not `is_finished`, some of that is in the folder."""

    ids: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    is_finished: bool = True


@dataclass
class Erasure:
    """Of one change: `note` each departing case, `purge` before the commit, `finish` after."""

    folder: Folder
    result: Removal = Removal()
    _name: str = field(default_factory=lambda: _JOURNAL + secrets.token_hex(6))
    _journals: list[Path] = field(default_factory=list)

    def note(self, builder: Builder, case: Case, text: Analysed) -> None:
        law, manifest = builder.law, builder.store.manifest
        requests: list[str] = []
        if manifest.llm:
            from casekin.llm import prompting  # pydantic is slow to import

            spans = law.key_passages(case)
            requests = prompting.request_keys(manifest.llm.model, case.text, spans, law)
        traces = {
            "ids": [case.id],
            "words": sorted(_words(case, text, law)),
            "nodes": sorted(_nodes(case, text, law)),
            "requests": requests,
            "vectors": builder.model_store.vector_keys(manifest, facts_first(case)),
        }
        with (self.folder.folder / self._name).open("a", encoding="utf-8") as journal:
            print(json.dumps(traces), file=journal)

    def purge(self, builder: Builder) -> None:
        store = builder.store
        self._journals = sorted(store.folder.glob(f"{_JOURNAL}*"))
        traces = _read(self._journals)
        if not traces["ids"]:
            return
        if store.cases.count("unindexed"):  # a change to a cluster broke off
            builder.update(wait=True)
        removed = traces["ids"] - store.present(traces["ids"])
        models = _models(builder)
        named = traces["nodes"].union(_reached(traces["nodes"], models.graph) if models else ())
        words, lost = store.index.prune(traces["words"], named, NODES)
        lost = {node for node in lost if not _is_loaded(node, builder)}
        forget(store, models, words | lost | {nodes.node(nodes.CASE, i) for i in removed})
        store.hold_out(store.held_out() - removed)
        erase_replies(store.folder / LLM_CACHE, traces["requests"], words)
        builder.model_store.prune_vectors(store.manifest, ENCODER, traces["vectors"])
        if (store.folder / CHECKPOINTS).exists():  # they have learnt from the case
            shutil.rmtree(store.folder / CHECKPOINTS)
        self.result = Removal(notes=_trained(store.manifest))

    def finish(self) -> None:
        if not self._journals:
            return
        notes = self.result.notes
        try:
            for journal in self._journals:
                journal.write_bytes(b"")
            notes += self.folder.expunge()
            self.folder.compact()
            (self.folder.folder / GRAPH_CACHE).unlink(
                missing_ok=True
            )  # no reader is left to fill it
            for journal in self._journals:
                journal.unlink(missing_ok=True)
        except (LibraryError, OSError) as error:
            left = Message("erasure_unfinished", folder=self.folder.folder, cause=error)
            self.result = Removal(notes=(*notes, left), is_finished=False)
        else:
            self.result = Removal(notes=notes)


def _words(case: Case, text: Analysed, law: LegalSystem) -> set[str]:
    """Models learn from parts of a judgment too, whose words may be cut otherwise."""
    facts = law.narrative(case) or case.text
    parts = (law.count_words(part) for part in (facts, law.summing_up(case)))
    return {word.term for word in law.split_words(facts)}.union(text.terms, *parts)


def _nodes(case: Case, text: Analysed, law: LegalSystem) -> Iterator[str]:
    yield from nodes.law_of(case, law)
    yield from nodes.precedents_of(case)
    for provision in case.provisions:
        yield from (nodes.node(nodes.PROVISION, provision), nodes.node(nodes.ACT, provision.act))
    for entity in text.extraction.entities:
        yield from (nodes.node(entity.kind, entity.name), nodes.element_of(entity, law))


def _reached(seeds: Collection[str], graph: LawGraph) -> Iterator[str]:
    """Today's provisions for old ones, and what lies above each node."""
    return (above for seed in seeds for rule in graph.rules(seed) for above in graph.climb(rule))


def _is_loaded(node: str, builder: Builder) -> bool:
    """What the statutes hold is not the case's own."""
    kind, statutes = nodes.kind_of(node), builder.store.statutes
    if kind == nodes.ACT:
        return statutes.has(nodes.name_of(node))
    if kind == nodes.PROVISION:
        provision = nodes.provision_of(node)
        return bool(statutes.articles(provision.act, provision.article))
    return kind in nodes.DIVISIONS


def _models(builder: Builder) -> Models | None:
    try:
        return builder.model_store.default_models(builder.store.manifest)
    except DamagedError:
        builder.update(retrain=True)
        return None


def _read(journals: Collection[Path]) -> dict[str, set[str]]:
    traces: dict[str, set[str]] = {
        n: set() for n in ("ids", "words", "nodes", "requests", "vectors")
    }
    for journal in journals:
        # Another writer may be finishing with it. A line that a kill cut short removed nothing.
        with suppress(FileNotFoundError, ValueError), journal.open(encoding="utf-8") as lines:
            for line in lines:
                for name, values in json.loads(line).items():
                    traces[name].update(values)
    return traces


def _trained(manifest: Manifest) -> tuple[Message, ...]:
    parts = [
        part for part in (KBERT, RERANKER, FUSION, VERDICTS, SIMILARITY) if part in manifest.folders
    ]
    if manifest.encoder and manifest.encoder.tuned_from:
        parts.insert(0, ENCODER)
    return (Message("weights_remain", models=parts),) if parts else ()
