"""Sixteen clients upload and search at once, with PDFs and hostile files among their uploads.

python -m benchmarks.mixed_load [--requests 1000] [--harmless]

The server must not crash or answer 5xx, and must hold every judgment that it accepted. Another
client times `/api/health` meanwhile. `--harmless` leaves out the PDFs and the hostile inputs.
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2 as httpx
import numpy as np

from casekin import Library
from casekin.datasets import demo
from tests.ingest.files import as_docx, as_html, as_pdf, as_xlsx
from tests.samples import judgment
from tests.web.serving import served

CLIENTS = 16
_SHARES = {"search": 0.6, "text": 0.25, "ingest": 0.15}
_HOSTILE_SHARE = 0.15
_ACCENTS = "盗窃" + "\u0301\u0316" * 95_000


def hostile_files() -> dict[str, bytes]:
    texts = {
        "labels.txt": "title:" + " " * 1000 + "publictime:" + " " * 1000 + "x",
        "accents.txt": _ACCENTS,
        "nested.html": "<div>" * 100_000,
        "fonts.html": "".join(f"<p><font size={i}>x</p>" for i in range(2000)),
    }
    return {"corner.xlsx": as_xlsx([], "XFD1048576")} | {n: t.encode() for n, t in texts.items()}


def plan(count: int, harmless: bool) -> list[tuple[str, object, str | None]]:
    """Each request's route, its query or its file, and the mark of the judgment in a sound file."""
    chance, hostile = random.Random(0), [] if harmless else [*hostile_files().items()]
    forms = {"txt": str.encode, "docx": as_docx, "html": lambda text: as_html(text).encode()}
    forms |= {} if harmless else {"pdf": as_pdf}
    requests: list[tuple[str, object, str | None]] = []
    for number, route in enumerate(chance.choices([*_SHARES], [*_SHARES.values()], k=count)):
        is_hostile = hostile and chance.random() < _HOSTILE_SHARE
        if route == "search":
            requests.append((route, _ACCENTS if is_hostile else demo.QUERY, None))
        elif is_hostile:
            requests.append((route, chance.choice(hostile), None))
        else:
            ending = "pdf" if hostile and chance.random() < 0.4 else chance.choice([*forms])
            content = forms[ending](judgment(number, f"窃得骆驼{number}头。"))
            requests.append((route, (f"{number}.{ending}", content), f"窃得骆驼{number}头"))
    return requests


def run(count: int, harmless: bool, folder: Path) -> bool:
    requests, over = plan(count, harmless), threading.Event()
    statuses, faults, accepted = Counter[str](), [], []
    times: dict[str, list[float]] = {route: [] for route in (*_SHARES, "health")}

    def timed(route: str, **body: object) -> httpx.Response:
        start = time.perf_counter()
        reply = api.request("POST" if body else "GET", route, **body)
        times[route].append(time.perf_counter() - start)
        return reply

    def send(route: str, given: object, mark: str | None) -> None:
        field = "file" if route == "text" else "judgments"
        body = {"json": {"text": given}} if route == "search" else {"files": {field: given}}
        try:
            while (reply := timed(route, **body)).status_code == 409:  # one upload at a time
                time.sleep(0.3)
        except httpx.HTTPError as error:
            return faults.append(f"{route}: {error!r}")
        statuses[f"{route} {reply.status_code}"] += 1
        if reply.is_server_error or ((mark or given == demo.QUERY) and not reply.is_success):
            faults.append(f"{route}: {reply.text[:200]}")
        elif mark and route == "ingest":
            accepted.append(mark)
        elif mark and mark not in reply.json()["text"]:
            faults.append(f"text: {mark} was not read")
        return None

    def watch() -> None:
        while not over.wait(0.1):
            timed("health").raise_for_status()

    with Library.open(folder, create=True) as library:
        library.add(demo.JUDGMENTS)
    start = time.perf_counter()
    with (
        served(folder) as server,
        httpx.Client(
            base_url=f"{server.url}api/",
            headers=server.headers | {"connection": "close"},  # or an idle one may be cut
            timeout=300,
            trust_env=False,
        ) as api,
        ThreadPoolExecutor(1) as watcher,
    ):
        watching = watcher.submit(watch)
        try:
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(lambda request: send(*request), requests))
            while server.process.poll() is None and api.get("ingest").json()["running"]:
                time.sleep(0.2)
        finally:
            over.set()
        if error := watching.exception():
            faults.append(f"health: {error!r}")
        if server.process.poll() is not None:
            faults.append(f"the server ended with {server.process.returncode}")
    faults += server.log.splitlines()[2:]
    with Library.open(folder) as library:
        texts = "".join(case.text.replace("\n", "") for case in library.cases())
    lost = [mark for mark in accepted if mark not in texts]
    print(
        f"{count:,} requests in {time.perf_counter() - start:.0f} s:",
        dict(sorted(statuses.items())),
    )
    for route, own in filter(lambda item: item[1], times.items()):
        median, slow, slowest = 1000 * np.percentile(own, [50, 99, 100])
        print(f"{route}: median {median:.0f} ms, 99th percentile {slow:.0f}, longest {slowest:.0f}")
    print(
        f"{len(accepted)} judgments accepted, {len(lost)} lost; {len(faults)} faults",
        *faults[:10],
        sep="\n",
    )
    return not (lost or faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--harmless", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not run(options.requests, options.harmless, Path(scratch, "library")))
