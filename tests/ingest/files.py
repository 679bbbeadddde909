"""Real files in each format, made by other libraries than those that read them."""

import csv
import io
import subprocess
import textwrap
import zipfile
from email.message import EmailMessage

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


WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def word_file(body, **parts):
    """A `.docx` from its body's XML. Each part is linked under its name, as its id and type."""
    links = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONSHIPS}/{name}" Target="{name}.xml"/>'
        for name in parts
    )
    document = f'<w:document {WORD} xmlns:r="{RELATIONSHIPS}"><w:body>{body}</w:body></w:document>'
    return as_zip(
        {
            "word/document.xml": document,
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{f"word/{name}.xml": content for name, content in parts.items()},
        }
    )


def as_rtf(text):
    """As Word writes it on a Chinese Windows."""
    escaped = "".join(f"\\'{byte:02x}" for byte in text.encode("gbk")).replace("\\'0a", "\\par\n")
    fonts = r"{\fonttbl{\f0\fnil\fcharset134 \'cb\'ce\'cc\'e5;}}"
    return r"{\rtf1\ansi\ansicpg936\deff0" + fonts + r"\f0 " + escaped + "}"


def as_html_table(rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def as_web_archive(page):
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    message.set_content(page, subtype="html", cte="quoted-printable")
    return b"MIME-Version: 1.0\n" + message.as_bytes()


def converted(folder, page, form):
    """What LibreOffice saves an HTML page as."""
    (folder / "made.html").write_text(page, "utf-8-sig")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--infilter=HTML (StarWriter)",
        "--convert-to",
        form,
        "made.html",
    ]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / f"made.{form}").read_bytes()
