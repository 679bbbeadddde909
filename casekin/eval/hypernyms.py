"""Rebuild held-out trees from their terms alone (Bansal et al., 2014)."""

import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress
from casekin.core.settings import Hardware, HypernymTraining
from casekin.eval.experiment import Row, summarise
from casekin.graph.hypernyms import PairClassifier
from casekin.graph.trees import Tree, ancestors, branches, spanning_tree, terms_of
from casekin.ingest.taxonomies import read_glosses, read_trees
from casekin.law import LegalSystem, legal_system
from casekin.neural.fitting import Run
from casekin.numerics.metrics import Scores
from casekin.training.hypernyms import find_glosses

_HELD_OUT_EVERY = 3


@dataclass(frozen=True)
class Taxonomies:
    name: str
    train: Sequence[Tree]
    test: Sequence[Tree]
    glosses: Mapping[str, str]
    law: LegalSystem  # for its language

    @classmethod
    def wordnet(cls, folder: Path) -> "Taxonomies":
        files = [sorted(folder.glob(f"*{split}*.ptb"), reverse=True) for split in ("train", "test")]
        if not all(files):
            raise InputError(f"{folder} needs a *train*.ptb and a *test*.ptb file of trees")
        definitions = next(folder.glob("definitions*.json"), None)
        glosses = read_glosses(definitions) if definitions else {}
        train, test = (read_trees(found[0]) for found in files)
        return cls("WordNet", train, test, glosses, legal_system("india"))

    @classmethod
    def causes(cls) -> "Taxonomies":
        """Every third branch of the Chinese courts' tree, in the order of a hash, is held out."""
        law = legal_system("china")
        trees = branches(law.cause_tree())
        trees.sort(key=lambda tree: hashlib.sha256(min(tree).encode()).digest())
        train = [tree for place, tree in enumerate(trees) if place % _HELD_OUT_EVERY]
        return cls("causes of action", train, trees[::_HELD_OUT_EVERY], {}, law)


def evaluate_hypernyms(
    data: Taxonomies, training: HypernymTraining, hardware: Hardware, progress: Progress
) -> list[Row]:
    law = data.law
    built = {"flat, under the true root": [_flat(tree) for tree in data.test]}
    with tempfile.TemporaryDirectory() as scratch:
        terms = [term for tree in [*data.train, *data.test] for term in terms_of(tree)]
        glosses = find_glosses(training, terms, data.glosses, Path(scratch), progress)
        systems: dict[str, Mapping[str, str]] = {"without glosses": {}}
        systems |= {"with glosses": glosses} if glosses else {}
        for system, meanings in systems.items():
            run = Run(training, hardware, Path(scratch, system), progress)
            classifier = PairClassifier(training.base or law.BERT, law.IS_A, meanings, run)
            classifier.learn(data.train)
            built[system] = []
            for own in map(terms_of, data.test):
                built[system].append(spanning_tree(own, own, classifier.score(own, own), {}))
                progress(f"Building trees {system}", len(built[system]), len(data.test))
    scores = {system: _scores(trees, data.test) for system, trees in built.items()}
    rows = [summarise(system, data.name, scores) for system in scores]
    counts = {"trees in training": len(data.train), "trees held out": len(data.test)}
    return [replace(rows[0], details=counts), *rows[1:]]


def _flat(tree: Tree) -> Tree:
    [root] = set(tree.values()).difference(tree)
    return dict.fromkeys(tree, root)


def _scores(built: Sequence[Tree], true: Sequence[Tree]) -> dict[str, Scores]:
    pairs = list(zip(built, true, strict=True))
    return {
        "ancestor F1": np.array([_f1(_closure(ours), _closure(theirs)) for ours, theirs in pairs]),
        "edge F1": np.array([_f1({*ours.items()}, {*theirs.items()}) for ours, theirs in pairs]),
    }


def _closure(tree: Tree) -> set[tuple[str, str]]:
    return {(term, above) for term in tree for above in ancestors(tree, term)}


def _f1(ours: set[tuple[str, str]], theirs: set[tuple[str, str]]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
