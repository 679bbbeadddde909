"""Records as JSON. A case's id, text and sources have columns of their own."""

import datetime
import json
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from casekin.core.records import (
    Amount,
    Case,
    Circumstance,
    Citation,
    Conviction,
    Defendant,
    Document,
    Entity,
    Extraction,
    Mention,
    Precedent,
    Provision,
    Relation,
    Review,
    Sentence,
    Span,
    Treatment,
)

# A case has about forty, and this makes one without running any Python.
_span: Callable[[Any], Span] = partial(tuple.__new__, Span)
_PLAIN_FIELDS = (
    "title",
    "case_number",
    "court",
    "court_level",
    "region",
    "kind",
    "procedure",
    "cause",
    "authority",
    "issuer",
    "guiding_number",
    "database_number",
    "form",
    "outcome",
    "result",
    "is_ocr",
)
_SPAN_LISTS = ("issues", "claims", "findings")
_DEFENDANT_FIELDS: dict[str, Callable[[Any], Any]] = {
    "convictions": lambda v: tuple(Conviction(c, s and Sentence(*s), fine) for c, s, fine in v),
    "acquitted_of": tuple,
    "indicted": tuple,
    "sentence": Sentence._make,
    "amounts": lambda v: tuple(Amount(kind, value, _span(span)) for kind, value, span in v),
    "circumstances": lambda v: tuple(Circumstance(name, _span(span)) for name, span in v),
    "span": _span,
}


def encode_case(case: Case) -> str:
    record: dict[str, Any] = {
        name: getattr(case, name) for name in (*_PLAIN_FIELDS, *_SPAN_LISTS, "sentence", "reviews")
    }
    record |= {
        "date": case.date and case.date.isoformat(),
        "parties": case.parties,
        "charges": case.charges,
        "indicted": case.indicted,
        "defendants": [{k: v for k, v in vars(one).items() if v} for one in case.defendants],
        "provisions": [str(provision) for provision in case.provisions],
        "sections": case.sections,
        "citations": [(str(c.provision), c.span, c.paragraphs, c.items) for c in case.citations],
        "precedents": [(p.name, p.keys, p.span, p.treatment) for p in case.precedents],
        "mentions": [(mention.field, mention.value, mention.span) for mention in case.mentions],
    }
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def decode_case(case_id: str, text: str, encoded: str, sources: tuple[str, ...]) -> Case:
    record = json.loads(encoded)
    spans: dict[str, Any] = {n: tuple(map(_span, record[n])) for n in _SPAN_LISTS}
    return Case(
        id=case_id,
        text=text,
        sources=sources,
        date=record["date"] and datetime.date.fromisoformat(record["date"]),
        parties=tuple(record["parties"]),
        charges=tuple(record["charges"]),
        indicted=tuple(record["indicted"]),
        defendants=tuple(map(_defendant, record["defendants"])),
        provisions=tuple(map(Provision.parse, record["provisions"])),
        sections={name: _span(span) for name, span in record["sections"].items()},
        citations=tuple(
            Citation(Provision.parse(provision), _span(span), tuple(paragraphs), tuple(items))
            for provision, span, paragraphs, items in record["citations"]
        ),
        precedents=tuple(
            Precedent(name, tuple(keys), _span(span), how and Treatment(how[0], _span(how[1])))
            for name, keys, span, how in record["precedents"]
        ),
        mentions=tuple(
            Mention(name, value, _span(span)) for name, value, span in record["mentions"]
        ),
        sentence=record["sentence"] and Sentence(*record["sentence"]),
        reviews=tuple(
            Review(number, key, effect, _span(span))
            for number, key, effect, span in record["reviews"]
        ),
        **{name: record[name] for name in _PLAIN_FIELDS},
        **spans,
    )


def _defendant(record: dict[str, Any]) -> Defendant:
    """A field that is empty is not stored."""
    read = {name: make(record[name]) for name, make in _DEFENDANT_FIELDS.items() if name in record}
    fields: dict[str, Any] = {"name": ""} | record | read
    return Defendant(**fields)


def encode_extraction(extraction: Extraction) -> str:
    places = {entity: place for place, entity in enumerate(extraction.entities)}
    relations = [(places[head], kind, places[tail]) for head, kind, tail in extraction.relations]
    return json.dumps([extraction.entities, relations], ensure_ascii=False, separators=(",", ":"))


def decode_extraction(encoded: str | None) -> Extraction:
    listed, relations = json.loads(encoded) if encoded else ([], [])
    entities = tuple(Entity(kind, name, _span(span), origin) for kind, name, span, origin in listed)
    return Extraction(
        entities, tuple(Relation(entities[a], kind, entities[b]) for a, kind, b in relations)
    )


def encode_document(document: Document) -> bytes:
    original = json.dumps({"text": document.text, "stated": document.stated}, ensure_ascii=False)
    return zlib.compress(original.encode("utf-16", "surrogatepass"), 1)


def decode_document(packed: bytes) -> Document:
    return Document("", **json.loads(zlib.decompress(packed).decode("utf-16", "surrogatepass")))
