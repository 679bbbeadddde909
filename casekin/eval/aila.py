"""FIRE AILA 2019: retrieve precedents, and statutes, for 50 situations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from casekin.core.errors import InputError
from casekin.core.records import Progress, Topic
from casekin.eval.experiment import DEFAULT, SYSTEMS, Row, run_system, score_runs
from casekin.eval.trec import read_qrels
from casekin.graph import nodes
from casekin.ingest.reading import read_plain
from casekin.law import LegalSystem, legal_system
from casekin.library import Library
from casekin.numerics.metrics import Qrels, Run
from casekin.numerics.vocabulary import Vocabulary
from casekin.retriever.bm25 import lucene_postings

# Settings are chosen on queries 1 to 10. The official test is 11 to 50.
Split = Literal["tune", "test"]

_TUNING_QUERIES = 10
_WINNER, _WINNER_MAP = "best of 2019 (published)", {"precedents": 0.1492, "statutes": 0.1566}
_SAME_TEXT = 0.6  # the TF-IDF cosine of two editions of one section
_ALL_PROVISIONS = 1000


@dataclass(frozen=True)
class AILA:
    queries: Sequence[Topic]
    qrels: Mapping[str, Qrels]
    statutes: Mapping[str, str]

    @classmethod
    def load(cls, folder: Path, split: Split) -> "AILA":
        file = folder / "Query_doc.txt"
        queries = []
        for number, line in enumerate(read_plain(file).splitlines(), start=1):
            if not line.strip():
                continue
            if not (found := re.fullmatch(r"(AILA_Q([0-9]+))\|\|(.+)", line.strip())):
                raise InputError(f"{file}, line {number}: expected `AILA_Q1||text`")
            if (int(found[2]) <= _TUNING_QUERIES) == (split == "tune"):
                queries.append(Topic(found[1], found[3]))
        qrels = {}
        for task, name in (("precedents", "priorcases"), ("statutes", "statutes")):
            grades = read_qrels(folder / f"relevance_judgments_{name}.txt")
            qrels[task] = {query.id: grades[query.id] for query in queries if query.id in grades}
        statutes = {
            file.stem: re.sub("(?m)^(?:Title|Desc): ", "", read_plain(file))
            for file in sorted((folder / "Object_statutes").glob("S*.txt"))
        }
        if not (statutes and all(qrels.values())):
            raise InputError(f"{folder} lacks AILA's statutes, or its judged {split} queries")
        return cls(queries, qrels, statutes)


def evaluate_aila(library: Library, aila: AILA, split: Split, progress: Progress) -> list[Row]:
    judged = {case for cases in aila.qrels["precedents"].values() for case in cases}
    if absent := judged - set(library.ids()):
        raise InputError(f"the library lacks {len(absent):,} of AILA's cases; ingest them first")
    law = legal_system(library.jurisdiction)
    graph = library.graph(progress=progress)
    loaded = {nodes.name_of(n): text for n, text in graph.nodes(data="text") if text}
    aligned = align(aila.statutes, loaded, law)
    queries = [replace(query, within=tuple(sorted(judged))) for query in aila.queries]
    tasks = {
        "precedents": {name: run_system(library, queries, name, progress) for name in SYSTEMS},
        "statutes": _statute_runs(library, aila, aligned, law),
    }
    rows = []
    for task, runs in tasks.items():
        own = score_runs(runs, aila.qrels[task], task, relevant=1)
        if task == "statutes":
            counts = {"statutes": len(aila.statutes), "aligned to a provision": len(aligned)}
            own[0] = replace(own[0], details=counts)
        rows += own
        if split == "test":
            rows.append(Row(_WINNER, task, {"MAP": _WINNER_MAP[task]}, published=True))
    return rows


def align(
    statutes: Mapping[str, str], loaded: Mapping[str, str], law: LegalSystem
) -> dict[str, str]:
    """AILA gives a statute no act or number, so each gets the loaded provision with its text."""
    if not loaded:
        return {}
    ours, theirs = ([_words(text, law) for text in t.values()] for t in (loaded, statutes))
    words = Vocabulary.of(ours + theirs)
    cosines = (words.tfidf(theirs) @ words.tfidf(ours).T).toarray()
    provisions = list(loaded)
    return {
        name: provisions[row.argmax()]
        for name, row in zip(statutes, cosines, strict=True)
        if row.max() >= _SAME_TEXT
    }


def _statute_runs(
    library: Library, aila: AILA, aligned: Mapping[str, str], law: LegalSystem
) -> dict[str, Run]:
    """The default is the order of `casekin statutes`. BM25 orders those that it does not reach."""
    names = sorted(aila.statutes)
    bags = [_words(aila.statutes[name], law) for name in names]
    words = Vocabulary.of(bags)
    postings = lucene_postings(words.counts(bags))
    default, lexical = {}, {}
    for query in aila.queries:
        scores = (words.counts([_words(query.text, law)]) @ postings).toarray()[0]
        lexical[query.id] = [names[i] for i in np.argsort(-scores, kind="stable")]
        inferred = library.statutes(query.text, k=_ALL_PROVISIONS)
        chances = {str(one.provision): one.score for one in inferred}
        default[query.id] = sorted(
            lexical[query.id], key=lambda name: -chances.get(aligned.get(name, ""), 0.0)
        )
    return {DEFAULT: default, "bm25": lexical}


def _words(text: str, law: LegalSystem) -> Mapping[str, int]:
    return law.count_words(law.normalise(text))
