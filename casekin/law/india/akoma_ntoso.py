"""Read an act in Akoma Ntoso, the XML standard for legislation."""

import datetime
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.core.records import Article
from casekin.law.india import acts
from casekin.law.india.references import rule_name
from casekin.law.india.typography import plain_lines

_DIVISIONS = ("part", "chapter", "title", "subpart", "subchapter", "division")
_NUMBER = re.compile(r"(?:(?:Section|Article) )?(\d{1,3})[ -]?([A-Z]{0,4})\.?")  # 1959. is a year
_ORDER = re.compile(r"(?i:order)[ -]{0,3}([IVXL]{1,7}|\d\d?)[ -]?(A?)\b")
_WIDEST_GAP = 25  # sections lost or repealed in a row
_COMMENCEMENT_OF_THE_CONSTITUTION = datetime.date(1950, 1, 26)


def parse_akoma_ntoso(text: str, name: str) -> list[Article]:
    if "<!ENTITY" in text:
        raise InputError(Message("xml_entities", name=name))
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, UnicodeEncodeError) as error:
        raise InputError(Message("broken_xml", name=name, cause=error)) from error
    body = root.find("{*}act/{*}body")
    if body is None:
        return []
    act, edition = _identity(root, name)
    found = list(_sections(body))
    if act == acts.CIVIL_PROCEDURE:
        found += _rules(root)
    elif found:
        found += _strayed(root, _numeric(found[-1][0]))
    articles: dict[str, Article] = {}
    # A quoted or footnoted section comes after the real one.
    for number, section, headings in found:
        articles.setdefault(number, Article(act, number, _text(section), headings, edition))
    return [article for article in articles.values() if article.text]


def _identity(root: Element, name: str) -> tuple[str, datetime.date | None]:
    """The act and its year. The dates in these files are often only those of their making."""
    alias = _value(root, "FRBRalias") or _words(root.find(".//{*}shortTitle")) or name
    act = acts.read_act(alias)
    if act.name == acts.CONSTITUTION:
        return act.name, _COMMENCEMENT_OF_THE_CONSTITUTION
    in_address = re.search(r"/((?:1[789]|20)\d\d)\b", _value(root, "FRBRuri"))
    year = act.year or (in_address[1] if in_address else None)
    titled = acts.is_known(act.name) or re.search(r"\b(?:Act|Code|Ordinance)$", act.name)
    edition = datetime.date(int(year), 1, 1) if year else None
    return act.name if titled else f"{act.name} Act", edition


def _sections(body: Element) -> Iterator[tuple[str, Element, tuple[str, ...]]]:
    stack: list[tuple[Element, tuple[str, ...]]] = [(body, ())]
    while stack:
        element, headings = stack.pop()
        if element is not body and _tag(element) in ("section", "article"):
            if number := _NUMBER.fullmatch(_words(element.find("{*}num"))):
                yield number[1] + number[2], element, headings
            continue
        children = []
        # Some files set a part beside its chapters, not around them.
        empty_part: tuple[str, ...] = ()
        for child in element:
            own = (_heading(child),) if _tag(child) in _DIVISIONS else ()
            if _tag(child) == "part":
                empty_part = own if child.find(".//{*}section") is None else ()
            above = empty_part if _tag(child) == "chapter" else ()
            children.append((child, (*headings, *above, *own)))
        stack += reversed(children)


def _strayed(root: Element, last: int) -> Iterator[tuple[str, Element, tuple[str, ...]]]:
    """Some files end the body at a line that starts with "Schedule", and the act goes on there.

    A true schedule starts again from 1, and a footnote's number is out of sequence.
    """
    for schedule in root.iterfind(".//{*}component/{*}doc"):
        sections = list(_in_schedule(schedule))
        if sections and sections[0][0] == "1":
            return
        for section in sections:
            if last <= _numeric(section[0]) <= last + _WIDEST_GAP:
                last = _numeric(section[0])
                yield section


def _in_schedule(schedule: Element) -> Iterator[tuple[str, Element, tuple[str, ...]]]:
    for wrapper in schedule.iterfind("{*}mainBody/{*}article"):
        yield from _sections(wrapper)


def _numeric(number: str) -> int:
    return int(re.sub("[A-Z]", "", number))


def _rules(root: Element) -> Iterator[tuple[str, Element, tuple[str, ...]]]:
    for schedule in root.iterfind(".//{*}component/{*}doc"):
        title = _value(schedule, "FRBRalias")
        if order := _ORDER.match(title):
            for number, rule, _ in _in_schedule(schedule):
                yield rule_name(order[1] + order[2], number), rule, (title,)


def _heading(division: Element) -> str:
    number, title = (_words(division.find(f"{{*}}{tag}")) for tag in ("num", "heading"))
    label = (
        "" if not number or number.lower().startswith(_tag(division)) else _tag(division).title()
    )
    return " ".join(f"{label} {number} {title.strip(' .—-')}".split())


def _text(section: Element) -> str:
    heading = _words(section.find("{*}heading")).rstrip(" .—-:")
    parts = [_words(child) for child in section if _tag(child) not in ("num", "heading")]
    return "\n".join(filter(None, [heading and f"{heading}.", *parts]))


def _words(element: Element | None) -> str:
    words = "" if element is None else " ".join(" ".join(element.itertext()).split())
    return words if words.isdigit() else " ".join(plain_lines(words))


def _value(element: Element, tag: str) -> str:
    found = element.find(f".//{{*}}{tag}")
    return "" if found is None else found.get("value", "")


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
