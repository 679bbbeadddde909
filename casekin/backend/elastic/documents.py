"""The two indices' mappings, and a case as a document of each."""

import base64
import json
from collections.abc import Mapping

import numpy as np

from casekin.backend import codec
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.server import Action
from casekin.backend.interfaces import (
    FINGERPRINT,
    ID,
    TEXT,
    Entry,
    FieldType,
    Original,
    Row,
    Schema,
    Source,
    Stored,
    shuffle_key,
)
from casekin.backend.tokens import PARTS, parts_of, tokens
from casekin.core.records import Analysed, Case, Extraction, Features
from casekin.retriever.bm25 import K1, B

CHARACTERS = "characters"  # the part of a `name` in which substrings are sought
PACKED = "packed"  # the sparse and dense features in full precision; `rank_features` has nine bits

_LONGEST_ID = 512  # bytes
_KEYWORD = {"type": "keyword", "ignore_above": 8000}  # Lucene takes 32,766 bytes
# One token for each character makes a phrase query a search for a substring, in any script.
_TEXT = {"type": "text", "analyzer": "characters", "norms": False}
# A dense field is mapped by the dialect, where the server can search it.
_MAPPINGS: dict[FieldType, Mapping[str, object]] = {
    "keyword": _KEYWORD,
    "facet": _KEYWORD,
    "shown": _KEYWORD,
    "name": _KEYWORD | {"fields": {CHARACTERS: _TEXT}},
    "date": {"type": "date", "format": "strict_date"},
    "text": _TEXT,
    "bm25": {
        "type": "text",
        "analyzer": "whitespace",
        "index_options": "freqs",
        "similarity": "casekin",
    },
    "sparse": {"type": "rank_features"},
}


def cases_index(shards: int, meta: Json) -> Json:
    """Only what cases are looked up by is indexed."""
    keys = ("id", "fingerprint", "case_number", "shuffle")
    properties = dict.fromkeys(keys, _KEYWORD) | {
        "revision": {"type": "long"},
        "read_by_llm": {"type": "boolean"},
        "sources": {"properties": {"digest": _KEYWORD}},
    }
    mappings = {"_meta": meta, "dynamic": False, "properties": properties}
    return {"settings": _copies(shards), "mappings": mappings}


def search_index(schema: Schema, shards: int, meta: Json) -> Json:
    """Derived from the cases by one set of models."""
    properties = {field: _MAPPINGS[kind] for field, kind in schema.items() if kind != "dense"}
    properties |= {
        ID: _KEYWORD,
        FINGERPRINT: _KEYWORD,
        PACKED: {"type": "binary", "doc_values": True},
    }
    parts = dict.fromkeys(map(part_field, PARTS), _TEXT | {"analyzer": "whitespace"})
    properties |= parts
    unreadable = [*parts, *(field for field, kind in schema.items() if kind in ("bm25", "dense"))]
    analysis = {
        "tokenizer": {"characters": {"type": "ngram", "min_gram": 1, "max_gram": 1}},
        "analyzer": {"characters": {"type": "custom", "tokenizer": "characters"}},
    }
    similarity = {"casekin": {"type": "BM25", "k1": K1, "b": B}}
    return {
        "settings": _copies(shards) | {"analysis": analysis, "similarity": similarity},
        "mappings": {
            "_meta": meta,
            "dynamic": "strict",
            "_source": {"excludes": [PACKED, *unreadable]},
            "properties": properties,
        },
    }


def _copies(shards: int) -> Json:
    return {"number_of_shards": shards, "auto_expand_replicas": "0-1"}


def case_document(stored: Stored, revision: int) -> Json:
    case = stored.case
    return {
        "id": case.id,
        "title": case.title,
        "court": case.court,
        "case_number": case.case_number,
        "text": case.text,
        "fingerprint": stored.fingerprint,
        "sources": [source._asdict() for source in stored.sources],
        "shuffle": shuffle_key(case.id),
        "revision": revision,
        "record": codec.encode_case(case),
        "terms": json.dumps(stored.analysed.terms, ensure_ascii=False, separators=(",", ":")),
        "rules": codec.encode_extraction(stored.analysed.extraction),
        "llm": stored.llm and codec.encode_extraction(stored.llm),
        "read_by_llm": stored.llm is not None,
        "original": base64.b64encode(codec.encode_document(stored.document)).decode(),
    }


def entry_of(found: Json) -> Entry:
    sources = {source.file: source.source for source in sources_of(found)}
    return Entry(found["id"], found["fingerprint"], found["court"], found["case_number"], sources)


def sources_of(found: Json) -> list[Source]:
    return sorted(Source(**source) for source in found["sources"])


def case_of(found: Json) -> Case:
    sources = tuple(dict.fromkeys(source.source for source in sources_of(found)))
    return codec.decode_case(found["id"], found["text"], found["record"], sources)


def extraction_of(found: Json) -> Extraction:
    return codec.decode_extraction(found["rules"]).joined(codec.decode_extraction(found["llm"]))


def analysed_of(found: Json) -> Analysed:
    return Analysed(found["text"], json.loads(found["terms"]), extraction_of(found))


def original_of(found: Json) -> Original:
    document = codec.decode_document(base64.b64decode(found["original"]))
    llm = found["llm"] and codec.decode_extraction(found["llm"])
    return Original(found["id"], document, found["text"], llm, sources_of(found))


def stored_of(found: Json) -> Stored:
    _, document, _, llm, sources = original_of(found)
    analysed = analysed_of(found)._replace(extraction=codec.decode_extraction(found["rules"]))
    return Stored(case_of(found), found["fingerprint"], document, analysed, llm, sources)


def search_document(row: Row, fingerprint: str, schema: Schema, has_vector_search: bool) -> Json:
    document: Json = {ID: row.id, FINGERPRINT: fingerprint, **row.values}
    parts = parts_of(str(row.values[TEXT]), row.sections)
    document |= {part_field(part): tokens(text) for part, text in parts.items()}
    packed: dict[str, object] = {}
    vectors = b""
    for field, own in row.features.items():
        if not isinstance(own, Mapping):
            packed[field], vectors = [len(vectors), len(own)], vectors + own.astype("<f4").tobytes()
            # A cosine has no meaning for a vector of zeros, and servers refuse one.
            if has_vector_search and own.any():
                document[field] = own.tolist()
        elif schema[field] == "bm25":
            document[field] = "".join(f"{word} " * int(count) for word, count in own.items())
        else:
            packed[field] = own
            document[field] = {feature_name(node): weight for node, weight in own.items()}
    header = json.dumps(packed, ensure_ascii=False, separators=(",", ":")).encode()
    return document | {PACKED: base64.b64encode(header + b"\n" + vectors).decode()}


def unpack(packed: str) -> Features:
    """A line of JSON has each sparse field, and each dense one's offset and length after it."""
    header, _, vectors = base64.b64decode(packed + "==").partition(b"\n")  # doc values lack padding
    return {
        field: np.frombuffer(vectors, "<f4", own[1], own[0]) if isinstance(own, list) else own
        for field, own in json.loads(header).items()
    }


def part_field(part: str) -> str:
    return f"{part}_tokens"


def feature_name(node: str) -> str:
    return node.replace(".", "．")  # a dot would part a path


def action(kind: str, index: str, case_id: str, body: Json | None = None) -> Action:
    name = case_id if len(case_id.encode()) <= _LONGEST_ID else shuffle_key(case_id)
    retries = {"retry_on_conflict": 3} if kind == "update" else {}  # with another client's
    return {kind: {"_index": index, "_id": name, **retries}}, body
