"""Read labelled triplets and pairs of texts."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.ingest.reading import read_lines
from casekin.ingest.tables import parse_lines

_TRIPLET = 'a triplet looks like {"A": "...", "B": "...", "C": "...", "label": "B"}'
_PAIR = "a pair is two texts and a number, the number first or last"
_LABELS = ("label", "score")
_NO_TEXTS = ("id", *_LABELS)


class Triplet(NamedTuple):
    anchor: str
    closer: str
    farther: str


class Pair(NamedTuple):
    first: str
    second: str
    gain: float  # from 0 to 1


def read_triplets(path: Path) -> list[Triplet]:
    """CAIL-SCM's JSON Lines. Where there is no label, B is the closer."""
    triplets = []
    for number, record in parse_lines(read_lines(path)):
        with _located(path, number):
            match record:
                case {"A": str(a), "B": str(b), "C": str(c), **rest}:
                    label = str(rest.get("label", "B")).strip().upper()
                    if label not in ("B", "C"):
                        raise InputError(f"its label is {rest['label']!r}, and must be B or C")
                    triplets.append(Triplet(*_checked([a, b, c] if label == "B" else [a, c, b])))
                case _:
                    raise record if isinstance(record, InputError) else InputError(_TRIPLET)
    if not triplets:
        raise InputError(f"{path}: it holds no triplets")
    return triplets


def read_pairs(path: Path) -> list[Pair]:
    """Rows without a label are skipped. Labels above 1 are on STS's scale of 5, or a wider one."""
    rows, place, has_header = [], None, False
    for number, given in _rows(read_lines(path)):
        with _located(path, number):
            if isinstance(given, InputError):
                raise given
            cells = [cell.strip() for cell in given]
            if len(cells) > 3 and not cells[-1] and _number(cells[-2]) is not None:
                cells.pop()  # a separator at the line's end
            if len(cells) not in (3, 4):
                raise InputError(_PAIR)
            cells = cells[-3:]  # after an id
            if place is None:
                place = next((p for p in (-1, 0) if _number(cells[p]) is not None), None)
            if place is None and cells[0] and cells[-1]:
                if has_header:
                    raise InputError(_PAIR)
                has_header = True
            elif place is not None and (label := cells.pop(place)):
                if (value := _number(label)) is None:
                    raise InputError(f"its label is {label[:20]!r}, and must be a number")
                first, second = _checked(cells)
                rows.append((first, second, value))
    if not rows:
        raise InputError(f"{path}: it holds no labelled pairs; {_PAIR}")
    highest = max(row[2] for row in rows)
    scale = 1 if highest <= 1 else max(highest, 5)
    return [Pair(first, second, value / scale) for first, second, value in rows]


def _rows(lines: Sequence[str]) -> Iterator[tuple[int, Sequence[str] | InputError]]:
    """JSON Lines, TSV or CSV. In TSV a quotation mark is text, unless every cell is in them."""
    first = next(filter(str.strip, lines), "")
    if first.lstrip().startswith("{"):
        for number, record in parse_lines(lines):
            fields = record if isinstance(record, dict) else {}
            texts = [v for k, v in fields.items() if isinstance(v, str) and k not in _NO_TEXTS]
            label = next((fields[key] for key in _LABELS if fields.get(key) is not None), "")
            yield number, record if isinstance(record, InputError) else [*texts, str(label)]
    elif "\t" in first and not re.fullmatch('"[^\t]*"(?:\t"[^\t]*")+', first):
        yield from ((n, line.split("\t")) for n, line in enumerate(lines, 1) if line.strip())
    else:
        delimiter = max(",;\t", key=first.count)
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
        try:
            yield from ((reader.line_num, row) for row in reader if "".join(row).strip())
        except csv.Error as error:
            yield reader.line_num, InputError(f"it is not CSV ({error})")


def _number(cell: str) -> float | None:
    try:
        value = float({"true": "1", "false": "0"}.get(cell.strip().lower(), cell))
    except ValueError:
        return None
    if not 0 <= value < math.inf:
        raise InputError(f"its label is {cell.strip()}, and must be zero or more")
    return value


def _checked(texts: Sequence[str]) -> Sequence[str]:
    for text in texts:
        limits.check_characters(len(text), limits.QUERY_CHARACTERS)
        if not text.strip():
            raise InputError("one of its texts is empty")
    return texts


@contextmanager
def _located(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from error
