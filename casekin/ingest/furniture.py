"""Drop what printing added to a PDF's pages: numbers, running lines, watermarks and stamps."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from casekin.ingest.geometry import Run, joined, rows, usual_size

_EDGE_ROWS = 4
# Heads may differ on odd and even pages, and annexes have their own.
_RUNNING_SHARE = 0.4
_DRIFT = 12  # points by which a running line may move, as it does in a scan
_PAGE_NUMBER = re.compile(r"[-—–:\s]{0,4}[0-9]{1,4}(?:\s?/\s?[0-9]{1,4})?[-—–:\s]{0,4}")
_HEADING = re.compile(
    r"(?:法院|书|号)$|(?i:^[* ]{0,3}(?:in the )?(?:supreme|high) court\b[a-z ,]*$)"
    r"|20\d\d(?: INSC |[:/][A-Z-]{2,10}[:/])\d"
)
_STAMP = re.compile(r"(?i)signature not verified|signature valid|validity unknown|digitally signed")
_OF_STAMP = re.compile(
    r"(?i)(?:signing )?date: ?[\d.]{10}.{0,20}|[\d:]{8}(?: IST| \+[\d']{4,6})?"
    r"|reason:.{0,40}|by:.{0,40}"
)
_STAMP_LINES, _STAMP_WIDTH = 8, 150
_SMALLER = 0.8


def without_furniture(pages: Sequence[Sequence[Run]]) -> list[list[Run]]:
    size = usual_size(run for page in pages for run in page)
    marks = _watermarks(pages, size)
    by_row = [
        rows(run for run in _unlettered(_unstamped(page, size)) if run.text not in marks)
        for page in pages
    ]
    edges = [_edges(page) for page in by_row]
    shaped: dict[str, dict[int, Run]] = defaultdict(dict)
    for number, edge in enumerate(edges):
        for line in edge.values():
            shaped[_shape(line)][number] = line
    fewest = max(2, _RUNNING_SHARE * sum(map(bool, pages)))

    def is_running(line: Run, number: int) -> bool:
        seen = shaped[_shape(line)]
        near = [(seen[number + step], step) for step in (-2, -1, 1, 2) if number + step in seen]
        if len(seen) < fewest or not any(map(str.isalpha, line.text)):
            return False
        return any(
            _counts_pages(line, other, step)
            and (len(seen) >= len(pages) - 1 or abs(other.baseline - line.baseline) < _DRIFT)
            for other, step in near
        )

    kept = []
    for number, (page, edge) in enumerate(zip(by_row, edges, strict=True)):
        running = {
            _shape(line): at for at, line in reversed(edge.items()) if is_running(line, number)
        }
        gone = {at for at in running.values() if number or not _is_heading(edge, at)}
        inner = [at for at in edge if at not in running.values()]
        gone |= {at for at in (*inner[:1], *inner[-1:]) if _PAGE_NUMBER.fullmatch(edge[at].text)}
        kept.append([run for at, row in enumerate(page) if at not in gone for run in row])
    return kept


def _watermarks(pages: Sequence[Sequence[Run]], size: float) -> set[str]:
    """What every page has, several times over or in very large type."""
    on_pages = Counter(text for page in pages for text in {run.text for run in page})
    on_first = Counter(run.text for page in pages[:1] for run in page)
    large = {run.text for page in pages[:1] for run in page if run.size > 2.5 * size}
    return {
        text
        for text, count in on_first.items()
        if on_pages[text] == len(pages) > 1 and len(text) > 2 and (count > 2 or text in large)
    }


def _unstamped(page: Sequence[Run], size: float) -> list[Run]:
    """A digital signature is drawn in the margin or across the text, in smaller type."""
    stamps = [run for run in page if _STAMP.match(run.text) and len(run.text) < 60][:10]

    def is_part(run: Run, stamp: Run) -> bool:
        is_near = abs(run.left - stamp.left) < _STAMP_WIDTH
        is_near &= 0 <= run.baseline - stamp.baseline < _STAMP_LINES * stamp.size
        is_small = run.size < _SMALLER * size and abs(run.left - stamp.left) < 2 * stamp.size
        is_alike = is_small and abs(run.size - stamp.size) < 0.5
        return run is stamp or (is_near and (is_alike or bool(_OF_STAMP.fullmatch(run.text))))

    return [run for run in page if not any(is_part(run, stamp) for stamp in stamps)]


def _unlettered(page: list[Run]) -> list[Run]:
    """Law reports mark the parts of a page A to H, in the margin."""
    letters = [run for run in page if len(run.text) == 1 and run.text in "ABCDEFGH"]
    heights = sorted(run.baseline for run in letters)
    is_spread = bool(heights) and heights[-1] - heights[0] > 25 * letters[0].size
    if not is_spread or not 6 <= len({run.text for run in letters}) == len(letters):
        return page
    return [run for run in page if len(run.text) > 1 or run.text not in "ABCDEFGH"]


def _edges(page: list[list[Run]]) -> dict[int, Run]:
    outer = (at for at in range(len(page)) if at < _EDGE_ROWS or at >= len(page) - _EDGE_ROWS)
    return {at: joined(page[at]) for at in outer}


def _shape(line: Run) -> str:
    """A running line differs from page to page in its numbers alone."""
    return re.sub("[0-9]+", "0", line.text.replace(" ", ""))


def _counts_pages(line: Run, other: Run, step: int) -> bool:
    """Footnotes that cite reports have one shape too, but their numbers go their own way."""
    pairs = zip(_numbers(line), _numbers(other), strict=False)
    return all(there - here in (0, step) for here, there in pairs)


def _numbers(line: Run) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]{1,9}", line.text)]


def _is_heading(edge: dict[int, Run], at: int) -> bool:
    """The first page's only mention of the court, the number or the citation is the heading."""
    is_only = [line.text for line in edge.values()].count(edge[at].text) == 1
    return at < _EDGE_ROWS and is_only and bool(_HEADING.search(edge[at].text))
