"""`train reranker` and `train fusion`: find the examples, train, and choose the weights."""

import copy
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import TypeVar

import numpy as np

from casekin.core.errors import InputError
from casekin.core.paths import path_of
from casekin.core.records import Floats
from casekin.core.settings import FusionTraining, RerankerTraining
from casekin.graph import nodes
from casekin.index.builder import Refresh
from casekin.index.model_store import SIGNAL_OF, Chosen, lost
from casekin.numerics.bundle import DamagedError
from casekin.numerics.metrics import Scores
from casekin.rerank.articles import Articles
from casekin.rerank.capsule import CapsuleNetwork
from casekin.rerank.groups import Group, accuracies, pairs_of, readings_of
from casekin.rerank.nonlinear import NonlinearFusion
from casekin.rerank.reading import Reading
from casekin.rerank.reranker import USUAL_WEIGHT, PairModel, Reranker
from casekin.rerank.word_vectors import WordTable
from casekin.retriever.dense import Encoder, StaticEncoder
from casekin.search.comparison import cosines
from casekin.search.searcher import Question, Searcher
from casekin.training import trials
from casekin.training.examples import read_pairs, read_triplets
from casekin.training.training_set import NEW, Lesson, Taught, judge
from casekin.training.trials import KNOWN_ITEM, LIKENESS, Examiner, Tasks
from casekin.training.validation_index import rehearsal

Training = RerankerTraining | FusionTraining
Model = CapsuleNetwork | NonlinearFusion
Example = TypeVar("Example")

_MOST_QUERIES = 3000  # of the library's cases, where there are no labels
_EVERY = 5  # of labelled examples, so many are taught for one that is held out


@dataclass(frozen=True)
class Material:
    taught: Sequence[Group]
    vectors: StaticEncoder
    tasks: Tasks | None = None  # searches that the library's own models have not seen
    tested: Sequence[Group] = ()  # the triplets or pairs that are held out
    untrained: Floats | None = None  # what `compare` makes of those without a reranker


def prepare_matcher(
    training: Training, searcher: Searcher, chosen: Chosen, make_lesson: Callable[[], Lesson]
) -> Callable[[], Taught]:
    wanted = [part for part in SIGNAL_OF if part != training.MODEL or training.from_current]
    present = {}
    for part in wanted:
        try:
            present[part] = chosen.pair_model(searcher.store, part)
        except DamagedError as error:
            raise lost(error.folder, part) from error
    if training.from_current and not present[training.MODEL]:
        raise InputError(f"the library has no {training.MODEL} to go on from")
    models = {part: model for part, model in present.items() if model}
    try:
        rival = chosen.reranker(searcher.store, None)
    except DamagedError:  # this training is the remedy
        rival = None
    material = _from_files(training, searcher)
    lesson = make_lesson()
    if training.judged:
        material = _from_judgments(training, searcher, lesson)
    return partial(_teach, training, lesson, material, models, rival, searcher.generation.encoder)


def _from_files(training: Training, searcher: Searcher) -> Material | None:
    path = training.triplets or training.pairs
    if not path:
        return None
    questions: dict[Reading, Question] = {}

    @cache
    def read(text: str) -> Reading:
        try:
            question = searcher.question(text, (), ())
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
    taught, tested = _split(groups, lambda group: group.query.text, training)
    # A text that has won elsewhere tends to win again, whatever it is compared with.
    seen = {text.text for text in readings_of(taught)} if training.pairs else set()
    seen.update(other.text for _, other in pairs_of(taught))
    tested = [group for group in tested if seen.isdisjoint(other.text for other in group.others)]
    models = searcher.generation.models
    plain = [cosines(questions[a], questions[b], models.words) for a, b in pairs_of(tested)]
    untrained = np.array([fmean(signals.values()) for signals in plain], np.float32)
    return Material(taught, models.encoder, None, tested, untrained)


def _from_judgments(training: Training, searcher: Searcher, lesson: Lesson) -> Material:
    examiner = Examiner(searcher, lesson.progress)
    if not (found := examiner.from_judgments(training.judged)):
        raise InputError("no query has a relevant case in the library; check the ids")
    taught, tested = _split(found, lambda trial: trial.group.query.text, training)
    tasks = {LIKENESS: tested, KNOWN_ITEM: examiner.known_items(lesson.held_out)}
    return Material([trial.group for trial in taught], searcher.generation.models.encoder, tasks)


