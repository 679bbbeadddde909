"""The Word document under a report: A4, in the typefaces of Chinese legal papers."""

import io
import re
from collections.abc import Sequence

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.table import _Cell

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STYLES = {
    "Normal": ("宋体", 11),
    "Title": ("黑体", 20),
    "Heading 1": ("黑体", 14),
    "Heading 2": ("黑体", 12),
    "Heading 3": ("黑体", 11),
}
_TEXT_WIDTH = 16.0  # cm
_SHORT_ROW = 200  # characters; such a row is kept on one page


def _clean(text: str) -> str:
    return _NOT_XML.sub("", text)


class Pages:
    def __init__(self, title: str, author: str) -> None:
        self._document = document = docx.Document()
        properties = document.core_properties
        properties.title, properties.author, properties.comments = title, _clean(author)[:255], ""
        page = document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = Cm(2.5)
        for name, (face, size) in _STYLES.items():
            style = document.styles[name]
            fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
            fonts.attrib.clear()  # the template's theme fonts would overrule these
            fonts.set(qn("w:eastAsia"), face)
            style.font.name, style.font.size = "Times New Roman", Pt(size)
            style.font.color.rgb = RGBColor(0, 0, 0)
        document.styles["Normal"].paragraph_format.space_after = Pt(3)
        document.add_heading(title, 0).alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))

    def heading(self, text: str, level: int = 1, *, new_page: bool = False) -> None:
        heading = self._document.add_heading(_clean(text), level)
        heading.paragraph_format.page_break_before = new_page

    def text(self, text: str) -> None:
        # python-docx seeks the end of the document for each paragraph that it appends.
        *lines, last = [*filter(str.strip, _clean(text).splitlines())] or [""]
        end = self._document.add_paragraph(last)
        for line in lines:
            end.insert_paragraph_before(line)

    def fields(self, rows: Sequence[tuple[str, str]]) -> None:
        self._table(rows, (3.6, _TEXT_WIDTH - 3.6), has_header=False)

    def grid(self, rows: Sequence[Sequence[str]], shares: Sequence[float]) -> None:
        self._table(rows, [_TEXT_WIDTH * share / sum(shares) for share in shares], has_header=True)

    def saved(self) -> bytes:
        self._document.save(buffer := io.BytesIO())
        return buffer.getvalue()

    def _table(
        self, rows: Sequence[Sequence[str]], widths: Sequence[float], *, has_header: bool
    ) -> None:
        table = self._document.add_table(0, len(widths), "Table Grid")
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Cm(width)
        for number, row in enumerate(rows):
            for place, (cell, text) in enumerate(zip(table.add_row().cells, row, strict=True)):
                _fill(cell, text, is_label=not (number if has_header else place))
            if sum(map(len, row)) < _SHORT_ROW:
                table.rows[-1]._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        if has_header:  # it is repeated on each page
            table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _fill(cell: _Cell, text: str, *, is_label: bool) -> None:
    run = cell.paragraphs[0].add_run(_clean(text))
    run.bold, run.font.size = is_label, Pt(10)
    if is_label:
        shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): "F2F2F2"})
        cell._tc.get_or_add_tcPr().append(shading)
