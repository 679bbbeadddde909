"""The text of a PDF, without what the printing added."""

import re
from collections import Counter

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest.files import HAS_PASSWORD

_EDGE_LINES = 3
_PAGE_NUMBER = re.compile(r"[-—–\s]*[0-9]{1,4}(?:\s*/\s*[0-9]{1,4})?[-—–\s]*")


def pdf_text(data: bytes) -> str:
    import pypdfium2

    pages: list[list[str]] = []
    length = 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for page in document:
                text = page.get_textpage().get_text_bounded()
                limits.check_characters(length := length + len(text), limits.TEXT_CHARACTERS)
                pages.append([line.strip() for line in text.splitlines() if line.strip()])
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(HAS_PASSWORD) from error
        raise InputError(Message("pdf_damaged")) from error
    text = "\n".join(_without_furniture(pages))
    if len(text) < 20 * len(pages):
        raise InputError(Message("scan"))
    return text


def _without_furniture(pages: list[list[str]]) -> list[str]:
    """Drop page numbers, running heads and feet, and watermarks."""
    on_pages = Counter(line for page in pages for line in set(page) if len(line) > 2)
    marks = {
        line
        for line, count in on_pages.items()
        if count == len(pages) > 1 and pages[0].count(line) > 2
    }
    pages = [[line for line in page if line not in marks] for page in pages]
    # A running line differs from page to page in its numbers alone, and may skip the first page.
    at_edges = Counter(s for page in pages for s in {_shape(page[i]) for i in _edges(page)})
    running = {shape for shape, count in at_edges.items() if count >= max(2, len(pages) - 1)}
    lines = []
    for number, page in enumerate(pages):
        dropped = {_shape(page[i]): i for i in reversed(_edges(page)) if _shape(page[i]) in running}
        # The first page's only mention of the court or the case number is the heading itself.
        kept = {i for i in dropped.values() if not number and _is_heading(page, i)}
        gone = set(dropped.values()) - kept
        gone |= {i for i in {0, len(page) - 1} if page and _PAGE_NUMBER.fullmatch(page[i])}
        lines += [line for i, line in enumerate(page) if i not in gone]
    return lines


def _edges(page: list[str]) -> list[int]:
    return [i for i in range(len(page)) if i < _EDGE_LINES or i >= len(page) - _EDGE_LINES]


def _shape(line: str) -> str:
    return re.sub("[0-9]+", "0", line)


def _is_heading(page: list[str], place: int) -> bool:
    line = page[place]
    return place < _EDGE_LINES and line.endswith(("法院", "书", "号")) and page.count(line) == 1
