"""One client, and then sixteen, search through `casekin serve`; also during an ingest.

python -m benchmarks.load $CASEKIN_DATA LIBRARY

LIBRARY holds LeCaRD, and is copied first.
"""

import json
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from subprocess import DEVNULL, run
from typing import Any
from urllib.request import Request, urlopen

import numpy as np

from casekin import Library
from casekin.eval.lecard import LeCaRD
from tests.web.serving import served

CLIENTS = 16


def ask(server: Any, route: str, body: object = None) -> dict:
    data = json.dumps(body).encode() if body else None
    headers = {"content-type": "application/json", **server.headers}
    with urlopen(Request(f"{server.url}api/{route}", data, headers), timeout=60) as reply:
        return json.load(reply)


def measure(
    name: str, server: Any, queries: list[str], clients: int, meanwhile: Callable[[], object]
) -> float:
    """Returns the searches a second."""
    over, times, errors = threading.Event(), [], []

    def client(number: int) -> None:
        texts = cycle(queries[number::clients])
        while not over.is_set():
            start = time.perf_counter()
            try:
                assert len(ask(server, "search", {"text": next(texts)})["hits"]) == 10
                times.append(time.perf_counter() - start)
            except Exception as error:
                errors.append(error)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        pool.map(client, range(clients))
        try:
            meanwhile()
        finally:
            over.set()
    seconds = time.perf_counter() - start
    median, slow = 1000 * np.percentile(times, [50, 95])
    print(
        f"{name}: {len(times):,} searches in {seconds:.0f} s, {len(times) / seconds:.1f} a second; "
        f"median {median:.0f} ms, 95th percentile {slow:.0f} ms; "
        f"{len(errors)} errors {errors[:3]}; {ask(server, 'health')['cases']:,} cases afterwards",
        flush=True,
    )
    return len(times) / seconds


if __name__ == "__main__":
    data = Path(sys.argv[1])
    queries = [query.text for query in LeCaRD.load(data / "lecard").queries]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "library")
        with Library.open(sys.argv[2]) as library:
            library.copy(folder).close()
        ingest = [sys.executable, "-m", "casekin", "ingest", str(data / "user-files"), "--retrain"]
        ingest += ["--library", str(folder)]
        with served(folder) as server:
            rates = []
            for clients in (1, CLIENTS):  # in this order, since the second starts the workers
                measure("Warming up", server, queries, clients, lambda: time.sleep(8))
                rates.append(
                    measure(f"{clients} at once", server, queries, clients, lambda: time.sleep(15))
                )
            print(f"{CLIENTS} clients against one: {rates[1] / rates[0]:.2f}")
            measure(
                "During an ingest",
                server,
                queries,
                CLIENTS,
                lambda: run(ingest, stdout=DEVNULL, stderr=DEVNULL),
            )
