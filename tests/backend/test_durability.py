import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks import damage
from casekin import Filters, Library, LibraryError
from casekin.backend.packing import pack
from casekin.datasets.demo import JUDGMENTS
from tests.samples import DRUNK_DRIVING, casekin, judgment, write

# A real ingest that stops at one step, and waits there until it is killed or told to go on.
PAUSED_INGEST = """
import sys
from casekin import Library
from casekin.backend.folder import Folder
from casekin.backend.embedded import index
from casekin.backend.store import Store

folder, files, stop = sys.argv[1:]

def pause(step, *_):
    if step == stop and not sys.stdin.closed:
        print("paused", flush=True)
        sys.stdin.readline()
        sys.stdin.close()

def after(owner, name, told):
    method = getattr(owner, name)
    setattr(owner, name, lambda self, first, *rest, **more: (method(self, first, *rest, **more), pause(f"{name} {told(first)}")))

after(Store, "publish", str)
save = index.save_anew
index.save_anew = lambda *given: (save(*given), pause("publish index"))[0]
after(Folder, "_sweep", lambda store: store.cases.count())
Library.open(folder, create=True).add(files, progress=pause)
"""


def new_files(tmp_path, count):
    for number in range(count):
        write(tmp_path, f"new/{number}.txt", judgment(number, f"窃得骆驼{number}头。"))
    return tmp_path / "new"


def paused_ingest(folder, files, stop):
    command = [sys.executable, "-c", PAUSED_INGEST, folder, files, stop]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline().strip() == b"paused"
    return process


def generations(folder):
    return {path.name for path in folder.iterdir() if path.is_dir()}


@pytest.mark.parametrize(
    ("stop", "count", "committed"),
    [
        ("Reading judgments", 3, False),
        ("Training the dense retriever", 20, False),
        ("publish models", 20, False),
        ("publish index", 3, False),
        ("_sweep 43", 3, True),
    ],
)
@pytest.mark.slow
def test_a_kill_loses_nothing_and_a_rerun_finishes(folder, demo, tmp_path, stop, count, committed):
    files = new_files(tmp_path, count)
    with paused_ingest(folder, files, stop) as process:
        process.kill()
    with Library.open(folder) as library:
        assert set(demo.ids()) <= set(library.rank(DRUNK_DRIVING, within=library.ids()).ids)
        assert len(library) == 40 + count * committed
        library.add(files)
        assert len(library.rank("骆驼", k=99, signals=["bm25"]).ids) == count
        assert generations(folder) == {*library._read(lambda s: s.store.manifest.named())}


def test_searches_go_on_and_a_second_writer_is_told(library, folder, tmp_path):
    before = library.search(DRUNK_DRIVING)
    with paused_ingest(folder, new_files(tmp_path, 3), "publish index") as process:
        assert library.search(DRUNK_DRIVING) == before
        with pytest.raises(LibraryError, match="being changed by another process"):
            library.remove(before.hits[0].id)
        process.communicate(b"\n")
    assert len(library.rank("骆驼", signals=["bm25"]).ids) == 3


def test_every_search_sees_one_whole_state(library, folder, tmp_path):
    files = new_files(tmp_path, 2)

    def churn():
        with Library.open(folder) as writer:
            for _ in range(4):
                writer.remove(*(outcome.id for outcome in writer.add(files)))

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(churn)
        while not writing.done():
            assert len(library.search("窃得", filters=Filters(phrases=["骆驼"])).hits) in (0, 2)
        writing.result()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("kilobytes", [8, 64, 150])
