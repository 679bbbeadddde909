"""Ingest, update and search on LeCaRD, each beside its peer, in one run on a quiet machine.

python -m benchmarks.speed $CASEKIN_DATA [--once | LIBRARY]

Without `--once` it also ingests ten times LeCaRD, which needs about 8 GB of temporary space. That
library is kept as LIBRARY if one is named, and a later run starts from a copy of it.
"""

import gc
import json
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import mean, median

import bm25s
import jieba
from rank_bm25 import BM25Okapi

from benchmarks.corpus import MASKS, write_corpus
from benchmarks.peers import Tantivy
from benchmarks.timing import Cost, casekin, compare, python
from casekin import Filters, Library, Query
from casekin.datasets.demo import JUDGMENTS, QUERY
from casekin.eval.lecard import LeCaRD
from casekin.index.snapshot import Snapshot
from casekin.law import china
from casekin.retriever.bm25 import K1, B
from casekin.search import hits
from casekin.search.searcher import Searcher
from tests.samples import judgment, write

K = 10
PHRASES = ("正当防卫", "入户盗窃", "如实供述", "醉酒驾驶", "非法占有为目的", "数罪并罚")
CHARGES = ("危险驾驶罪", "交通肇事罪", "抢劫罪", "受贿罪", "放火罪", "赌博罪")
_TURN = 10  # queries


def tokens(text: str) -> list[str]:
    return list(Counter(china.count_words(text)).elements())


def in_turns(systems: Mapping[str, Callable[[int], object]], queries: int) -> dict[str, float]:
    """Mean seconds. They take turns, so that a change in the machine's pace falls on all.

    Each turn starts with a query that is not timed: the one before has emptied the CPU's caches.
    """
    seconds = defaultdict(list)
    for first in range(0, queries, _TURN):
        for name, search in systems.items():
            search(queries)
            for query in range(first, min(first + _TURN, queries)):
                start = time.perf_counter()
                search(query)
                seconds[name].append(time.perf_counter() - start)
    return {name: mean(own) for name, own in seconds.items()}


def stages(
    folder: Path, texts: Sequence[str], stack: ExitStack
) -> dict[str, Callable[[int], object]]:
    """Each has a `Library` of its own, so that none finds what another has looked up."""
    whole, *others = (stack.enter_context(Library.open(folder)) for _ in range(4))
    snapshots = (Snapshot(stack.enter_context(o._folder.reading()), o._models) for o in others)
    analyser, ranker, answerer = map(Searcher, snapshots)
    for library in (whole, *others):
        library.rank(QUERY, signals=["dense"])  # loads FAISS, which only some queries need
    queries = [Query(text=text, k=K) for text in texts]
    analyse = partial(analyser.analyse, with_articles=True)
    asked = [*map(analyse, queries)]
    return {
        "analysis": lambda q: analyse(queries[q]),
        "ranking": lambda q: ranker.rank(queries[q], asked[q]),
        "answer": lambda q: hits.answer(answerer, queries[q], asked[q]),
        "search": lambda q: whole.search(texts[q], k=K),
    }


def ingest(cases: Path, folder: Path) -> Cost:
    cost = casekin("ingest", cases, "--statutes", folder.parent / "laws", "--library", folder)
    with Library.open(folder) as library:
        size = sum(file.stat().st_size for file in folder.rglob("*")) / 1e3 / len(library)
    print(
        f"{folder.name}: {cost.processor_seconds:.0f} s of processor time, its largest process "
        f"{cost.gigabytes:.2f} GB, its folder {size:.1f} kB a case"
    )
    return cost


def searches(folder: Path, tenfold: Path | None, texts: Sequence[str]) -> None:
    """The peers get casekin's words of the same judgments and queries."""
    with Library.open(folder) as library:
        judgments = [tokens(case.text) for case in library.cases()]
    quick, slow = bm25s.BM25(method="lucene", k1=K1, b=B), BM25Okapi(judgments, k1=K1, b=B)
    quick.index(judgments, show_progress=False)
    words = [tokens(china.normalise(text)) for text in texts]
    with ExitStack() as stack:
        systems = stages(folder, texts, stack) | {
            "bm25s": lambda q: quick.retrieve([words[q]], k=K, show_progress=False),
            "rank-bm25": lambda q: slow.get_top_n(words[q], judgments, K),
        }
        if tenfold:
            systems |= {f"{name}, tenfold": s for name, s in stages(tenfold, texts, stack).items()}
        gc.freeze()  # or Python would scan the peers' millions of words during any system's turn
        took = in_turns(systems, len(texts) - 1)
    print(f"Analysis of the query: {took['analysis']:.4g} s")
    compare("Hybrid ranking", took["ranking"], "bm25s", took["bm25s"])
    compare("With passages and reasons", took["answer"], "rank-bm25", took["rank-bm25"])
    compare("With the analysis too", took["search"], "rank-bm25", took["rank-bm25"])
    for name in ("ranking", "search") if tenfold else ():
        compare(f"At ten times the cases, {name}", took[f"{name}, tenfold"], "once", took[name])