def _split(
    examples: Sequence[Example], query_of: Callable[[Example], str], training: Training
) -> tuple[list[Example], list[Example]]:
    """By query, so that none is on both sides."""
    queries = sorted({*map(query_of, examples)}, key=lambda q: hashlib.sha256(q.encode()).digest())
    held = set(queries[_EVERY - 1 :: _EVERY] if training.validate else ())
    taught = [example for example in examples if query_of(example) not in held]
    return taught, [example for example in examples if query_of(example) in held]


def _rehearse(
    training: Training, lesson: Lesson, material: Material | None, encoder: Encoder | None
) -> Material:
    with rehearsal(lesson, encoder) as searcher:
        examiner, cases = Examiner(searcher, lesson.progress), lesson.sample.cases
        tasks = {
            LIKENESS: examiner.from_graph(lesson.held_out),
            KNOWN_ITEM: examiner.known_items(cases[len(cases) - len(lesson.held_out) :]),
        }
        if material:
            return replace(material, tasks=tasks)
        count = min(training.steps * training.step_size, _MOST_QUERIES)
        found = examiner.from_graph(cases[:count], hard_negatives=True)
        if not (taught := [trial.group for trial in found]):
            raise InputError(
                "the library's cases are too few, or too alike in their law, to teach a reranker; "
                "add cases, or give labels"
            )
        return Material(taught, searcher.generation.models.encoder, tasks)


def _teach(
    training: Training,
    lesson: Lesson,
    material: Material | None,
    models: Mapping[str, PairModel],
    rival: Reranker | None,
    encoder: Encoder | None,
) -> Taught:
    """`rival` is what searches rerank with unasked. Only a winner takes its place."""
    if material is None or (material.tasks is None and training.validate):
        material = _rehearse(training, lesson, material, encoder)
    current = models.get(training.MODEL)
    model = copy.deepcopy(current) if current else _new_model(training, lesson, material)
    assert isinstance(model, Model)
    taught = material.taught
    data = [[g.query.text, [_digest(other) for other in g.others], g.gains] for g in taught]
    run = lesson.run(training, [data, current and current.scores(taught[:1]).round(3).tolist()])
    losses = model.learn(taught, run)

    signals = {SIGNAL_OF[part]: each for part, each in {**models, training.MODEL: model}.items()}
    tasks = trials.scored(material.tasks or {}, signals, lesson.progress)
    # The weights are chosen on one half, and judged on the other.
    choosing, judging = ({task: own[half::2] for task, own in tasks.items()} for half in (0, 1))
    weights = dict.fromkeys(signals, USUAL_WEIGHT)
    if judging.get(LIKENESS):
        weights = trials.best_weights(choosing, sorted(signals))

    def validate(system: str) -> Mapping[str, Scores]:
        if system == NEW or not rival:
            scores = trials.measure(judging, weights if system == NEW else {})
        else:
            rescored = trials.scored(judging, rival.models, lesson.progress)
            scores = trials.measure(rescored, rival.weights)
        if material.tested and material.untrained is not None:
            given = model.scores(material.tested) if system == NEW else material.untrained
            scores["accuracy"] = accuracies(given, material.tested)
        return scores

    report = judge(training, losses, validate, len(judging.get(LIKENESS, ())), training.use)
    is_kept = not rival or training.use is not None
    report = replace(report, weights=weights if is_kept or report.used else {})

    def adopt(refresh: Refresh) -> None:
        refresh.chosen.adopt_pair_model(refresh.store, training, model, report)

    return Taught(report, run.checkpoint, adopt, is_kept)


def _digest(text: Reading) -> str:
    return hashlib.sha256(text.text.encode()).hexdigest()[:8]


def _new_model(training: Training, lesson: Lesson, material: Material) -> Model:
    texts, hardware, law = readings_of(material.taught), lesson.chosen.hardware, lesson.law
    lesson.progress("Reading the examples", 0, None)
    if isinstance(training, FusionTraining):
        return NonlinearFusion(WordTable(material.vectors), hardware, training.seed)
    cited = {node for case in lesson.sample.cases for node in nodes.law_of(case, law)}
    known = {
        nodes.name_of(node): Reading.of_text(text, law)
        for node, text in lesson.sample.knowledge.nodes(data="text")
        if text and node in cited
    }
    articles = Articles.of(known, texts) if known and training.law and not training.pairs else None
    tokens = training.bert(law.BERT) or material.vectors
    return CapsuleNetwork.new(training, texts, tokens, articles, hardware)