def test_a_disk_that_takes_no_more_loses_nothing(folder, demo, tmp_path, kilobytes):
    files = new_files(tmp_path, 3)
    limited = f"import resource as r, casekin.cli as c; r.setrlimit(r.RLIMIT_FSIZE, ({kilobytes}000,) * 2); c.main()"
    command = [sys.executable, "-B", "-c", limited, "ingest", files, "--library", folder]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert (failed.returncode, "check disk space" in failed.stderr.splitlines()[-1]) == (1, True)
    with Library.open(folder) as library:
        assert library.search(DRUNK_DRIVING) == demo.search(DRUNK_DRIVING)
        assert [outcome.status for outcome in library.add(files)] == ["added"] * 3


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("kilobytes_left", [0, 60, 300])
def test_a_full_disk_loses_nothing(small_disk, demo_folder, demo, tmp_path, kilobytes_left):
    files = new_files(tmp_path, 3)
    folder = shutil.copytree(
        demo_folder, small_disk / "library", ignore=shutil.ignore_patterns("*-wal", "*-shm")
    )
    filler = write(
        small_disk, "filler", bytes(shutil.disk_usage(small_disk).free - 1024 * kilobytes_left)
    )
    with Library.open(folder) as library:
        with pytest.raises(LibraryError, match="disk space"):
            library.add(files)
        assert library.search(DRUNK_DRIVING) == demo.search(DRUNK_DRIVING)
        filler.unlink()
        assert [outcome.status for outcome in library.add(files)] == ["added"] * 3
        assert len(library.rank("骆驼", signals=["bm25"]).ids) == 3


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("index-*", shutil.rmtree),
        ("index-*/vector.npy", flip_a_byte),
        ("index-*/values.json", lambda path: path.write_bytes(b"")),
        ("index-*/checksums.json", lambda path: path.write_text("[1]")),
        ("models-*/law-weights.npy", Path.unlink),
    ],
)
def test_a_damaged_generation_is_rebuilt_from_the_store(folder, demo, pattern, damage):
    damage(next(folder.glob(pattern)))
    with Library.open(folder) as library:
        assert library.rank(DRUNK_DRIVING).ids == demo.rank(DRUNK_DRIVING).ids


def test_a_damaged_store_is_named(folder):
    (folder / "cases.sqlite").write_bytes(b"not a database" * 100)
    result = casekin("search", "盗窃", "--library", folder)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert b"is damaged" in result.stderr


def test_a_zeroed_block_gives_no_wrong_answer(embedded_demo):
    results = damage.trials(embedded_demo, 4)
    assert results["says damaged"] and set(results) <= {"right", "says damaged"}


def test_the_zeroed_end_of_a_long_text_is_noticed(tmp_path):
    with Library.open(tmp_path / "library", create=True) as library:
        noise = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x6000), k=9000)))
        text = judgment(facts=f"窃得{noise}。").replace("书记员", "书记员zanzibar")
        [added] = library.add(write(tmp_path, "a.txt", text))
        ending = pack(library.get(added.id).text)[-24:]
    data = bytearray((store := tmp_path / "library/cases.sqlite").read_bytes())
    block = data.index(ending) // damage.BLOCK * damage.BLOCK
    data[block : block + damage.BLOCK] = bytes(damage.BLOCK)
    store.write_bytes(data)
    with Library.open(tmp_path / "library") as library:
        for ask in (
            lambda: library.get(added.id),
            lambda: library.facets(Filters(phrases=["书记员zanzibar"])),
        ):
            with pytest.raises(LibraryError, match="is damaged"):
                ask()


@pytest.mark.parametrize("command", [["info"], ["ingest", JUDGMENTS / "theft-1.txt"]])
def test_a_lost_manifest_is_written_again(folder, run, command):
    (folder / "manifest.json").unlink()
    status, out, err = run(*command, "--library", folder)
    assert status == 0 and "the cases are all still there" in err and "40" in out + err
    assert json.loads((folder / "manifest.json").read_bytes()) == {"format": 3}


@pytest.mark.parametrize(("number", "advice"), [(7, "upgrade casekin"), (1, "never released")])
def test_a_format_that_is_not_read_is_refused_by_name(folder, number, advice):
    write(folder, "manifest.json", json.dumps({"format": number}))
    with pytest.raises(LibraryError, match=f"has format {number}.*{advice}"):
        Library.open(folder, create=True)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    write(tmp_path, "thesis.docx", "x")
    with pytest.raises(LibraryError, match="holds other files"):
        Library.open(tmp_path, create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]
