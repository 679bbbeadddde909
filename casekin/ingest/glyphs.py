"""The text layer of a PDF's page, as runs of characters with their places."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from casekin.ingest.geometry import RAISED, Run

# These are shares of the size of the type.
_SPACE = 0.25
_GUTTER = 1.5
_SAME_LINE = 0.6
_SMALLER = 0.85
_HIGHER = 0.2
_TILT = 15  # degrees. A scan's hidden text may lean a little, and a watermark leans more.
# PDFium gives U+0002 for a hyphen that ends a line, and word processors draw theirs as U+00AD.
_HYPHENS = "\x02\xad\ufffe"


class _Glyph(NamedTuple):
    character: str
    left: float
    right: float
    baseline: float  # down the page
    size: float
    follows_space: bool


def page_runs(textpage: Any) -> list[list[Run]]:
    """For each direction in which text is written, the commonest first."""
    by_turn = defaultdict(list)
    for turn, glyph in _glyphs(textpage):
        by_turn[turn].append(glyph)
    turns = sorted(by_turn.values(), key=len, reverse=True)
    return [[_run(line, at) for at, line in enumerate(_lines(glyphs))] for glyphs in turns]


def _glyphs(textpage: Any) -> Iterator[tuple[int, _Glyph]]:
    from pypdfium2 import raw

    page, matrix, box = textpage.raw, raw.FS_MATRIX(), raw.FS_RECTF()
    x, y = ctypes.c_double(), ctypes.c_double()
    left, bottom, right, top = textpage.page.get_bbox()
    follows_space = False
    for index in range(textpage.count_chars()):
        code = raw.FPDFText_GetUnicode(page, index)
        character = chr(code) if 0 < code < 0x110000 else "\ufffd"
        if character.isspace():
            follows_space |= character not in "\r\n"
            continue
        raw.FPDFText_GetMatrix(page, index, matrix)
        raw.FPDFText_GetLooseCharBox(page, index, box)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        angle = math.degrees(math.atan2(matrix.b, matrix.a))
        is_shown = (
            box.right >= left and box.left <= right and box.top >= bottom and box.bottom <= top
        )
        if not is_shown or abs(math.remainder(angle, 90)) > _TILT:
            continue
        turn = round(angle / 90) % 4
        place = (
            (box.left, box.right, -y.value),
            (box.bottom, box.top, x.value),
            (-box.right, -box.left, y.value),
            (-box.top, -box.bottom, -x.value),
        )[turn]
        size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        character = "-" if character in _HYPHENS else character
        yield turn, _Glyph(character, *place, size or 1.0, follows_space)
        follows_space = False


def _lines(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    line = glyphs[:1]
    for glyph in glyphs[1:]:
        last = line[-1]
        size = max(glyph.size, last.size)
        is_level = abs(glyph.baseline - last.baseline) < _SAME_LINE * size
        if is_level and last.left - size < glyph.left < last.right + _GUTTER * size:
            line.append(glyph)
        else:
            yield line
            line = [glyph]
    yield line


def _run(line: list[_Glyph], order: int) -> Run:
    usual = sorted(line, key=lambda glyph: glyph.size)[len(line) * 3 // 4]
    pieces: list[str] = []
    last = line[0]
    for glyph in line:
        is_apart = glyph.left - last.right > _SPACE * usual.size and glyph.character.isascii()
        if pieces and (glyph.follows_space or (is_apart and last.character.isascii())):
            pieces.append(" ")
        is_raised = glyph.baseline < usual.baseline - _HIGHER * usual.size
        is_mark = is_raised and glyph.size < _SMALLER * usual.size
        pieces.append(glyph.character.translate(RAISED) if is_mark else glyph.character)
        last = glyph
    # On Windows and in older PDFium, a rare character comes as its two surrogates.
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Run(text, line[0].left, line[-1].right, usual.baseline, usual.size, order)
