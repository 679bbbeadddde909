"""Take words and graph nodes out of trained models, without training them again.

No remaining case has these, so every stored vector stays as it is.
"""

import json
import shutil
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casekin.backend.store import Store
from casekin.core.manifest import FUSION, KBERT, MODELS, RERANKER, SIMILARITY, VERDICTS
from casekin.graph import nodes
from casekin.graph.inference import LawModel
from casekin.graph.network import LawGraph
from casekin.index.models import Models
from casekin.numerics.bundle import Bundle, DamagedError
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever.dense import StaticEncoder

# The vocabularies of optional models, each with the array that has a row for every name.
_WORD_TABLES = {"words": "word-vectors", "article-words": "article-table", "nodes": "node-vectors"}
_KBERT_SETTINGS = "casekin.json"


@dataclass(frozen=True)
class _Revision:
    """A model's new folder: what `write` puts there, and the rest as it is in the `old` one."""

    old: Path
    write: Callable[[Path], object]

    def save(self, folder: Path) -> None:
        self.write(folder)
        for entry in self.old.iterdir():
            if not (copy := folder / entry.name).exists():
                (shutil.copytree if entry.is_dir() else shutil.copy)(entry, copy)


def forget(store: Store, models: Models | None, gone: Set[str]) -> None:
    """A model that cannot be read is left: it is named as damaged when it is next used."""
    manifest = store.manifest
    # These models know an element by its name alone.
    bare = {nodes.name_of(node) for node in gone if nodes.kind_of(node) in nodes.ELEMENTS}
    manifest.hypernyms = {a: b for a, b in manifest.hypernyms.items() if bare.isdisjoint((a, b))}
    if models:
        store.publish(MODELS, _default_models(models, gone).bundle())
    revisers = dict.fromkeys((RERANKER, FUSION, VERDICTS, SIMILARITY), _bundled) | {KBERT: _kbert}
    for part, revise in revisers.items():
        with suppress(DamagedError):
            name = manifest.folders.get(part)
            if name and (revision := revise(store.folder / name, gone, bare)):
                store.publish(part, revision)


def _default_models(models: Models, gone: Set[str]) -> Models:
    words, rows = models.words.without(gone)
    encoder = StaticEncoder(words, models.encoder.vectors[rows])
    law_model = models.law_model and _law_model(models.law_model, gone)
    return Models(
        words,
        encoder,
        _graph(models.graph, gone),
        law_model,
        models.trained_on,
        models.pairs.without(gone),
    )


def _graph(graph: LawGraph, gone: Set[str]) -> LawGraph:
    parents = {below: above for below, above in graph.parents.items() if below not in gone}
    unused = gone - set(parents.values())
    return replace(
        graph,
        parents=parents,
        indications={
            entity: {law: path for law, path in laws.items() if law not in gone}
            for entity, laws in graph.indications.items()
            if entity not in gone
        },
        first_cited={
            act: day
            for act, day in graph.first_cited.items()
            if nodes.node(nodes.ACT, act) not in unused
        },
        successors={
            old: (new, origin, None if nodes.node(nodes.CASE, quoter) in gone else quoter)
            for old, (new, origin, quoter) in graph.successors.items()
            if nodes.node(nodes.PROVISION, old) not in gone
        },
        frequencies=graph.frequencies.without(gone)[0],
    )


def _law_model(model: LawModel, gone: Set[str]) -> LawModel:
    words, rows = model.words.without(gone)
    provisions, subjects = (np.array([label not in gone for label in h]) for h in model.heads)
    labels = np.concatenate([provisions, subjects])
    usual = model.usual_provisions[np.ix_(subjects, provisions)]
    return replace(
        model,
        words=words,
        heads=[[label for label in head if label not in gone] for head in model.heads],
        weights=model.weights[rows][:, labels],
        log_priors=model.log_priors[labels],
        usual_provisions=usual / np.maximum(usual.sum(axis=1, keepdims=True), 1e-9),
    )


def _bundled(folder: Path, gone: Set[str], elements: Set[str]) -> _Revision | None:
    bundle = Bundle.load(folder)
    before = json.dumps(bundle.values)
    for name, table in _WORD_TABLES.items():
        if name in bundle.values:
            words, rows = Vocabulary.restore(bundle, name).without(gone)
            words.store(bundle, name)
            bundle.arrays[table] = bundle.arrays[table][rows]
    if particulars := bundle.values.get("particulars"):  # the network's shape needs their places
        particulars["names"] = ["" if name in elements else name for name in particulars["names"]]
    return _Revision(folder, bundle.save) if json.dumps(bundle.values) != before else None


def _kbert(folder: Path, gone: Set[str], elements: Set[str]) -> _Revision | None:
    try:
        task = json.loads((folder / _KBERT_SETTINGS).read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise DamagedError(folder) from error
    names = {nodes.name_of(node) for node in gone}
    revised = task | {
        "labels": ["" if label in gone else label for label in task["labels"]],
        "knowledge": {
            term: [branch for branch in branches if branch not in names]
            for term, branches in task["knowledge"].items()
            if term not in elements
        },
    }

    def write(new: Path) -> None:
        new.mkdir()
        (new / _KBERT_SETTINGS).write_text(json.dumps(revised), "utf-8")

    return _Revision(folder, write) if revised != task else None
