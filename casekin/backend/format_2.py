"""Give a library of format 2 today's tables and manifest. `index.migration` then fills them."""

import json
import sqlite3
from typing import get_args

from casekin.backend import codec, packing
from casekin.backend.store import write_manifest
from casekin.core.manifest import (
    ENCODER,
    INDEX,
    ClusterRecord,
    EncoderRecord,
    LlmRecord,
    Manifest,
    Part,
    Reranking,
    SearchIndexRecord,
)

_CHANGES = """DROP TABLE state; DROP TABLE tags; DROP TABLE features;
    UPDATE originals SET document = (
        SELECT repack(document, text) FROM texts WHERE texts.key = originals.key
    );
    UPDATE texts SET text = pack(text), record = pack(record);
    ALTER TABLE cases DROP COLUMN court_level; ALTER TABLE cases DROP COLUMN date;
    UPDATE articles SET text = pack(text);
    ALTER TABLE articles ADD COLUMN status TEXT;"""
_FINE_TUNED = ", fine-tuned"  # ended the name of an encoder that casekin had trained


def is_in(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_schema WHERE name = 'state'").fetchone())


def convert(connection: sqlite3.Connection, schema: str) -> None:
    state = {name: json.loads(value) for name, value in connection.execute("SELECT * FROM state")}
    connection.create_function("pack", 1, packing.pack)
    connection.create_function(
        "repack", 2, lambda old, text: packing.pack_original(codec.decode_document(old), text)
    )
    # Not `executescript`, which would commit the transaction.
    for statement in (_CHANGES + schema).split(";"):
        connection.execute(statement)
    manifest = Manifest(
        jurisdiction=state.get("jurisdiction"),
        folders={part: state[part] for part in get_args(Part) if state.get(part)},
        hypernyms=state.get("hypernyms") or {},
        reranker_preset=state.get("reranker preset"),
        identity=state.get("identity"),
        indexed_revision=state.get("indexed revision") or 0,
    )
    index = manifest.folders.pop(INDEX, None)
    if ENCODER in manifest.folders:
        name = state["encoder name"]
        base = name.removesuffix(_FINE_TUNED)
        manifest.encoder = EncoderRecord(name, base if base != name else None)
    if old := state.get("reranking"):
        manifest.reranking = Reranking(old["weights"], old["unasked"], old["labelled"])
    if old := state.get("llm"):
        manifest.llm = LlmRecord(**old)
    if old := state.get("cluster"):
        manifest.cluster = ClusterRecord(old["url"], old["index"], old["shards"], old["ca"])
        if index:
            manifest.search_index = SearchIndexRecord(index, state["vector search"])
    write_manifest(connection, manifest)
