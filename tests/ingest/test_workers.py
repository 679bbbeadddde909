import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from casekin import InputError, Library, LibraryError, Outcome
from casekin.ingest import workers
from casekin.ingest.files import file_at
from casekin.ingest.isolation import read_files
from casekin.ingest.reading import read_one_text
from casekin.ingest.watchdog import is_alive
from tests.ingest import misbehaving
from tests.ingest.files import as_pdf, as_zip
from tests.samples import judgment, write

ROOT = Path(__file__).parents[2]


def read(*paths):
    found = read_files(misbehaving.read, map(file_at, paths))
    return [(Path(file).name, r.error if isinstance(r, Outcome) else r) for file, r in found]


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("crash", "crashed"),
        ("raise", "reading it failed (KeyError: 'lost')"),
        ("swell", "limit on memory"),
        ("freeze", "limit on time"),
        ("call", "limit on time"),
    ],
)
def test_a_reader_that_goes_wrong_costs_that_file_alone(tmp_path, order, cause):
    texts = {"a": "print", "b": order, "c": "fine"}
    first, (name, error), last = read(*(write(tmp_path, n, text) for n, text in texts.items()))
    assert (first, name, last) == (("a", "print"), "b", ("c", "fine"))
    assert cause in error


def test_the_rest_of_a_zip_is_read_after_a_crash(tmp_path):
    inner = as_zip({"b": "one crash lost", "c": "two"})
    outer = write(tmp_path, "outer.zip", as_zip({"a": "zero", "b.zip": inner, "d": "three"}))
    found = read(outer, write(tmp_path, "e", "four"))
    name, error = found.pop(2)
    assert (name, error.startswith("the rest was not read")) == ("b", True)
    assert found == [("a", "zero"), ("b", "one"), ("c", "two"), ("d", "three"), ("e", "four")]


def test_a_small_zip_may_cost_only_a_few_workers(tmp_path):
    bombs = write(tmp_path, "bombs.zip", as_zip({f"{n:02}": "crash" for n in range(99)}))
    found = read(bombs, write(tmp_path, "next", "fine"))
    assert [name for name, _ in found] == ["00", "01", "02", "bombs.zip", "next"]
    assert "the rest was not read" in found[3][1]


def test_a_text_that_crashes_the_parser_costs_that_judgment_alone(library, tmp_path, monkeypatch):
    monkeypatch.setattr("casekin.ingest.parser._parse_whole", misbehaving.parse)
    texts = [judgment(1), "crash", judgment(2)]
    outcomes = library.add(*(write(tmp_path, f"{n}.txt", text) for n, text in enumerate(texts)))
    assert [outcome.status for outcome in outcomes] == ["added", "refused", "added"]
    assert (outcomes[1].source.endswith("1.txt"), "crashed" in outcomes[1].error) == (True, True)


def test_threads_read_pdfs_at_once(tmp_path):
    paths = [write(tmp_path, f"{n}.pdf", as_pdf(judgment(n))) for n in range(24)]
    with ThreadPoolExecutor(3) as threads:
        texts = [*threads.map(read_one_text, paths)]
    assert [f"刑初{n}号" in text for n, text in enumerate(texts)] == [True] * 24


def test_a_worker_is_used_again_and_replaced_if_it_was_killed(tmp_path):
    path = write(tmp_path, "a.txt", "甲")
    read_one_text(path)
    last = workers._pool._idle[-1]
    assert (read_one_text(path), workers._pool._idle[-1]) == ("甲", last)
    last.process.kill()
    assert read_one_text(path) == "甲"


def test_no_file_is_blamed_when_no_worker_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_pool", workers._Pool())
    monkeypatch.setattr(workers, "_START", "import absent")
    with pytest.raises(LibraryError, match=r"did not start.*No module named 'absent'"):
        read_one_text(write(tmp_path, "a.txt", "甲"))


def test_a_relative_path_is_the_callers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_one_text(write(Path(), "a.txt", "甲")) == "甲"
    with pytest.raises(InputError, match=r"b\.txt: .*No such file"):
        read_one_text(Path("b.txt"))


FROZEN = """
from casekin.ingest import workers
from tests.ingest import misbehaving
try:
    for step in workers.stream(misbehaving.freeze_for_long, None):
        print(step, flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="signals a group of processes")
@pytest.mark.parametrize(("name", "said"), [("SIGKILL", ""), ("SIGINT", "interrupted\n")])
def test_a_frozen_worker_ends_with_its_caller_and_leaves_nothing(tmp_path, name, said):
    caller = subprocess.Popen(
        [sys.executable, "-c", FROZEN],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    assert caller.stdout.readline() == "begun\n"
    family = psutil.Process(caller.pid).children(recursive=True)
    assert (len(family), len([*tmp_path.glob("*/private")])) == (2, 1)
    os.killpg(caller.pid, getattr(signal, name))
    assert caller.communicate(timeout=60)[0] == said
    for _ in range(600):
        if not any(map(is_alive, family)):
            break
        psutil.wait_procs(family, timeout=0.1)
    assert ([*filter(is_alive, family)], [*tmp_path.iterdir()]) == ([], [])


UNGUARDED = """
import multiprocessing, sys
from casekin import Library

def ingest(path):
    with Library.open(sys.argv[1]) as library:
        return library.add(path)[0].status

print(ingest(sys.argv[2]), multiprocessing.get_context("fork").Pool(1).apply(ingest, sys.argv[3:]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_script_needs_no_main_guard_and_may_have_a_pool_of_its_own(folder, tmp_path):
    paths = [write(tmp_path, f"{n}.txt", judgment(n)) for n in (1, 2)]
    command = [sys.executable, write(tmp_path, "script.py", UNGUARDED), folder, *paths]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout == "added added\n"
    with Library.open(folder) as library:
        assert len(library) == 42
