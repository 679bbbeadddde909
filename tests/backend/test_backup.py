import os
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from casekin import Library
from tests.samples import DRUNK_DRIVING, judgment, write


def unzipped(file):
    with zipfile.ZipFile(file) as archive:
        archive.extractall(file.with_suffix(""))
    return Library.open(file.with_suffix(""))


def test_a_backup_is_opened_by_unzipping_it(run, demo, tmp_path):
    assert run("backup", "kept.zip")[0] == 0
    assert os.listdir(tmp_path) == ["kept.zip"]
    with unzipped(tmp_path / "kept.zip") as restored:
        assert restored.ids() == demo.ids()
        assert restored.rank(DRUNK_DRIVING).ids[:4] == demo.rank(DRUNK_DRIVING).ids[:4]
    assert "exists" in run("backup", "kept.zip")[2]
    assert "cannot be written" in run("backup", "absent/kept.zip")[2]


def test_each_backup_is_one_state_while_a_writer_works(embedded_demo, tmp_path):
    files = [write(tmp_path, f"{n}.txt", judgment(n, f"窃得骆驼{n}头。")) for n in range(2)]
    with Library.open(embedded_demo) as demo, demo.copy(tmp_path / "used") as library:

        def churn():
            for _ in range(2):
                library.remove(*(outcome.id for outcome in library.add(*files)))

        with ThreadPoolExecutor() as pool:
            writing, backups = pool.submit(churn), []
            while not writing.done():
                backups.append(tmp_path / f"{len(backups)}.zip")
                library.backup(backups[-1])
            writing.result()
    for backup in backups:
        with unzipped(backup) as restored:
            parts = {*backup.with_suffix("").glob("*/checksums.json")}
            assert len(restored.rank("骆驼", signals=["bm25"]).ids) == len(restored) - 40 in (0, 2)
            assert len(parts) >= 3 and all(part.exists() for part in parts)  # none was rebuilt


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_a_new_library_its_copy_and_its_backup_are_their_owners(tmp_path):
    (tmp_path / "made before").mkdir(0o755)
    for name in ("made before", "new"):
        with Library.open(tmp_path / name, create=True) as library:
            library.copy(tmp_path / f"{name} copy").close()
            library.backup(tmp_path / f"{name}.zip")
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o700, 0o600}
