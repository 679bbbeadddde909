"""Find citations of law reports, and write each in one normal form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from casekin.core.records import Span

_REPORTERS = (
    "SCC SCR SCALE Scale Supreme JT SCJ FCR CriLJ CrLJ CrlLJ LLJ ITR STC ELT MLJ SLR ILR "
    "AC QB KB WLR AllER US CLR IA Ch"
).split()
_SAME = {"CRLJ": "CRILJ", "CRLLJ": "CRILJ"}
# These number their volumes through the years, so that the year adds nothing.
_RUNNING_VOLUMES = ("ITR", "STC", "ELT", "US", "CLR", "IA")


def _dotted(name: str) -> str:
    pieces = re.findall("[A-Z][a-z]*", name)
    return r"\.?[ ]?".join(pieces) + r"\.?(?![ ]Court)"


_YEAR = r"(?:1[6-9]|20)\d\d"
_REPORTER = "|".join(map(_dotted, _REPORTERS))
_SUPPLEMENT = r"\(?(?i:supp?l?)\.?\)?[ ]?"
_VOLUME = r"[(\[]?[ ]?\d{1,3}[)\].]?[ ]?"
_COURT = r"""S\.?[ ]?C\.?W? | [PF]\.?[ ]?C\.? | Supreme[ ]Court | [A-Z][A-Za-z]{1,11}\.?
    | [A-Z]\.?[ ]?&?[ ]?[A-Z]\.?"""
# The High Courts' neutral citations, such as 2024:DHC:1234-DB and 2024:BHC-AS:123.
_NEUTRAL = r"[A-Z]{2,6}(?:-[A-Z]{2,4})?"
_PAGE = r"[ ,]{0,2}(?:p\.[ ]?)?(?P<page>\d{1,5}?)(?:(?!\d)|(?=\d{4}[ ]Indlaw))(?![ ]?Indlaw)"
_FORMS = [
    re.compile(form, re.VERBOSE)
    for form in (
        rf"(?P<year>{_YEAR})[ ]?(?P<reporter>(?i:indlaw))[ ](?P<court>[A-Za-z]{{2,6}})[ ]?{_PAGE}",
        rf"""(?P<year>{_YEAR})[ ](?P<reporter>INSC|SCC[ ]On[Ll]ine)
            (?:[ ](?P<court>[A-Za-z]{{2,5}}))?{_PAGE}""",
        rf"(?P<year>{_YEAR})[:/](?P<reporter>{_NEUTRAL})[:/]0*(?P<page>\d{{1,6}})(?:-[DF]B)?",
        rf"""(?P<reporter>{_dotted("AIR")}|{_dotted("ILR")}),?[ ]?
            [(\[]?(?P<year>{_YEAR})[)\]]?,?[ ]?
            (?P<volume>{_VOLUME})?(?P<court>{_COURT}){_PAGE}""",
        rf"""[(\[]?(?P<year>{_YEAR})[)\]]?[ ](?P<reporter>{_dotted("AIR")})[ ]?
            (?:\(?(?P<court>{_COURT})\)?)?{_PAGE}""",
        rf"""(?P<reporter>JT)[ ]?\(?(?P<year>{_YEAR})\)?[ ]?(?P<volume>{_VOLUME})S\.?C\.?{_PAGE}""",
        rf"""[(\[]?(?P<year>{_YEAR})(?:-\d\d)?[)\]]?,?[ -]?
            (?P<supplement>{_SUPPLEMENT})?(?P<volume>{_VOLUME})?(?P<supplement2>{_SUPPLEMENT})?
            (?P<reporter>{_REPORTER})[ ]?(?P<supplement3>{_SUPPLEMENT})?(?P<volume2>\(\d\d?\))?
            (?:\((?P<court>Cri|Crl|L[ ]?&[ ]?S|Tax|Civ)\.?\))?{_PAGE}""",
        rf"""(?P<volume>\d{{1,3}})[ ](?P<reporter>{"|".join(map(_dotted, _RUNNING_VOLUMES))})
            {_PAGE}""",
    )
]
_REPORTER_WORD = re.compile(
    rf"(?=[ACEFIJKLMQSUW])(?<![A-Za-z])(?:Indlaw|INDLAW|INSC|{_dotted('AIR')}|{_REPORTER})(?![A-Za-z])"
    rf"|(?<=20\d\d:){_NEUTRAL}(?=:\d)|(?<=20\d\d/)DHC(?=/\d)"
)
NEUTRAL_CITATION = re.compile(
    rf"\b20\d\d(?: INSC \d{{1,5}}|:{_NEUTRAL}:\d{{1,6}}(?:-[DF]B)?|/DHC/\d{{1,6}})\b"
)
# How far a citation reaches on either side of its reporter's name.
_BEFORE, _AFTER = 26, 44


class Report(NamedTuple):
    key: str
    year: int | None
    span: Span


def find_reports(text: str) -> Iterator[Report]:
    free = 0
    for word in _REPORTER_WORD.finditer(text):
        if word.start() < free:
            continue
        window = max(free, word.start() - _BEFORE), word.end() + _AFTER
        for form in _FORMS:
            found = form.search(text, *window)
            if found and found.start("reporter") == word.start():
                free = found.end()
                yield _report(found)
                break


def _report(found: re.Match[str]) -> Report:
    parts = {
        name.rstrip("23"): re.sub(r"\W", "", part).upper()
        for name, part in found.groupdict().items()
        if part
    }
    reporter = _SAME.get(parts["reporter"], parts["reporter"])
    court = parts.get("court", "SC" if reporter == "AIR" else "")
    court = {"SUPREMECOURT": "SC", "CRL": "CRI"}.get(court, court)
    year, volume = parts.get("year"), parts.get("volume")
    pieces = (
        None if reporter in _RUNNING_VOLUMES and volume else year,
        "SUPP" if "supplement" in parts else None,
        volume,
        reporter,
        court if reporter == "INDLAW" else court[:3],  # Bom. and Bombay
        parts["page"],
    )
    return Report(" ".join(filter(None, pieces)), int(year) if year else None, Span(*found.span()))
