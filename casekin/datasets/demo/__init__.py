"""Forty fictional judgments, written by a language model. Nobody and nothing in them is real."""

from pathlib import Path

from casekin.core.errors import LibraryError
from casekin.core.records import Progress
from casekin.library import Library

JUDGMENTS = Path(__file__).parent / "judgments"
QUERY = "被告人酒后驾车追尾前车，血液酒精含量180mg/100ml，事后赔偿并取得谅解"
_MARK = "（虚构）"  # "fictional", at the end of each title


def is_demo(library: Library) -> bool:
    return all(case.title.endswith(_MARK) for case in library.cases())


def load_demo(library: Library, progress: Progress) -> None:
    if not is_demo(library):
        raise LibraryError(
            "that library holds real cases; give the demo a folder of its own with --library"
        )
    library.add(JUDGMENTS, progress=progress)
