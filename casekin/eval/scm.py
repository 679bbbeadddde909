"""CAIL2019-SCM (Xiao et al., 2019): is A closer to B or to C?"""

import copy
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import count
from pathlib import Path

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Floats, Progress, silent
from casekin.core.settings import FusionTraining, Hardware, RerankerTraining, Training
from casekin.eval.experiment import DEFAULT, Row, summarise
from casekin.law import legal_system
from casekin.neural.fitting import Run
from casekin.rerank import nonlinear
from casekin.rerank.articles import Articles
from casekin.rerank.capsule import CapsuleNetwork
from casekin.rerank.groups import Group, accuracies, pairs_of, readings_of, split_by_group
from casekin.rerank.nonlinear import NonlinearFusion
from casekin.rerank.pair_signals import bigram_jaccard, tfidf_cosines
from casekin.rerank.reading import Reading, set_cosine
from casekin.rerank.word_vectors import WordTable, word2vec
from casekin.retriever.dense import StaticEncoder
from casekin.training.examples import Triplet, read_triplets
from casekin.training.training_set import checkpoint_name

# Every case is one of private lending, which the paper matches with the articles of civil law.
ACTS = ("民法典", "关于审理民间借贷案件适用法律若干问题的规定")
SPLITS = (("train",), ("valid", "dev"), ("test",))  # each with its files' names
# The first three are the paper's Capsule, Cap_Atten and w/o law.
ABLATIONS: Mapping[str, Mapping[str, bool]] = {
    "plain capsules": {"position": False, "cross_text": False},
    "without position": {"position": False},
    "without law": {"law": False},
    "without figures": {"figures": False},
}
_PUBLISHED = {"valid": 0.7057, "test": 0.7601}
_NAIVE = "counting wins, with shared documents"
_UNLABELLED_GROUPS, _UNLABELLED_OTHERS = 4000, 4
_WORDS_SHARE = 0.25  # of the pretraining target; shared particulars give the rest
_LAW = legal_system("china")

Scorer = Callable[[Sequence[Group]], Floats]


@dataclass(frozen=True)
class Fold:
    taught: Sequence[Group]
    tested: Mapping[str, Sequence[Group]]  # by protocol
    naive: Sequence[Group] = ()  # the training set if folds could share documents


def load_folds(path: Path, folds: int) -> list[Fold]:
    """A folder's official three files, or else the folds of one file."""
    if not path.is_dir():
        return cross_validation(groups_of(read_triplets(path)), folds)
    files = [
        next((file for name in names for file in sorted(path.rglob(f"{name}.json*"))), None)
        for names in SPLITS
    ]
    if not all(files):
        raise InputError(
            f"{path} lacks one of train.json, valid.json or dev.json, and test.json; give a file"
        )
    train, valid, test = (groups_of(read_triplets(file)) for file in files if file)
    return [Fold(train, {"valid": valid, "test": test})]


def groups_of(triplets: Sequence[Triplet]) -> list[Group]:
    """B and C change places at random, so that no system gains by their order."""
    read = cache(partial(Reading.of_text, law=_LAW))
    random = np.random.default_rng(0)
    groups = []
    for anchor, closer, farther in triplets:
        step = random.choice([1, -1])
        groups.append(
            Group(read(anchor), [read(closer), read(farther)][::step], [1.0, 0.0][::step])
        )
    return groups


def cross_validation(groups: Sequence[Group], folds: int) -> list[Fold]:
    """No training triplet shares a B or C with its test fold, or counting wins would score."""
    if not 2 <= folds <= len(groups):
        raise InputError(f"--folds must be from 2 to the number of triplets, not {folds}")
    shuffled = [groups[row] for row in np.random.default_rng(0).permutation(len(groups))]
    made = []
    for fold in range(folds):
        tested = shuffled[fold::folds]
        rest = [group for place, group in enumerate(shuffled) if place % folds != fold]
        test_documents = {other for group in tested for other in group.others}
        if not (train := [group for group in rest if test_documents.isdisjoint(group.others)]):
            raise InputError("a fold shares its documents with all other triplets; raise --folds")
        made.append(Fold(train, {f"leak-free, {folds} folds": tested}, rest))
    return made


