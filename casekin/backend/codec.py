"""Records as JSON. A case's id, text and sources have columns of their own."""

import datetime
import json
import zlib
from typing import Any

from casekin.core.records import (
    Case,
    Citation,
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


def encode_case(case: Case) -> str:
    record: dict[str, Any] = {
        name: getattr(case, name) for name in (*_PLAIN_FIELDS, *_SPAN_LISTS, "sentence", "reviews")
    }
    record |= {
        "date": case.date and case.date.isoformat(),
        "parties": case.parties,
        "charges": case.charges,
        "provisions": [str(provision) for provision in case.provisions],
        "sections": case.sections,
        "citations": [(str(c.provision), c.span, c.paragraphs, c.items) for c in case.citations],
        "precedents": [(p.name, p.keys, p.span, p.treatment) for p in case.precedents],
        "mentions": [(mention.field, mention.value, mention.span) for mention in case.mentions],
    }
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def decode_case(case_id: str, text: str, encoded: str, sources: tuple[str, ...]) -> Case:
    record = json.loads(encoded)
    spans: dict[str, Any] = {n: tuple(map(Span._make, record[n])) for n in _SPAN_LISTS}
    return Case(
        id=case_id,
        text=text,
        sources=sources,
        date=record["date"] and datetime.date.fromisoformat(record["date"]),
        parties=tuple(record["parties"]),
        charges=tuple(record["charges"]),
        provisions=tuple(map(Provision.parse, record["provisions"])),
        sections={name: Span(*span) for name, span in record["sections"].items()},
        citations=tuple(
            Citation(Provision.parse(provision), Span(*span), tuple(paragraphs), tuple(items))
            for provision, span, paragraphs, items in record["citations"]
        ),
        precedents=tuple(
            Precedent(name, tuple(keys), Span(*span), how and Treatment(how[0], Span(*how[1])))
            for name, keys, span, how in record["precedents"]
        ),
        mentions=tuple(
            Mention(name, value, Span(*span)) for name, value, span in record["mentions"]
        ),
        sentence=record["sentence"] and Sentence(*record["sentence"]),
        reviews=tuple(
            Review(number, key, effect, Span(*span))
            for number, key, effect, span in record["reviews"]
        ),
        **{name: record[name] for name in _PLAIN_FIELDS},
        **spans,
    )


def encode_extraction(extraction: Extraction) -> str:
    places = {entity: place for place, entity in enumerate(extraction.entities)}
    relations = [(places[head], kind, places[tail]) for head, kind, tail in extraction.relations]
    return json.dumps([extraction.entities, relations], ensure_ascii=False, separators=(",", ":"))


def decode_extraction(encoded: str | None) -> Extraction:
    listed, relations = json.loads(encoded) if encoded else ([], [])
    entities = tuple(Entity(kind, name, Span(*span), origin) for kind, name, span, origin in listed)
    return Extraction(
        entities, tuple(Relation(entities[a], kind, entities[b]) for a, kind, b in relations)
    )


def encode_document(document: Document) -> bytes:
    original = json.dumps({"text": document.text, "stated": document.stated}, ensure_ascii=False)
    return zlib.compress(original.encode("utf-16", "surrogatepass"), 1)


def decode_document(packed: bytes) -> Document:
    return Document("", **json.loads(zlib.decompress(packed).decode("utf-16", "surrogatepass")))
