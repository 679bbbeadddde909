"""A check of a draft, as JSON and in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own

from casekin.core import checks
from casekin.core.messages import Message, translate
from casekin.core.results import Stretch
from casekin.output import schemas
from casekin.output.serialise import Serialiser

_CONTEXT = 20  # characters that are kept on each side of a change


class Quotation(TypedDict):
    """In `difference`, the source's words are `removed`, and the draft's are `added`."""

    text: str
    status: checks.QuotationStatus
    difference: Sequence[schemas.Stretch]


class CheckedCitation(schemas.Span):
    """`message` and `notes` say all the rest in words. Only `wrong` is a fault."""

    kind: Literal["provision", "case"]
    citation: str
    status: checks.ProvisionStatus | checks.CaseStatus
    verdict: checks.Verdict
    message: str
    notes: Sequence[str]
    provision: schemas.Provision | None
    successors: Sequence[schemas.Provision]
    case_id: str | None
    quotation: Quotation | None


class Check(TypedDict):
    """Each citation's `start` and `end` point into `text`, the normalised draft."""

    text: str
    as_of: str
    summary: str
    wrong: int
    citations: Sequence[CheckedCitation]


def check_json(check: checks.Check, serialiser: Serialiser) -> Check:
    return {
        "text": check.text,
        "as_of": check.as_of.isoformat(),
        "summary": translate(summary(check), serialiser.language),
        "wrong": len(check.wrong),
        "citations": [_citation(own, serialiser) for own in check.citations],
    }


def summary(check: checks.Check) -> Message:
    if not check.citations:
        return Message("check_nothing")
    counts = Counter(own.verdict for own in check.citations)
    return Message(
        "check_summary",
        day=check.as_of,
        total=len(check.citations),
        wrong=counts["wrong"],
        unverified=counts["unverified"],
        ok=counts["ok"],
    )


def check_lines(check: checks.Check, serialiser: Serialiser) -> Iterator[str]:
    """A line for each citation."""
    language = serialiser.language
    for own in check.citations:
        said = [_message(own), *_notes(own, serialiser)]
        if own.quotation and (stretches := own.quotation.difference):
            said.append(Message("check_difference", difference=marked_difference(stretches)))
        verdict = translate(_word(own.verdict), language)
        yield f"{verdict:<10} " + " | ".join(translate(part, language) for part in said)


def marked_difference(stretches: Sequence[Stretch]) -> str:
    """As `git diff --word-diff` does, which needs no colour."""
    parts = []
    for kind, text in stretches:
        short = f"{text[:_CONTEXT]}…{text[-_CONTEXT:]}" if len(text) > 3 * _CONTEXT else text
        parts.append({"kept": short, "removed": f"[-{short}-]", "added": f"{{+{short}+}}"}[kind])
    return " ".join("".join(parts).split())


def _citation(own: checks.CheckedCitation, serialiser: Serialiser) -> CheckedCitation:
    language = serialiser.language
    return {
        "kind": "provision" if own.provision else "case",
        "citation": translate(own.name, language),
        "start": own.span.start,
        "end": own.span.end,
        "status": own.status,
        "verdict": own.verdict,
        "message": translate(_message(own), language),
        "notes": [translate(note, language) for note in _notes(own, serialiser)],
        "provision": serialiser.provision(own.provision) if own.provision else None,
        "successors": [serialiser.provision(new.provision) for new in own.successors],
        "case_id": own.case.id if own.case else None,
        "quotation": _quotation(own.quotation) if own.quotation else None,
    }


def _quotation(own: checks.CheckedQuotation) -> Quotation:
    stretches = [schemas.Stretch(kind=kind, text=text) for kind, text in own.difference]
    return {"text": own.text, "status": own.status, "difference": stretches}


def _message(own: checks.CheckedCitation) -> Message:
    status = _word(f"{own.status} on", day=own.day) if own.day else _word(own.status)
    return Message("check_line", name=own.name, status=status)


def _notes(own: checks.CheckedCitation, serialiser: Serialiser) -> Iterator[str]:
    for new in own.successors:
        key = f"now {new.change}" if new.change in ("changed", "reworded") else "now"
        yield _word(key, law=serialiser.law.marked(new.provision))
    if own.quotation:
        yield _word(own.quotation.status)
    yield from own.notes


def _word(name: str, **values: object) -> Message:
    return Message("check_" + name.replace(" ", "_"), **values)
