import json
import os
import re
from pathlib import Path

from tests.samples import DRUNK_DRIVING, judgment, lines, write

STEERING = "\u202e\u2066\x9b\x85\u2028"


def test_no_control_reaches_the_terminal(run, library, folder, tmp_path):
    row = {"id": f"a{STEERING}", "title": f"骆驼{STEERING}案", "court": f"某{STEERING}法院"}
    rows = json.dumps(row | {"text": judgment(facts=f"窃得骆驼{STEERING}一头。")})
    files = write(tmp_path, f"{STEERING}.jsonl", rows), write(tmp_path, f"{STEERING}.txt", "")
    run("ingest", *files, "--library", folder)
    [own] = library.rank("骆驼", signals=["bm25"]).ids
    for command in (
        ["ingest", *files],
        ["list"],
        ["facets"],
        ["search", "骆驼"],
        ["show", own],
        ["show", own, "--original"],
        ["compare", own, DRUNK_DRIVING],
        ["graph", "neighbours", own],
    ):
        for form in ([], ["--json"]):
            _, out, err = run(*command, *form, "--library", folder)
            assert out + err and not re.search(f"[{STEERING}]", out + err), command
    assert lines(run("show", own, "--json", "--library", folder)[1])[0]["id"] == own


def test_a_failed_export_leaves_nothing_to_block_the_next(run, tmp_path, monkeypatch):
    command = ("search", DRUNK_DRIVING, "--report", "a.docx", "--export", "a.csv")

    def fill_the_disk(path, content):
        with path.open("wb") as file:
            if path.suffix == ".csv":
                raise OSError(28, "No space left on device")
            file.write(content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_the_disk)
        assert "a.csv cannot be written (No space" in run(*command)[2]
    assert not os.listdir(tmp_path)
    assert run(*command)[0] == 0 and sorted(os.listdir(tmp_path)) == ["a.csv", "a.docx"]
