"""Which columns of a table, or keys of a JSON record, hold a judgment and its details."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Document
from casekin.ingest.markup import plain
from casekin.law.unicode import unicode_form

Record = Mapping[str, object]

# The names used by LeCaRD, LeCaRDv2, Wenshu (CSV, and JSON with its s1, s2, ...) and OpenLaw.
_KNOWN = {
    "text": ("qw", "qwcontent", "全文", "正文", "文书内容", "text", "content"),
    "id": ("pid", "id"),
    "title": ("writname", "s1", "案件名称", "标题", "title"),
    "case_number": ("s7", "案号", "case_number"),
    "court": ("s2", "法院", "审理法院", "court"),
    "date": ("s31", "裁判日期", "判决日期", "date"),
    "cause": ("s11", "案由", "cause"),
}
# Where there is no full text, these hold it section by section.
_WENSHU_SECTIONS = ("s22", "s23", "s24", "s25", "s26", "s27", "s28")
_OPENLAW_SECTIONS = (
    "头部",
    "当事人",
    "庭审程序说明",
    "庭审过程",
    "法院意见",
    "判决结果",
    "庭后告知",
    "结尾",
    "附录",
)
_AGAIN = "\0"  # ends the name of a second column of that name
# Excel keeps 32,767 characters of a cell, and a few less of one that it reads from a CSV file.
_CUT_BY_EXCEL = range(32_758, 32_768)


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The names of the columns of a table that casekin does not know."""

    text: str | None = None
    id: str | None = None
    title: str | None = None
    case_number: str | None = None
    court: str | None = None
    date: str | None = None
    cause: str | None = None


def column_key(name: object) -> str:
    return "".join(unicode_form("NFKC", str(name)).casefold().split())


def holds_text(names: Iterable[object], columns: Columns) -> bool:
    keys = set(map(column_key, names))
    if columns.text and column_key(columns.text) in keys:
        return True
    if keys & {"qw", "qwcontent", "全文", "s22", "s26", "s31"} or keys >= {"头部", "判决结果"}:
        return True  # a folder may hold known tables beside the one that `columns` describes
    return not columns.text and not keys.isdisjoint(_KNOWN["text"])


def check_columns(names: Sequence[object], columns: Columns) -> None:
    """Refuse a table without a text column, or without a column that the user named."""
    keys = set(map(column_key, names))
    seen = ", ".join(str(name)[:30] for name in names[:60] if str(name).strip()) or "none"
    if not holds_text(names, columns):
        key = "no_such_text_column" if columns.text else "no_text_column"
        raise InputError(Message(key, name=columns.text, seen=seen))
    if not columns.text or column_key(columns.text) in keys:
        for name in filter(None, asdict(columns).values()):
            if column_key(name) not in keys:
                raise InputError(Message("no_column", name=name, seen=seen))


def document(source: str, record: Record, columns: Columns, file_stem: str | None) -> Document:
    """`file_stem` is given where the record is the whole file."""
    raw = {column_key(name): value for name, value in record.items()}
    cells = {name: cell_text(value) for name, value in raw.items()}
    used = _used_columns(cells, columns)
    fields = {field: cells[name] for field, name in used.items()}
    text = plain(fields.pop("text", "")) or _joined_sections(cells)
    sections = [] if "text" in used else [name for name in cells if _is_section(name)]
    notes = tuple(_notes(raw, [*used.values(), *sections]))
    # JSON can spell half of a surrogate pair, which no store can encode.
    case_id = fields.pop("id", "").encode(errors="backslashreplace").decode() or None
    if "s1" in cells and not columns.id:
        case_id = None  # Wenshu's id names an upload, and one judgment may have several
    elif "ajid" in cells:
        case_id = case_id or file_stem
    return Document(source, text, case_id, fields, notes)


def details(record: Record) -> dict[str, str]:
    """The title, number, court, date and cause that a record has under known names."""
    cells = {column_key(name): cell_text(value) for name, value in record.items()}
    used = _used_columns(cells, Columns())
    return {field: cells[name] for field, name in used.items() if field not in ("text", "id")}


def keyed(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A record from its names and cells. Of two with one name, the first that is filled counts."""
    record: dict[str, object] = {}
    for name, cell in pairs:
        if name not in record or not cell_text(record[name]):
            record[name] = cell
        elif cell_text(cell) not in ("", cell_text(record[name])):
            record[name + _AGAIN] = cell
    return record


def _used_columns(cells: Mapping[str, str], columns: Columns) -> dict[str, str]:
    used = {}
    for field, named in vars(columns).items():
        names = [column_key(named)] if named and column_key(named) in cells else _KNOWN[field]
        if name := next(filter(cells.get, names), None):
            used[field] = name
    return used


def _is_section(name: str) -> bool:
    return name in _WENSHU_SECTIONS or name.rstrip("0123456789") in _OPENLAW_SECTIONS


def _notes(cells: Record, used: Iterable[str]) -> Iterator[str]:
    for name in used:
        if name + _AGAIN in cells:
            yield Message("note_column_twice", name=name)
        if isinstance(cell := cells[name], str) and _is_cut(cell):
            section = name.rstrip("0123456789")
            following = f"{section}{int(name[len(section) :][:3] or 1) + 1}"
            if section not in _OPENLAW_SECTIONS or not cells.get(following):
                yield Message("note_cell_cut", name=name)


def _is_cut(cell: str) -> bool:
    """Excel counts in UTF-16."""
    return len(cell.encode("utf-16-le", "surrogatepass")) // 2 in _CUT_BY_EXCEL


def cell_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    text = "" if value is None or isinstance(value, dict) else str(value).strip()
    return "" if text[:5].lower() in ("null", "nan", "n/a", "\\n") else text


def _joined_sections(cells: Mapping[str, str]) -> str:
    if "头部" not in cells:
        return "\n".join(_closed(name, cells[name]) for name in _WENSHU_SECTIONS if cells.get(name))
    # A section that is too long for a cell runs on in 庭审过程2, 庭审过程3 and so on.
    sections = {
        name: "".join(cells.get(f"{name}{part}", "") for part in ("", *range(2, 20)))
        for name in _OPENLAW_SECTIONS
    }
    for name in ("头部", "结尾"):
        sections[name] = re.sub("、(?![0-9])", "\n", sections[name])
    sections["庭审过程"] = sections["庭审过程"].removesuffix("；")
    return "\n".join(filter(None, sections.values()))


def _closed(name: str, section: str) -> str:
    """Wenshu trims the mark that ends a section."""
    if name in ("s22", "s28") or section.endswith(("。", "：")):
        return section
    return section + ("：" if section.endswith("如下") else "。")