@dataclass(frozen=True)
class Experiment:
    folds: Sequence[Fold]
    training: RerankerTraining
    pretraining_steps: int
    articles: Mapping[str, str]
    hardware: Hardware
    checkpoints: Path | None
    progress: Progress

    def rows(self, *, ablations: bool) -> list[Row]:
        with tempfile.TemporaryDirectory() as scratch:
            found = self._scores(self.checkpoints or Path(scratch), ablations)
        sizes = [len(fold.taught) for fold in self.folds]
        details = {
            "training triplets, on average": round(np.mean(sizes)),
            "training triplets, at least": min(sizes),
        }
        rows = []
        for protocol, systems in found.items():
            scores = {name: {"accuracy": np.array(right)} for name, right in systems.items()}
            rows += [summarise(name, protocol, scores) for name in scores]
            rows[-len(scores)] = replace(rows[-len(scores)], details=details)
            if protocol in _PUBLISHED:
                figure = {"accuracy": _PUBLISHED[protocol]}
                rows.append(
                    Row("the capsule network (published)", protocol, figure, published=True)
                )
        return rows

    def _scores(self, folder: Path, ablations: bool) -> dict[str, dict[str, list[float]]]:
        found: dict[str, dict[str, list[float]]] = {}
        changes: dict[str, Mapping[str, bool]] = {DEFAULT: {}, **(ABLATIONS if ablations else {})}
        if not self.articles:
            changes.pop("without law", None)
        systems = [self._capsules(name, change, folder) for name, change in changes.items()]
        for system in (*systems, self._fusions(folder), self._baselines()):
            for fold, scorers in zip(self.folds, system, strict=True):
                for protocol, tested in fold.tested.items():
                    for name, scorer in scorers.items():
                        right = found.setdefault(protocol, {}).setdefault(name, [])
                        right.extend(accuracies(scorer(tested), tested))
        return found

    def _capsules(
        self, name: str, change: Mapping[str, bool], folder: Path
    ) -> Iterator[dict[str, Scorer]]:
        training = replace(self.training, **change)  # type: ignore[arg-type]
        vectors = training.bert(_LAW.BERT) or self._vectors
        start = CapsuleNetwork.new(training, self._texts, vectors, self._articles, self.hardware)
        if self.pretraining_steps:
            unlabelled = replace(training, steps=self.pretraining_steps, learning_rate=None)
            start.learn(self._unlabelled, self._run(unlabelled, folder, "pretraining", name))
        for number, fold in zip(count(1), self.folds):
            network = copy.deepcopy(start) if len(self.folds) > 1 else start
            network.learn(fold.taught, self._run(training, folder, f"fold {number}", name))
            yield {name: network.scores}

    def _fusions(self, folder: Path) -> Iterator[dict[str, Scorer]]:
        table = WordTable(self._vectors)
        training = FusionTraining(steps=self.training.steps, seed=self.training.seed)
        for number, fold in zip(count(1), self.folds):
            fusion = NonlinearFusion(table, self.hardware, training.seed)
            fusion.learn(fold.taught, self._run(training, folder, f"fold {number}", "fusion"))
            signals = {
                name: partial(_signal, fusion, place)
                for place, name in enumerate(nonlinear.SIGNALS)
            }
            yield {"nonlinear fusion": fusion.scores, **signals}

    def _baselines(self) -> Iterator[dict[str, Scorer]]:
        for fold in self.folds:
            yield {
                "bigram Jaccard": partial(_each, bigram_jaccard),
                "cosine of the particulars": partial(_each, _shared_particulars),
                "counting wins": partial(_wins, fold.taught),
                **({_NAIVE: partial(_wins, fold.naive)} if fold.naive else {}),
            }

    def _run(self, training: Training, folder: Path, stage: str, system: str) -> Run:
        self.progress(f"Training {system}, {stage}", 0, None)
        data = [stage, self.pretraining_steps, len(self.folds), self.articles, self._labels]
        shown = self.progress if len(self.folds) == 1 or stage == "pretraining" else silent
        return Run(training, self.hardware, folder / checkpoint_name(training, data), shown)

    @cached_property
    def _texts(self) -> list[Reading]:
        """The texts for unsupervised training, which leave out the official test set."""
        return readings_of(group for fold in self.folds for group in fold.naive or fold.taught)

    @cached_property
    def _labels(self) -> list[object]:
        return [[text.text for text in self._texts], [g.gains for g in self.folds[0].taught]]

    @cached_property
    def _vectors(self) -> StaticEncoder:
        return word2vec(self._texts)

    @cached_property
    def _articles(self) -> Articles | None:
        read = {name: Reading.of_text(text, _LAW) for name, text in self.articles.items()}
        return Articles.of(read, self._texts) if read else None

    @cached_property
    def _unlabelled(self) -> list[Group]:
        """Texts at random, ordered by the particulars and the words that they share."""
        random, texts = np.random.default_rng(self.training.seed), self._texts
        draws = random.integers(len(texts), size=(_UNLABELLED_GROUPS, 1 + _UNLABELLED_OTHERS))
        groups = [Group(texts[rows[0]], [texts[row] for row in rows[1:]]) for rows in draws]
        similarity = (1 - _WORDS_SHARE) * _each(_shared_particulars, groups)
        similarity += _WORDS_SHARE * tfidf_cosines(groups, self._vectors.words)
        gains = split_by_group(similarity, groups)
        return [
            group._replace(gains=own.tolist()) for group, own in zip(groups, gains, strict=True)
        ]


def _signal(fusion: NonlinearFusion, place: int, groups: Sequence[Group]) -> Floats:
    return fusion.signals(groups)[:, place]


def _each(measure: Callable[[Reading, Reading], float], groups: Sequence[Group]) -> Floats:
    return np.array([measure(a, b) for a, b in pairs_of(groups)], np.float32)


def _shared_particulars(a: Reading, b: Reading) -> float:
    return set_cosine(a.particulars, b.particulars)


def _wins(train: Sequence[Group], groups: Sequence[Group]) -> Floats:
    """How much more often a document won than lost. It never reads A."""
    record = Counter[str]()
    for group in train:
        for other, gain in zip(group.others, group.gains, strict=True):
            record[other.text] += 1 if gain else -1
    return np.array([record[other.text] for _, other in pairs_of(groups)], np.float32)
