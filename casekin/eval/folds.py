"""The dense retriever or a reranker, trained on LeCaRD's labels, scored out of fold."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from casekin.core.errors import InputError
from casekin.core.manifest import ENCODER
from casekin.core.records import Progress
from casekin.core.settings import DenseTraining, MatcherTraining, Training
from casekin.eval.experiment import (
    DEFAULT,
    RERANKED,
    run_system,
    scratch_copy,
    trained_transformers,
)
from casekin.eval.lecard import RELEVANT_GRADE, LeCaRD, check_ingested
from casekin.library import Library
from casekin.numerics.metrics import Run


def out_of_fold(
    library: Library,
    lecard: LeCaRD,
    folds: int,
    training: DenseTraining | MatcherTraining,
    progress: Progress,
) -> dict[str, Run]:
    """Each fold's queries are searched by a model that has seen only the other folds' labels."""
    check_ingested(library, lecard)
    is_dense = isinstance(training, DenseTraining)
    if is_dense and not training.base and ENCODER in trained_transformers(library):
        raise InputError("the library's encoder may have seen these labels; name one with --base")
    if (library.info()["models"]["reranking"] or {}).get("labelled"):
        raise InputError("the library's reranker may have seen these labels; train it without any")
    if not 2 <= folds <= len(lecard.queries):
        raise InputError(f"--folds must be from 2 to the number of queries, not {folds}")
    queries = sorted(lecard.queries, key=lambda query: hashlib.sha256(query.id.encode()).digest())
    runs: dict[str, dict[str, Sequence[str]]] = {}
    for fold in range(folds):
        progress(f"Fold {fold + 1} of {folds}", 0, None)
        tested = queries[fold::folds]
        judged = [(q.text, lecard.qrels[q.id]) for q in queries if q not in tested]
        with scratch_copy(library) as copy:
            copy.fine_tune(_supervised(training, judged), progress=progress)
            for system in (DEFAULT, "dense") if is_dense else (RERANKED,):
                run = runs.setdefault(f"{system}, supervised, out of fold", {})
                run.update(run_system(copy, tested, system, progress))
    return dict(runs)


def _supervised(
    training: DenseTraining | MatcherTraining, judged: Sequence[tuple[str, Mapping[str, int]]]
) -> Training:
    """A reranker holds some of its queries out, to choose its weights."""
    if isinstance(training, MatcherTraining):
        return replace(training, judged=judged, use=True)
    return replace(training, judged=judged, relevant=RELEVANT_GRADE, use=True, validate=False)
