"""Ingest small hostile files, each in a process of its own, and give the time and the memory.

    python -m benchmarks.hostile LIBRARY

LIBRARY is copied for each file. Memory is the peak of the command and its workers together.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.ingest.files import as_zip, word_file
from tests.ingest.test_reading import far_cells

FILES = {
    "corner.xlsx": far_cells(["XFD1048576"]),
    "sheets.xlsx": far_cells(["I1000000"] * 40),
    "wide.xlsx": far_cells(["I1000000"]),
    "labels.txt": "title:" + " " * 1000 + "publictime:" + " " * 1000 + "x",
    "marks.txt": "盗窃" + "\u0301\u0316" * 95_000,
    "deep.html": "<div>" * 100_000,
    "fonts.html": "".join(f"<p><font size={i}>x</p>" for i in range(2000)),
    "unmatched.html": "<div>" * 100_000 + "</b>" * 100_000,
    "paragraphs.docx": word_file("<w:p/>" * 10_000_000),
    "lists.zip": as_zip({"a.json": "[" + "[]," * 20_000_000 + "[]]"}, zipfile.ZIP_BZIP2),
    "spans.xls": "<table>" + "<tr><td colspan=1000><td colspan=1000><td colspan=1000>" * 40_000,
}


def ingest(file: Path, library: Path) -> tuple[float, int, dict]:
    command = [sys.executable, "-m", "casekin", "ingest", file, "--library", library, "--json"]
    start, peak = time.monotonic(), 0
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    return time.monotonic() - start, peak, json.loads(process.stdout.readline())


def main(library: str) -> None:
    for name, content in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, name)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            before = sum(os.times()[2:4])
            seconds, peak, outcome = ingest(file, shutil.copytree(library, Path(folder, "library")))
            size, said = file.stat().st_size // 1000, outcome.get("error", outcome["status"])
            times = f"{seconds:5.1f} s ({sum(os.times()[2:4]) - before:3.1f} of a core)"
            print(f"{name:16}{size:5} kB{times}{peak // 10**6:5} MB  {said[:60]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
