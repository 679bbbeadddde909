"""A library on OpenSearch, which this starts itself. Needs Linux; see docs/cluster.md.

python -m benchmarks.cluster agreement $CASEKIN_DATA LIBRARY    # LIBRARY holds LeCaRD, embedded
python -m benchmarks.cluster failover $CASEKIN_DATA
python -m benchmarks.cluster loaders $CASEKIN_DATA
python -m benchmarks.cluster scale $CASEKIN_DATA                # needs about 10 GB of disk
"""

import json
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.corpus import MASKS, write_corpus
from benchmarks.timing import casekin
from casekin import Cluster, Library, LibraryError
from casekin.core.records import silent
from casekin.eval.experiment import DEFAULT, run_system
from casekin.eval.lecard import LeCaRD, score_protocols
from tests.backend import opensearch

FAILOVER_CASES = 1500


def agreement(data: Path, scratch: Path, folder: str) -> None:
    lecard = LeCaRD.load(data / "lecard")
    with (
        opensearch.cluster(heap="2g") as [node],
        Library.open(folder) as embedded,
        embedded.copy(scratch / "library") as moved,
    ):
        moved.push(node.url)
        libraries = {DEFAULT: embedded, "cluster": moved}
        runs = {n: run_system(own, lecard.queries, DEFAULT, silent) for n, own in libraries.items()}
        for row in (row for rows in score_protocols(runs, lecard) for row in rows):
            print(f"{row.system}, {row.protocol}: MAP {100 * row.metrics['MAP']:.2f}")
        tops = [[set(own.rank(q.text).ids) for q in lecard.queries] for own in libraries.values()]
        shared = [len(ours & theirs) for ours, theirs in zip(*tops, strict=True)]
        print(f"Of the top ten, {np.mean(shared):.2f} are shared, and at least {min(shared)}")


