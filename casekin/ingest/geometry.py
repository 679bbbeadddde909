"""Put the runs of text on a page into the order in which they are read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

DIGITS, RAISED_DIGITS = "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"
RAISED = str.maketrans(DIGITS, RAISED_DIGITS)
LOWERED = str.maketrans(RAISED_DIGITS, DIGITS)

_SAME_ROW = 0.5  # of the size of the type
_FEWEST_COLUMN_LINES = 3
# A full line fills this share of its column, and has this many bytes: four words, or seven hanzi.
_FULL_LINE, _LINE_BYTES = 0.6, 20


class Run(NamedTuple):
    """Text on one line with no wide gap in it, in points from the left and the top."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0  # in which it was drawn


def rows(runs: Iterable[Run]) -> list[list[Run]]:
    found: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        first = found[-1][0] if found else None
        if first and run.baseline - first.baseline < _SAME_ROW * _row_size(first, run):
            found[-1].append(run)
        else:
            found.append([run])
    return [_without_shadows(sorted(row, key=lambda run: run.left)) for row in found]


def joined(row: Sequence[Run]) -> Run:
    longest = max(row, key=lambda run: len(run.text))
    text = row[0].text
    for last, run in pairwise(row):
        text += run.text if abs(run.left - last.right) < 0.15 * run.size else f" {run.text}"
    return longest._replace(text=text, left=row[0].left, right=row[-1].right)


def reading_order(runs: Sequence[Run], depth: int = 2) -> list[Run]:
    """Row by row, but column by column where prose is set in columns."""
    by_row = rows(runs)
    if not depth or not runs:
        return [joined(row) for row in by_row]
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    margin = (right - left) / 4
    starts = Counter(round(r.left) for r in runs if left + margin < r.left < right - margin)
    for start in sorted(start for start, _ in starts.most_common(3)):
        bands = groupby(by_row, partial(_crosses, gutter=start - 2))
        parts = [_columns([*band], left, start - 2, right) for _, band in bands]
        if any(len(part) > 1 for part in parts):
            return [
                line for part in parts for block in part for line in reading_order(block, depth - 1)
            ]
    return [joined(row) for row in by_row]


def usual_size(runs: Iterable[Run]) -> float:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[round(run.size, 1)] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def _row_size(one: Run, other: Run) -> float:
    """A large watermark must not gather the lines that it lies across."""
    return min(max(one.size, other.size), 1.7 * min(one.size, other.size))


def _without_shadows(row: list[Run]) -> list[Run]:
    """Bold type may be the same text drawn twice."""
    return [
        run
        for last, run in zip([None, *row], row, strict=False)
        if not (last and last.text == run.text and run.left - last.left < 0.2 * run.size)
    ]


def _crosses(row: Sequence[Run], gutter: float) -> bool:
    return any(run.left < gutter < run.right for run in row)


def _columns(band: list[list[Run]], left: float, gutter: float, right: float) -> list[list[Run]]:
    """What stands above the columns, each column and what follows them; or else the band whole."""
    runs = [run for row in band for run in row]
    if _crosses(runs, gutter):
        return [runs]
    second = _full_lines(band, gutter, right, min(right - gutter, gutter - left))
    if len(second) < _FEWEST_COLUMN_LINES:
        return [runs]
    top = second[0].baseline - 2.5 * second[0].size
    first = _full_lines(band, left, gutter, gutter - left)
    beside = [line for line in first if top < line.baseline <= second[-1].baseline + line.size]
    if len(beside) < _FEWEST_COLUMN_LINES:
        return [runs]
    flush = [run for run in runs if 0 <= run.left - gutter < 3 * run.size]
    last = max([*second, *flush], key=lambda run: run.baseline)
    is_by_column = beside[-1].order < second[0].order

    def block(run: Run) -> int:
        if run.baseline <= top:
            return 0
        # Only the order of drawing tells a longer first column from what follows both.
        if is_by_column and run.order > last.order and run.baseline > last.baseline + 1:
            return 3
        return 1 if run.left < gutter else 2

    return [[run for run in runs if block(run) == place] for place in range(4)]


def _full_lines(band: list[list[Run]], left: float, right: float, width: float) -> list[Run]:
    """Justifying a narrow column may part one line into several runs."""
    pieces = ([run for run in row if left <= run.left < right] for row in band)
    wide = (
        line for line in pieces if sum(run.right - run.left for run in line) > _FULL_LINE * width
    )
    return [line for line in map(joined, wide) if len(line.text.encode()) >= _LINE_BYTES]
