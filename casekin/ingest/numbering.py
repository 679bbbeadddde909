"""Word's automatic numbers, which a file holds as rules and not as text (ECMA-376, 17.9)."""

import re
from typing import Any, NamedTuple

_LEVELS = 9
_LONGEST_LABEL = 100
_CHINESE = (
    "chineseCounting",
    "chineseCountingThousand",
    "japaneseCounting",
    "taiwaneseCounting",
    "taiwaneseCountingThousand",
)
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class _Level(NamedTuple):
    start: int = 1
    format: str = "decimal"
    text: str = ""  # such as 第%1条
    style: str | None = None
    is_legal: bool = False  # every number in its text is decimal
    restart: int = _LEVELS  # after a paragraph of a level above this


class Numbering:
    """Give it the paragraphs in their order."""

    def __init__(self, numbering: Any, styles: Any) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._lists = _by_id(numbering, "num", "numId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._known: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # lists of one definition count together
        self._restarts: dict[tuple[str, int], int] = {}

    def label(self, paragraph: Any) -> str:
        if (properties := paragraph.find("{*}pPr")) is None or not self._lists:
            return ""
        if properties.find("{*}rPr/{*}del") is not None:  # a tracked deletion
            return ""
        style = _value(properties, "pStyle")
        list_id, given = (self._inherited(properties, style, name) for name in ("numId", "ilvl"))
        if not list_id or list_id not in self._lists:
            return ""
        if list_id not in self._known:
            self._known[list_id] = self._levels(list_id)
        definition, levels = self._known[list_id]
        of_style = (n for n, level in levels.items() if style and level.style == style)
        depth = _integer(given, next(of_style, 0))
        if not (level := levels.get(depth)):
            return ""
        counts = self._counts.setdefault(definition, {})
        following = counts.get(depth, level.start - 1) + 1
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for other, rule in levels.items():
            if other < depth:
                counts.setdefault(other, rule.start)
            elif other > depth and depth < rule.restart:
                counts.pop(other, None)

        def number(mark: re.Match[str]) -> str:
            meant = levels.get(at := int(mark[1]) - 1, level)
            return _written(counts.get(at, 1), "decimal" if level.is_legal else meant.format)

        return "" if level.format == "bullet" else re.sub("%([1-9])", number, level.text) + " "

    def _inherited(self, properties: Any, style: str | None, name: str) -> str | None:
        found = _value(properties, "numPr", name)
        for _ in range(_LEVELS):  # styles may be based on one another in a circle
            if found is None and style and style in self._styles:
                found = _value(self._styles[style], "pPr", "numPr", name)
                style = _value(self._styles[style], "basedOn")
        return found

    def _levels(self, list_id: str) -> tuple[str, dict[int, _Level]]:
        own = self._lists[list_id]
        definition = _value(own, "abstractNumId") or ""
        if link := _value(self._definitions.get(definition), "numStyleLink"):
            linked = (n for n, d in self._definitions.items() if _value(d, "styleLink") == link)
            definition = next(linked, definition)
        rules = _by_id(self._definitions.get(definition), "lvl", "ilvl")
        for depth, override in _by_id(own, "lvlOverride", "ilvl").items():
            if (rule := override.find("{*}lvl")) is not None:
                rules[depth] = rule
            if start := _value(override, "startOverride"):
                self._restarts[list_id, _integer(depth, 0)] = _integer(start, 1)
        return definition, {
            depth: _Level(
                _integer(_value(rule, "start"), 0),
                _value(rule, "numFmt") or "decimal",
                (_value(rule, "lvlText") or "")[:_LONGEST_LABEL],
                _value(rule, "pStyle"),
                rule.find("{*}isLgl") is not None,
                _integer(_value(rule, "lvlRestart"), _LEVELS),
            )
            for depth in range(_LEVELS)
            if (rule := rules.get(str(depth))) is not None
        }


def attribute(element: Any, name: str) -> str | None:
    """In any namespace, since a strict `.docx` has others."""
    return next((v for key, v in element.items() if key.rpartition("}")[2] == name), None)


def _value(element: Any, *path: str) -> str | None:
    found = None if element is None else element.find("/".join("{*}" + name for name in path))
    return None if found is None else attribute(found, "val")


def _by_id(parent: Any, tag: str, key: str) -> dict[str, Any]:
    children = [] if parent is None else parent.iterfind("{*}" + tag)
    return {attribute(child, key) or "": child for child in children}


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 6 else default


def _written(number: int, format: str) -> str:
    if format == "none":
        return ""
    if format in _CHINESE:
        import cn2an

        return str(cn2an.an2cn(number))
    if 0 < number <= len(_SERIES.get(format, "")):
        return _SERIES[format][number - 1]
    written = f"{number:02}" if format == "decimalZero" else str(number)
    if number and format.endswith("Letter"):
        written = chr(ord("a") + (number - 1) % 26) * (1 + (number - 1) // 26)
    elif number and format.endswith("Roman"):
        written = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            written += letters * times
    return written.upper() if format.startswith("upper") else written