def counting(folder: Path, tenfold: Path | None, scratch: Path) -> None:
    """Exact terms, statistics and facets, in a library that is open; and as whole commands."""
    asks: dict[str, Callable[[Library, int], object]] = {
        "a phrase": lambda own, n: own.browse(Filters(where=PHRASES[n]), limit=0).total,
        "--where": lambda own, n: own.search(QUERY, filters=Filters(where=PHRASES[n])),
        "stats": lambda own, n: own.statistics(Filters(charges=[CHARGES[n]])),
        "facets": lambda own, _: own.facets(),
    }
    with Library.open(folder) as once, Library.open(tenfold or folder) as ten:
        (peer := Tantivy(scratch / "tantivy")).add(case.text for case in once.cases())
        systems = {name: partial(ask, once) for name, ask in asks.items()}
        systems |= {f"{name}, tenfold": partial(ask, ten) for name, ask in asks.items() if tenfold}
        took = in_turns(systems | {"tantivy": lambda n: peer.count(PHRASES[n])}, len(PHRASES) - 1)
    compare("Counting a phrase", took["a phrase"], "tantivy", took["tantivy"])
    for name in asks if tenfold else ():
        compare(f"At ten times the cases, {name}", took[f"{name}, tenfold"], "once", took[name])
    for command in [("stats", "--charge", CHARGES[0])] if tenfold else ():
        ten, once = (seconds(*command, "--library", own) for own in (tenfold, folder))
        compare(f"At ten times the cases, the command {command[0]}", ten, "once", once)
    updates(folder, tenfold, scratch, peer)


def updates(folder: Path, tenfold: Path | None, scratch: Path, peer: Tantivy) -> None:
    """One case at a time, to a library that is open and has taken one already."""
    texts = [judgment(number, f"窃得骆驼{number}头。") for number in range(_TURN + 1)]
    files = [write(scratch, f"new/{number}.txt", text) for number, text in enumerate(texts)]
    casekin("ingest", JUDGMENTS, "--statutes", scratch / "laws", "--library", scratch / "forty")
    with ExitStack() as stack:
        sizes = {"40": scratch / "forty", "9,088": folder, "90,880": tenfold}
        opened = {n: stack.enter_context(Library.open(own)) for n, own in sizes.items() if own}
        systems = {
            n: lambda q, own=own: own.add(files[q], train=False) for n, own in opened.items()
        }
        took = in_turns(systems | {"tantivy": lambda q: peer.add([texts[q]])}, _TURN)
    for size in [*opened][1:]:
        compare(f"Adding one case to {size}", took[size], "to 40", took["40"])
    compare("Adding one case to 9,088", took["9,088"], "tantivy", took["tantivy"])


def seconds(*command: object) -> float:
    return median(casekin(*command).seconds for _ in range(3))


def main(data: Path, scratch: Path, kept: Path | None, *, once: bool) -> None:
    lecard = LeCaRD.load(data / "lecard")
    (scratch / "laws").symlink_to(data.absolute() / "laws-official")
    folder, tenfold = scratch / "LeCaRD", None if once else scratch / "Ten times LeCaRD"
    first = ingest(data / "lecard/data/candidates", folder)
    # The peer is handed the facts in memory.
    facts = [json.loads(file.read_bytes())["ajjbqk"] for file in lecard.files.values()]
    start = time.perf_counter()
    BM25Okapi([jieba.lcut(text) for text in facts])
    compare("Ingest", first.seconds, "jieba + rank-bm25", time.perf_counter() - start)

    at, torch = (
        ("--library", folder),
        median(python("-c", "import torch").seconds for _ in range(3)),
    )
    compare("Cold search", seconds("search", QUERY, *at), "import torch", torch)
    shown = seconds("show", min(lecard.files), *at)
    compare("graph neighbours", seconds("graph", "neighbours", "刑法:264", *at), "show", shown)

    if tenfold and kept and kept.exists():
        shutil.copytree(kept, tenfold)
        os.sync()
    elif tenfold:
        large = ingest(write_corpus(data, scratch / "corpus.jsonl", len(MASKS)), tenfold)
        compare("Ingest of ten times the cases", large.seconds, "once", first.seconds)
        if kept:
            shutil.copytree(tenfold, kept)
            os.sync()
    searches(folder, tenfold, [*(query.text for query in lecard.queries), QUERY])
    counting(folder, tenfold, scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        data, *named = (Path(own) for own in sys.argv[1:] if own != "--once")
        main(data, Path(temporary), next(iter(named), None), once="--once" in sys.argv)
