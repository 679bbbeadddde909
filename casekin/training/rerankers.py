"""`train reranker`, `fusion` and `verdicts`: find the examples, train, and choose the weights."""

import copy
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np

from casekin.core.errors import InputError
from casekin.core.paths import path_of
from casekin.core.query import Query
from casekin.core.records import Floats
from casekin.core.settings import FusionTraining, RerankerTraining, VerdictTraining
from casekin.graph import nodes
from casekin.index.builder import Builder
from casekin.index.model_store import SIGNAL_OF, lost
from casekin.numerics.bundle import DamagedError
from casekin.numerics.metrics import Scores
from casekin.rerank.articles import Articles
from casekin.rerank.capsule import CapsuleNetwork
from casekin.rerank.groups import Group, accuracies, pairs_of, readings_of
from casekin.rerank.nonlinear import NonlinearFusion
from casekin.rerank.reading import Reading
from casekin.rerank.reranker import USUAL_WEIGHT, PairModel, Reranker
from casekin.rerank.verdicts import VerdictModel
from casekin.rerank.word_vectors import WordTable
from casekin.retriever.dense import StaticEncoder
from casekin.retriever.vector_cache import CachedEncoder
from casekin.search.comparison import cosines
from casekin.search.searcher import AnalysedQuery, Searcher
from casekin.training import trials
from casekin.training.examples import read_pairs, read_triplets
from casekin.training.training_set import NEW, Trained, TrainingSet, compare_models
from casekin.training.trials import KNOWN_ITEM, LIKENESS, Tasks, TrialMaker
from casekin.training.validation_index import validation_index

Training = RerankerTraining | FusionTraining | VerdictTraining
Model = CapsuleNetwork | NonlinearFusion
Example = TypeVar("Example")

_MOST_QUERIES = 3000  # of the library's cases, where there are no labels
_EVERY = 5  # of labelled examples, so many are trained on for one that is held out


@dataclass(frozen=True)
class Examples:
    training: Sequence[Group]
    vectors: StaticEncoder | None
    tasks: Tasks | None = None  # searches that the library's own models have not seen
    tested: Sequence[Group] = ()  # the triplets or pairs that are held out
    untrained: Floats | None = None  # what `compare` makes of those without a reranker


def prepare_reranker(
    training: Training, searcher: Searcher, make_set: Callable[[], TrainingSet]
) -> Callable[[], Trained]:
    model_store, manifest = searcher.snapshot.model_store, searcher.store.manifest
    wanted = [part for part in SIGNAL_OF if part != training.MODEL or training.from_current]
    present: dict[str, PairModel | None] = {}
    for part in wanted:
        try:
            present[part] = model_store.pair_model(manifest, part)
        except DamagedError as error:
            raise lost(error.folder, part) from error
    if training.from_current and not present[training.MODEL]:
        raise InputError(f"the library has no {training.MODEL} to go on from")
    models = {part: model for part, model in present.items() if model}
    try:
        baseline = model_store.reranker(manifest, None)
    except DamagedError:  # this training is the remedy
        baseline = None
    prepared = _from_files(training, searcher)
    data = make_set()
    if training.judged:
        prepared = _from_judgments(training, searcher, data)
    return partial(
        _train, training, data, prepared, models, baseline, searcher.snapshot.transformer
    )


def _from_files(training: Training, searcher: Searcher) -> Examples | None:
    path = training.triplets or training.pairs
    if not path:
        return None
    questions: dict[Reading, AnalysedQuery] = {}

    @cache
    def read(text: str) -> Reading:
        try:
            question = searcher.analyse(Query(text=text))
        except InputError as error:
            raise InputError(f"{path}: {text[:20]!r} cannot be read: {error}") from error
        questions[question.reading] = question
        return question.reading

    if training.triplets:
        groups = [
            Group(read(a), [read(b), read(c)], [1, 0]) for a, b, c in read_triplets(path_of(path))
        ]
    else:
        groups = [Group(read(a), [read(b)], [gain]) for a, b, gain in read_pairs(path_of(path))]
    examples, tested = _split(groups, lambda group: group.query.text, training)
    # A text that has won elsewhere tends to win again, whatever it is compared with.
    seen = {text.text for text in readings_of(examples)} if training.pairs else set()
    seen.update(other.text for _, other in pairs_of(examples))
    tested = [group for group in tested if seen.isdisjoint(other.text for other in group.others)]
    models = searcher.snapshot.models
    plain = [cosines(questions[a], questions[b], models.words) for a, b in pairs_of(tested)]
    untrained = np.array([fmean(signals.values()) for signals in plain], np.float32)
    return Examples(examples, models.encoder, None, tested, untrained)


def _from_judgments(training: Training, searcher: Searcher, data: TrainingSet) -> Examples:
    maker = TrialMaker(searcher, data.progress)
    if not (found := maker.from_judgments(training.judged)):
        raise InputError("no query has a relevant case in the library; check the ids")
    examples, tested = _split(found, lambda trial: trial.group.query.text, training)
    tasks = {LIKENESS: tested, KNOWN_ITEM: maker.known_items(data.held_out)}
    return Examples([trial.group for trial in examples], searcher.snapshot.models.encoder, tasks)