def failover(data: Path, scratch: Path) -> None:
    """Each kill takes the node that holds the primary shard which is in use."""
    queries = [query.text for query in LeCaRD.load(data / "lecard").queries]
    with write_corpus(data, scratch / "all.jsonl", 1).open(encoding="utf-8") as corpus:
        for name, count in (("first", FAILOVER_CASES // 3), ("second", 2 * FAILOVER_CASES // 3)):
            (scratch / f"{name}.jsonl").write_text("".join(islice(corpus, count)), "utf-8")
    with opensearch.cluster(3) as nodes, Library.open(scratch / "library", create=True) as library:

        def holder(index: str) -> opensearch.Node:
            shards = opensearch.ask(nodes[0].url, f"_cat/shards/{index}?format=json")
            assert [shard["state"] for shard in shards] == ["STARTED"] * 4
            return nodes[int(next(s["node"] for s in shards if s["prirep"] == "p")[-1])]

        library.push(Cluster(",".join(node.url for node in nodes), index="failover", shards=2))
        acknowledged = [outcome.id for outcome in library.add(scratch / "first.jsonl")]
        nodes[0].wait(3)
        victim = holder("failover-cases")

        def kill_midway(step: str, done: int, total: int | None) -> None:
            if step == "Reading judgments" and done == FAILOVER_CASES // 3:  # a bulk is due
                threading.Timer(0.05, victim.kill).start()

        try:
            outcomes = library.add(scratch / "second.jsonl", progress=kill_midway)
            acknowledged += [outcome.id for outcome in outcomes]
            print("The ingest outlived the node")
        except LibraryError as error:
            print(f"The ingest stopped: {error}")
        assert victim.process.poll() is not None
        print(f"Lost {len({*acknowledged} - {*library.ids()})} of {len(acknowledged)} acknowledged")
        again = [outcome.status for outcome in library.add(scratch / "second.jsonl")]
        found = len(library.rank(queries[0], within=library.ids()).ids)
        print(f"A rerun adds {again.count('added')}; {found} of {FAILOVER_CASES} are searchable")

        victim.start()
        victim.wait(3)
        before = [library.rank(text).ids for text in queries]
        victim, same, errors = holder("failover"), 0, 0
        for place, text in enumerate(queries):
            if place == 20:
                threading.Timer(0.02, victim.kill).start()
            try:
                same += [hit.id for hit in library.search(text).hits] == before[place]
            except LibraryError:
                errors += 1
        assert victim.process.poll() is not None
        print(f"Of {len(queries)} searches across a kill, {same} are unchanged and {errors} failed")


def loaders(data: Path, scratch: Path) -> None:
    """Two processes ingest at once. A tenth of the judgments are in both of their parts."""
    lines = write_corpus(data, scratch / "all.jsonl", 1).read_bytes().splitlines(keepends=True)
    parts = {"first": lines[:1000], "alone": lines[1000:3000]}
    parts |= {"a": lines[3000:5200], "b": lines[4800:7000]}
    for name, own in parts.items():
        (scratch / f"{name}.jsonl").write_bytes(b"".join(own))

    def rate(*names: str) -> float:
        for name in names:
            library.share(scratch / name)
        before, start = len(library), time.perf_counter()
        commands = (("ingest", scratch / f"{n}.jsonl", "--library", scratch / n) for n in names)
        with ThreadPoolExecutor() as pool:
            costs = [*pool.map(lambda command: casekin(*command), commands)]
        added, seconds = len(library) - before, time.perf_counter() - start
        busy = sum(cost.processor_seconds for cost in costs)
        print(f"{len(names)} at once: {added:,} new cases, {added / seconds:.1f} a second")
        return busy / added

    with (
        opensearch.cluster(heap="3g") as [node],
        Library.open(scratch / "library", create=True) as library,
    ):
        library.push(Cluster(node.url, index="loaders"))
        library.add(scratch / "first.jsonl")
        print(f"A case takes {1000 * rate('alone'):.1f} ms of a client's processors")
        rate("a", "b")
        wanted, found = sorted(json.loads(line)["id"] for line in lines[:7000]), library.browse()
        print(
            f"Stored once each: {library.ids() == wanted}; {found.total:,} of 7,000 are searchable"
        )
        print_disk(node.url, "loaders", len(library))


def print_disk(url: str, alias: str, cases: int) -> None:
    while opensearch.ask(url, "_stats/merge")["_all"]["total"]["merges"]["current"]:
        time.sleep(1)
    opensearch.ask(url, "_flush", method="POST")
    for index in opensearch.ask(url, f"_cat/indices/{alias}*?format=json&bytes=b"):
        print(f"{index['index']}: {int(index['pri.store.size']) / cases:,.0f} bytes a case")


def scale(data: Path, scratch: Path) -> None:
    corpus = write_corpus(data, scratch / "corpus.jsonl", len(MASKS))
    queries = [query.text for query in LeCaRD.load(data / "lecard").queries]
    start = time.perf_counter()

    def watch(step: str, done: int, total: int | None) -> None:
        if step in ("Reading judgments", "Encoding cases") and done and done % 10_000 == 0:
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf(
                "SC_PAGESIZE"
            )
            print(
                f"{step}, {done:,}: {time.perf_counter() - start:.0f} s, {resident / 1e9:.2f} GB",
                flush=True,
            )

    with (
        opensearch.cluster(heap="3g") as [node],
        Library.open(scratch / "library", create=True) as library,
    ):
        library.push(Cluster(node.url, index="scale"))
        start = time.perf_counter()
        library.add(corpus, statutes=data / "laws-zh", on_outcome=lambda _: None, progress=watch)
        seconds, cases = time.perf_counter() - start, len(library)
        print(f"{cases:,} cases in {seconds:.0f} s: {cases / seconds:.1f} a second")
        print_disk(node.url, "scale", cases)
        for text in queries[:20]:  # the server compiles as it goes
            library.search(text[::-1])
        times = []
        for text in queries:
            start = time.perf_counter()
            library.search(text)
            times.append(1000 * (time.perf_counter() - start))
        print(
            "A search takes {:.0f} ms, and {:.0f} at the 95th percentile".format(
                *np.percentile(times, [50, 95])
            )
        )


if __name__ == "__main__":
    part = {"agreement": agreement, "failover": failover, "loaders": loaders, "scale": scale}[
        sys.argv[1]
    ]
    with tempfile.TemporaryDirectory() as temporary:
        part(Path(sys.argv[2]), Path(temporary), *sys.argv[3:])
