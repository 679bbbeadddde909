"""Several clients ingest into one cluster at once."""

import json
import subprocess
import sys

import pytest

from casekin import Filters, InputError, Library, LibraryError
from tests.samples import judgment, write

pytestmark = pytest.mark.cluster


def part(tmp_path, name, numbers, **stated):
    rows = ({"text": judgment(n, f"窃得骆驼{n}头。"), **stated} for n in numbers)
    return write(tmp_path, f"{name}.jsonl", "\n".join(map(json.dumps, rows)))


def camels(library):
    """How many are stored, and how many a search finds."""
    return len(library) - 40, library.browse(Filters(phrases=["骆驼"])).total


@pytest.fixture
def loaders(pushed, tmp_path):
    for name in "ab":
        pushed.share(tmp_path / name)
    with Library.open(tmp_path / "a") as a, Library.open(tmp_path / "b") as b:
        yield a, b


def during(step, work):
    """A `progress` that does the work once, when that step is first told."""
    left = [work]
    return lambda told, *_: told == step and left and left.pop()()


def test_two_processes_lose_nothing_and_double_nothing(pushed, run, copy, tmp_path):
    running = []
    for name, numbers in (("a", range(100, 500)), ("b", range(400, 800))):
        assert run("share", tmp_path / name, "--library", copy)[0] == 0
        running.append(["ingest", part(tmp_path, name, numbers), "--library", tmp_path / name])
    processes = [subprocess.Popen([sys.executable, "-m", "casekin", *own]) for own in running]
    assert [process.wait() for process in processes] == [0, 0]
    assert camels(pushed) == (700, 700)


def test_one_id_for_two_judgments_overwrites_neither(pushed, loaders, tmp_path):
    first, second = (part(tmp_path, f"{n}", [n], id="same") for n in (101, 102))
    meanwhile = during("Reading judgments", lambda: loaders[1].add(second))
    with pytest.raises(LibraryError, match="run the command again"):
        loaders[0].add(first, progress=meanwhile)
    assert loaders[0].add(first)[0].id != "same" and camels(pushed) == (2, 2)


def test_a_rebuild_meanwhile_stops_a_loader_and_loses_none_of_its_cases(pushed, loaders, tmp_path):
    def rebuild():
        pushed.train()

    file = part(tmp_path, "a", range(100, 103))
    with pytest.raises(LibraryError, match="casekin share"):
        loaders[0].add(file, progress=during("Reading judgments", rebuild))
    assert camels(pushed) == (3, 0)
    pushed.share(tmp_path / "c")
    assert camels(pushed) == (3, 3)


def test_a_loader_only_adds(pushed, loaders, embedded, tmp_path):
    for change in (loaders[0].train, lambda: loaders[0].remove(pushed.ids()[0])):
        with pytest.raises(LibraryError, match="only adds"):
            change()
    assert len(pushed) == 40
    with pytest.raises(InputError, match="in a cluster"):
        embedded.share(tmp_path / "d")
