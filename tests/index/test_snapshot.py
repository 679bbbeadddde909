import pytest

from casekin import Library
from casekin.output.dossier import gather
from tests.samples import DRUNK_DRIVING


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """These writers would wait for their own thread's reader."""
    for name in ("_WAIT_SECONDS", "_ERASER_WAIT_SECONDS"):
        monkeypatch.setattr(f"casekin.backend.folder.{name}", 0.01)


def test_questions_under_one_read_see_one_state(library, folder):
    first = library.search(DRUNK_DRIVING).hits[0].id
    before = gather(library, first)

    def work(pinned):
        count = len(pinned)
        with Library.open(folder) as writer:
            writer.remove(first)
        return count, len(pinned), gather(pinned, first)

    assert library.read(work) == (40, 40, before)
    assert len(library) == 39


def test_work_is_done_again_if_a_writer_has_deleted_its_index(library, folder):
    counts = []

    def work(pinned):
        counts.append(len(pinned))
        if len(counts) == 1:
            with Library.open(folder) as writer:
                writer.remove(writer.ids()[0])
        return pinned.rank(DRUNK_DRIVING, within=pinned.ids()).ids

    assert len(library.read(work)) == 39 and counts == [40, 39]
