"""Readers and parsers that go wrong where a text tells them to. A worker imports them from here."""

import os
import re
import subprocess
import sys

from casekin.core import limits
from casekin.ingest import worker
from casekin.ingest.parser import _parse_whole


def obey(order):
    match order:
        case "crash":
            os.abort()
        case "raise":
            raise KeyError("lost")
        case "swell":
            held = []
            while True:
                held.append(b"x" * (16 * limits.MB))
        case "freeze":
            re.match("(a+)+$", "a" * 99 + "b")  # no other thread runs meanwhile
        case "call":
            subprocess.run([sys.executable, "-c", "while True: pass"])
        case "print":
            os.write(1, b"noise")
            os.write(2, b"noise")


def read(file):
    """With small limits, which keep the tests short."""
    worker._budget.seconds, worker._budget.memory = 0.3, 48 * limits.MB
    worker._budget.tell()
    for order in file.read(limits.MB).decode().split():
        obey(order)
        yield order


def parse(jurisdiction, document):
    obey(document.text)
    return _parse_whole(jurisdiction, document)


def freeze_for_long(_):
    worker.allow(600)
    (worker.scratch_folder() / "private").write_text("x")
    yield "begun"
    obey("freeze")
