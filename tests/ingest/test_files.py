import pytest

from casekin import InputError
from casekin.ingest.files import walk
from casekin.ingest.formats import STATUTE_SUFFIXES
from tests.ingest.files import as_zip

REPOSITORY = {
    ".lawignore": "^\\..*\nscripts\r\nDLC",
    "DLC/某市条例.md": "x",
    "scripts/notes.txt": "x",
    "db.sqlite3": "x",
    "刑法/示例法.md": "x",
    "刑法/logo.png": "x",
}


def statute_files(path):
    return walk([path], lambda _: False, STATUTE_SUFFIXES)


def test_passes_over_what_a_collection_ignores_and_what_cannot_be_a_statute(tmp_path):
    for name, content in REPOSITORY.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    assert [file.name.name for file in statute_files(tmp_path)] == ["示例法.md"]


def test_does_the_same_in_a_zip(tmp_path):
    path = tmp_path / "laws.zip"
    path.write_bytes(as_zip({f"Laws-master/{name}": text for name, text in REPOSITORY.items()}))
    assert [file.name.name for file in statute_files(path)] == ["示例法.md"]


def test_a_file_that_is_named_is_never_passed_over(tmp_path):
    (tmp_path / "laws.csv").write_text("x", "utf-8")
    assert [file.name.name for file in statute_files(tmp_path / "laws.csv")] == ["laws.csv"]
    [folder] = statute_files(tmp_path)
    with pytest.raises(InputError, match=r"no files of the types \.txt"):
        folder.read(100)
