"""Changes to the library that take a while: adding files, and correcting a case."""

import json
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from starlette.datastructures import UploadFile

from casekin.core.errors import InputError
from casekin.core.records import Outcome, Progress
from casekin.library import Library

_LONGEST_NAME = 60  # characters, which any file system takes


@dataclass
class Job:
    ticket: str = field(default_factory=lambda: secrets.token_hex(8))
    running: bool = False
    has_ended: bool = False
    progress: tuple[str, int, int | None] = ("", 0, None)
    counts: Counter[str] = field(default_factory=Counter)  # of judgments and files, by status
    acts: Counter[str] = field(default_factory=Counter)
    remarks: list[Outcome] = field(default_factory=list)  # those with an error or a note
    moved: dict[str, str] = field(default_factory=dict)  # a corrected case's id, and its new one
    error: object = None


Change = Callable[[Library, Job, Progress], None]


def save_upload(file: UploadFile, folder: Path) -> Path:
    """Under its own name, which may give a title, less all that could lead out of the folder."""
    name = re.sub(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]', "_", file.filename or "")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name[-_LONGEST_NAME:].strip(". ") or "file")
    with path.open("wb") as copy:
        shutil.copyfileobj(file.file, copy)
    return path


def addition(judgments: Sequence[UploadFile], statutes: Sequence[UploadFile], to: Path) -> Change:
    for kind, files in (("judgments", judgments), ("statutes", statutes)):
        for number, file in enumerate(files):
            save_upload(file, to / kind / str(number))

    def change(library: Library, job: Job, progress: Progress) -> None:
        def count(outcome: Outcome) -> None:
            if outcome.id or outcome.error:  # else it is a note on an act
                job.counts[outcome.status] += 1
            if outcome.error or outcome.note:
                name = Path(outcome.source.removeprefix(str(to))).parts[3:]
                job.remarks.append(replace(outcome, source="/".join(name)))

        library.add(
            *to.glob("judgments"),
            statutes=[*to.glob("statutes")],
            train=False,
            on_outcome=count,
            on_act=lambda _, status: job.acts.update([status]),
            progress=progress,
        )

    return change


def correction(case_id: str, text: str, stated: Mapping[str, str], to: Path) -> Change:
    """The old text is removed only once the new one is stored."""

    def change(library: Library, job: Job, progress: Progress) -> None:
        def add(wanted: str) -> Outcome:
            file = to / f"{secrets.token_hex(4)}.jsonl"
            file.write_text(json.dumps({**stated, "id": wanted, "text": text}), "utf-8")
            outcome, *_ = library.add(file, replace=True, train=False, progress=progress)
            if outcome.error:
                raise InputError(outcome.error)
            return outcome

        # The same words under other particulars are a copy, unless they have an id of their own.
        if (outcome := add(case_id)).status == "unchanged":
            outcome = add(secrets.token_hex(6))
        if outcome.id and outcome.id != case_id:
            library.remove(case_id)
            job.moved[case_id] = outcome.id
        job.counts["replaced"] = 1

    return change
