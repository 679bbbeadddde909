"""The two indices' mappings, and a case as a document of each."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from casekin.backend import codec
from casekin.backend.elastic.dialects import Json
from casekin.backend.elastic.server import Action
from casekin.backend.store import CITED_AS, CITES, Entry, Source, Stored, shuffle_key
from casekin.core.records import Analysed, Case, Extraction, Features, Floats
from casekin.retriever.bm25 import K1, B

_LONGEST_ID = 512  # bytes
_KEYWORD = {"type": "keyword", "ignore_above": 8000}  # Lucene takes 32,766 bytes
# One token for each character makes a phrase query a search for a substring, in any script.
_CHARACTERS = {"type": "text", "analyzer": "characters", "norms": False}
_WORDS = {
    "type": "text",
    "analyzer": "whitespace",
    "index_options": "freqs",
    "similarity": "casekin",
}
_SHOWN = (
    "form",
    "outcome",
    "title",
    "case_number",
    "court",
    "court_level",
    "region",
    "kind",
    "procedure",
    "cause",
)
_LISTS = ("charges", "provisions", "tags", "cites")


def cases_index(shards: int, meta: Json) -> Json:
    """The truth. Only what cases are looked up by is indexed."""
    keys = ("id", "fingerprint", "case_number", "tags", "shuffle")
    properties = dict.fromkeys(keys, _KEYWORD) | {
        "revision": {"type": "long"},
        "read_by_llm": {"type": "boolean"},
        "sources": {"properties": {"digest": _KEYWORD}},
    }
    mappings = {"_meta": meta, "dynamic": False, "properties": properties}
    return {"settings": _copies(shards), "mappings": mappings}


def search_index(shards: int, meta: Json) -> Json:
    """Derived from the truth by one generation of models."""
    properties = dict.fromkeys(("id", "fingerprint", "year", *_SHOWN, *_LISTS), _KEYWORD) | {
        "court": _KEYWORD | {"fields": {"characters": _CHARACTERS}},
        "date": {"type": "date", "format": "strict_date"},
        "text": _CHARACTERS,
        "words": _WORDS,
        "points": _WORDS,
        "nodes": {"type": "rank_features"},
        "packed": {"type": "binary", "doc_values": True},
    }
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
            "_source": {"excludes": ["words", "points", "packed", "vector"]},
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
        "tags": sorted(stored.tags),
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


def stored_of(found: Json) -> Stored:
    return Stored(
        case_of(found),
        found["fingerprint"],
        codec.decode_document(base64.b64decode(found["original"])),
        analysed_of(found)._replace(extraction=codec.decode_extraction(found["rules"])),
        found["tags"],
        found["llm"] and codec.decode_extraction(found["llm"]),
        sources_of(found),
    )


def search_document(found: Json, case: Case, features: Features, with_vector: bool) -> Json:
    tags, vector = found["tags"], features.vector.astype("<f4")
    nodes = json.dumps(features.nodes, ensure_ascii=False, separators=(",", ":"))
    document: dict[str, Any] = {name: getattr(case, name) for name in ("id", *_SHOWN, "charges")}
    document |= {
        "date": case.date and case.date.isoformat(),
        "year": case.date and f"{case.date.year:04}",
        "provisions": [str(provision) for provision in case.provisions],
        "text": case.text,
        "fingerprint": found["fingerprint"],
        "tags": tags,
        "cites": [CITED_AS + tag.removeprefix(CITES) for tag in tags if tag.startswith(CITES)],
        "words": _spelt_out(features.terms),
        "points": _spelt_out(features.points),
        "nodes": {feature_name(node): weight for node, weight in features.nodes.items()},
        "packed": base64.b64encode(vector.tobytes() + nodes.encode()).decode(),
    }
    # A cosine has no meaning for a vector of zeros, and servers refuse one.
    return document | ({"vector": vector.tolist()} if with_vector and vector.any() else {})


def _spelt_out(counts: Mapping[str, float]) -> str:
    return "".join(f"{word} " * int(count) for word, count in counts.items())


def unpack(packed: str, dimensions: int) -> tuple[Floats, dict[str, float]]:
    """A case's vector and nodes in full precision; a feature keeps only nine bits."""
    data = base64.b64decode(packed + "==")  # doc values come without their padding
    return np.frombuffer(data, "<f4", dimensions), json.loads(data[4 * dimensions :])


def feature_name(node: str) -> str:
    return node.replace(".", "．")  # a dot would part a path


def action(kind: str, index: str, case_id: str, body: Json | None = None) -> Action:
    name = case_id if len(case_id.encode()) <= _LONGEST_ID else shuffle_key(case_id)
    return {kind: {"_index": index, "_id": name}}, body
