"""The text of a PDF in the order of reading, from its text layer or else by OCR."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from casekin.core import limits
from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.ingest import ocr
from casekin.ingest.files import HAS_PASSWORD
from casekin.ingest.footnotes import without_footnotes
from casekin.ingest.furniture import without_furniture
from casekin.ingest.geometry import Run, reading_order
from casekin.ingest.glyphs import page_runs

# A page with fewer characters of its own is a scan if pictures cover that share of it.
_SCANS = ((20, 0.1), (100, 0.6))
_OUTLINES = 100  # so many shapes on a page without text are letters that were saved as drawings
_PREFIXES = ("non", "self", "cross", "sub", "anti")
_BROKEN_WORD = re.compile(r"(?<![A-Za-z])([A-Za-z]{2,30})-\n([a-z]{2,30})")


class PdfText(NamedTuple):
    text: str
    notes: tuple[str, ...]
    is_ocr: bool


def read_pdf(data: bytes, before_ocr: Callable[[int], object] = lambda done: None) -> PdfText:
    """OCR takes seconds a page. Before each, `before_ocr` is told how many have been read so."""
    import pypdfium2

    try:
        # PDFium looks for the header in the first kilobyte alone.
        with pypdfium2.PdfDocument(data[max(0, data.find(b"%PDF-")) :]) as document:
            return _read(document, before_ocr)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(HAS_PASSWORD) from error
        raise InputError(Message("pdf_damaged")) from error


def _read(document: Any, before_ocr: Callable[[int], object]) -> PdfText:
    layers = [*_text_layers(document)]
    upright = [layer[0] if layer else [] for layer in layers]
    pages = without_furniture(upright)
    scans = [at for at, page in enumerate(pages) if _is_scan(document[at], page)]
    if not ocr.is_installed() and (2 * len(scans) > len(pages) or not any(pages)):
        raise InputError(Message("pdf_scan"))
    recognised = []
    for done, at in enumerate(scans if ocr.is_installed() else ()):
        before_ocr(done)
        runs = ocr.recognise(document[at])
        # A short page of text may lie on a picture, such as a letterhead.
        if _length(runs) > 1.5 * _length(upright[at]):
            upright[at], layers[at] = runs, []
            recognised.append(at)
    if recognised:
        pages = without_furniture(upright)
    sideways = without_furniture([[run for runs in layer[1:] for run in runs] for layer in layers])
    ordered = [reading_order(a) + reading_order(b) for a, b in zip(pages, sideways, strict=True)]
    text = _mended("\n".join(without_footnotes(ordered)))
    if not text:
        raise InputError(Message("pdf_blank"))
    unread = [at for at in scans if not ocr.is_installed() or not _length(pages[at])]
    listed = {
        "note_ocr": recognised,
        "note_pictures" if ocr.is_installed() else "note_scanned_pages": unread,
    }
    notes = tuple(Message(key, pages=_ranges(places)) for key, places in listed.items() if places)
    return PdfText(text, notes, bool(recognised))


def _text_layers(document: Any) -> Iterator[list[list[Run]]]:
    length = 0
    for page in document:
        textpage = page.get_textpage()
        limits.check_characters(length := length + textpage.count_chars(), limits.TEXT_CHARACTERS)
        layer = page_runs(textpage)
        page.close()
        yield layer


def _length(runs: Sequence[Run]) -> int:
    """Of what can be read: a font that does not name its characters gives control codes."""
    characters = (character for run in runs for character in run.text)
    return sum(unicodedata.category(character)[0] in "LN" for character in characters)


def _is_scan(page: Any, runs: Sequence[Run]) -> bool:
    from pypdfium2 import raw

    length = _length(runs)
    if sum(len(run.text) for run in runs) > max(200, 10 * length) and not _has_leaders(runs):
        return True
    if length >= _SCANS[-1][0]:
        return False
    pictures, shapes = 0.0, 0
    for drawn in page.get_objects():
        shapes += drawn.type == raw.FPDF_PAGEOBJ_PATH
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures += _area(drawn)
    width, height = page.get_size()
    is_pictured = any(length < most and pictures > share * width * height for most, share in _SCANS)
    return is_pictured or (length < _SCANS[0][0] and shapes >= _OUTLINES)


def _has_leaders(runs: Sequence[Run]) -> bool:
    """Signatures and tables of contents are mostly dots."""
    return any(re.search(r"[._…*-]{5}", run.text) for run in runs)


def _area(picture: Any) -> float:
    """A picture is a unit square, scaled by its own matrix and those of the forms that hold it."""
    a, b, c, d, _, _ = picture.get_matrix().get()
    return float(abs(a * d - b * c) * (_area(picture.container) if picture.container else 1))


def _mended(text: str) -> str:
    """A hyphen at the end of a line breaks a word, unless it stands between two words."""
    words = {*re.findall("[a-z]+", _BROKEN_WORD.sub(" ", text).lower())}

    def mend(broken: re.Match[str]) -> str:
        first, second = broken[1].lower(), broken[2]
        is_compound = first in _PREFIXES or (first in words and second in words)
        return broken[0] if is_compound and first + second not in words else broken[1] + broken[2]

    return _BROKEN_WORD.sub(mend, text)


def _ranges(places: Sequence[int]) -> list[str]:
    """Page numbers such as `3` and `5-9`."""
    held = set(places)
    firsts = [at + 1 for at in places if at - 1 not in held]
    lasts = [at + 1 for at in places if at + 1 not in held]
    return [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