def _split(
    examples: Sequence[Example], query_of: Callable[[Example], str], training: Training
) -> tuple[list[Example], list[Example]]:
    """By query, so that none is on both sides."""
    queries = sorted({*map(query_of, examples)}, key=lambda q: hashlib.sha256(q.encode()).digest())
    held = set(queries[_EVERY - 1 :: _EVERY] if training.validate else ())
    kept = [example for example in examples if query_of(example) not in held]
    return kept, [example for example in examples if query_of(example) in held]


def _with_searches(
    training: Training, data: TrainingSet, prepared: Examples | None, encoder: CachedEncoder | None
) -> Examples:
    with validation_index(data, encoder) as searcher:
        maker, cases = TrialMaker(searcher, data.progress), data.sample.cases
        tasks = {
            LIKENESS: maker.from_graph(data.held_out),
            KNOWN_ITEM: maker.known_items(cases[len(cases) - len(data.held_out) :]),
        }
        if prepared:
            return replace(prepared, tasks=tasks)
        count = min(training.steps * training.step_size, _MOST_QUERIES)
        found = maker.from_graph(cases[:count], hard_negatives=True)
        if not (examples := [trial.group for trial in found]):
            raise InputError(
                "the library's cases are too few, or too alike in their law, to train a reranker; "
                "add cases, or give labels"
            )
        return Examples(examples, searcher.snapshot.models.encoder, tasks)


def _train(
    training: Training,
    data: TrainingSet,
    prepared: Examples | None,
    models: Mapping[str, PairModel],
    baseline: Reranker | None,
    encoder: CachedEncoder | None,
) -> Trained:
    """`baseline` is what searches rerank with by default. Only a winner takes its place."""
    model: PairModel | None = None
    if isinstance(training, VerdictTraining):  # first, since it may find nothing to learn
        data.progress("Learning the sentences", 0, None)
        stated = zip(data.sample.cases, data.sample.texts, strict=True)
        model = VerdictModel.of([Reading.of_case(c, t.extraction, data.law) for c, t in stated])
        prepared = prepared or Examples((), None)
    if prepared is None or (prepared.tasks is None and training.validate):
        prepared = _with_searches(training, data, prepared, encoder)
    losses: Sequence[float] = ()
    checkpoint = data.run(training, None).checkpoint
    if not model:
        model, losses, checkpoint = _fit(training, data, prepared, models.get(training.MODEL))

    signals = {
        signal: each
        for part, signal in SIGNAL_OF.items()
        if (each := model if part == training.MODEL else models.get(part))
    }
    tasks = trials.scored(prepared.tasks or {}, signals, data.progress)
    # The weights are chosen on one half, and judged on the other.
    choosing, judging = ({task: own[half::2] for task, own in tasks.items()} for half in (0, 1))
    weights = dict.fromkeys(signals, USUAL_WEIGHT)
    if judging.get(LIKENESS):
        weights = trials.best_weights(choosing, sorted(signals))

    def validate(system: str) -> Mapping[str, Scores]:
        if system == NEW or not baseline:
            scores = trials.measure(judging, weights if system == NEW else {})
        else:
            rescored = trials.scored(judging, baseline.models, data.progress)
            scores = trials.measure(rescored, baseline.weights)
        if prepared.tested and prepared.untrained is not None:
            given = model.scores(prepared.tested) if system == NEW else prepared.untrained
            scores["accuracy"] = accuracies(given, prepared.tested)
        return scores

    # Like sentences cost some likeness of facts on LeCaRD, which none of these tasks shows.
    use = bool(training.use) if isinstance(training, VerdictTraining) else training.use
    report = compare_models(training, losses, validate, len(judging.get(LIKENESS, ())), use)
    is_kept = not baseline or training.use is not None
    report = replace(report, weights=weights if is_kept or report.used else {})

    def adopt(builder: Builder) -> None:
        builder.model_store.adopt_pair_model(builder.store, training, model, report)

    return Trained(report, checkpoint, adopt, is_kept)


def _fit(
    training: Training, data: TrainingSet, prepared: Examples, current: PairModel | None
) -> tuple[PairModel, Sequence[float], Path]:
    model = copy.deepcopy(current) if current else _new_model(training, data, prepared)
    assert isinstance(model, Model)
    examples = prepared.training
    inputs = [[g.query.text, [_digest(other) for other in g.others], g.gains] for g in examples]
    run = data.run(training, [inputs, current and current.scores(examples[:1]).round(3).tolist()])
    return model, model.learn(examples, run), run.checkpoint


def _digest(text: Reading) -> str:
    return hashlib.sha256(text.text.encode()).hexdigest()[:8]


def _new_model(training: Training, data: TrainingSet, prepared: Examples) -> Model:
    texts, hardware, law = readings_of(prepared.training), data.model_store.hardware, data.law
    data.progress("Reading the examples", 0, None)
    assert prepared.vectors
    if not isinstance(training, RerankerTraining):
        return NonlinearFusion(WordTable(prepared.vectors), hardware, training.seed)
    cited = {node for case in data.sample.cases for node in nodes.law_of(case, law)}
    known = {
        nodes.name_of(node): Reading.of_text(text, law)
        for node, text in data.sample.knowledge.nodes(data="text")
        if text and node in cited
    }
    articles = Articles.of(known, texts) if known and training.law and not training.pairs else None
    tokens = training.bert(law.BERT) or prepared.vectors
    return CapsuleNetwork.new(training, texts, tokens, articles, hardware)
