"""`train hypernyms`: learn from the taxonomies at hand, and place the library's behaviours."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from casekin.core.errors import InputError
from casekin.core.paths import path_of
from casekin.core.records import Progress
from casekin.core.results import TrainingReport
from casekin.core.settings import HypernymTraining
from casekin.graph import edges, nodes
from casekin.graph.hypernyms import PairClassifier
from casekin.graph.trees import branches, spanning_tree, terms_of
from casekin.index.builder import Builder
from casekin.ingest.llm_pass import connect
from casekin.ingest.taxonomies import read_glosses
from casekin.llm import prompting
from casekin.training.training_set import Trained, TrainingSet

_MOST_TERMS = 300  # every pair of them is scored


def train_hypernyms(data: TrainingSet, training: HypernymTraining) -> Trained:
    """What the legal system's lexicon states is kept. The classifier places the other terms."""
    graph, law = data.sample.knowledge, data.law
    stated = {
        head: tail
        for head, tail, edge in graph.edges(data=True)
        if (edge["relation"], edge["origin"]) == (edges.IS_A, edges.TAXONOMY)
    }
    behaviours = sorted(nodes.of_kind(graph, nodes.BEHAVIOUR), key=lambda n: (-graph.degree[n], n))
    unplaced = [nodes.name_of(node) for node in behaviours if node not in stated][:_MOST_TERMS]
    known = {nodes.name_of(n): nodes.name_of(stated[n]) for n in behaviours if n in stated}
    below = [term for term in dict.fromkeys([*unplaced, *known.values()]) if term != law.BEHAVIOUR]
    if not below:
        raise InputError("the library's cases state no behaviour that casekin knows; try --llm")
    above = [*below, *known, law.BEHAVIOUR]
    # The groups of one kind make one tree, so that a term meets wrong hypernyms in training.
    taxonomies = [
        {nodes.name_of(n): nodes.name_of(stated[n]) for n in nodes.of_kind(stated, kind)}
        for kind in nodes.ELEMENTS
    ]
    trees = [*filter(None, taxonomies), *branches(law.cause_tree())]
    if not trees:
        raise InputError("no term of the library has a known hypernym, so there is none to learn")
    terms = [*above, *(term for tree in trees for term in terms_of(tree))]
    glosses = find_glosses(training, terms, {}, data.model_store.folder, data.progress)
    run = data.run(training, [trees, glosses])
    classifier = PairClassifier(training.base or law.BERT, law.IS_A, glosses, run)
    losses = classifier.learn(trees)
    data.progress("Building the tree", 0, None)
    tree = spanning_tree(below, above, classifier.score(below, above), known)

    def adopt(builder: Builder) -> None:
        builder.store.manifest.hypernyms = tree
        builder.update(retrain=True)

    report = TrainingReport(
        model=training.MODEL, losses=tuple(losses), used=training.use, tree=tree
    )
    return Trained(report, run.checkpoint, adopt)


def find_glosses(
    training: HypernymTraining,
    terms: Iterable[str],
    known: Mapping[str, str],
    cache: Path,
    progress: Progress,
) -> dict[str, str]:
    """Those `known`, those of the training's file, and the LLM's for the terms that lack one."""
    glosses = {**known, **(read_glosses(path_of(training.glosses)) if training.glosses else {})}
    with connect(training.llm, training.llm_model, cache) as llm:
        lacking = [term for term in dict.fromkeys(terms) if term not in glosses]
        for done, (term, gloss) in enumerate(prompting.define(llm, lacking) if llm else (), 1):
            glosses |= {term: gloss} if gloss else {}
            progress("The LLM is writing glosses", done, len(lacking))
    return glosses
