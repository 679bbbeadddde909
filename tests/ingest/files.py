"""Real files in each format, made by other libraries than those that read them."""

import csv
import io
import textwrap
import zipfile

import docx
import openpyxl
import xlwt
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def as_html(text):
    body = "".join(
        f"<div><span>{line[:3]}</span><b>{line[3:]}</b></div>" for line in text.split("\n")
    )
    return f"<!DOCTYPE html><html><head><style>p{{}}</style></head><body><script>x()</script>{body}</body></html>"


def as_docx(text):
    document = docx.Document()
    *paragraphs, last = text.strip().split("\n")
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = last
    return saved(document.save)


def as_pdf(text, password=None, head=("示例律师事务所",) * 3, foot="{}"):
    """Pages of eight wrapped lines, each with a watermark and a number."""
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    lines = [part for line in text.split("\n") for part in textwrap.wrap(line, 28)]
    buffer = io.BytesIO()
    canvas = Canvas(buffer, encrypt=password)
    for start in range(0, len(lines), 8):
        canvas.setFont("STSong-Light", 12)
        for row, line in enumerate([*head, *lines[start : start + 8], foot.format(start // 8 + 1)]):
            canvas.drawString(60, 780 - 24 * row, line)
        canvas.showPage()
    if not lines:
        canvas.rect(50, 50, 400, 600, fill=True)
    canvas.save()
    return buffer.getvalue()


def as_csv(rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def as_xlsx(rows, stray_cell=None):
    book = openpyxl.Workbook()
    book.active.append(["说明"])
    sheet = book.create_sheet("判决")
    for row in rows:
        sheet.append(row)
    if stray_cell:
        sheet[stray_cell] = "x"
    return saved(book.save)


def as_xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("判决")
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    return saved(book.save)


def as_zip(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zeroed(data, mark, skip):
    """With eight bytes lost, `skip` bytes after the start of the first `mark`."""
    start = data.index(mark) + skip
    return data[:start] + bytes(8) + data[start + 8 :]
