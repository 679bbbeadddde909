"""Extraction through llama-server. So small a model proves the protocol, not the quality."""

import json

import pytest

from casekin import Library
from casekin.core.records import Span
from casekin.law import legal_system
from casekin.llm import LLM, Unreachable
from casekin.llm.prompting import define, extract
from tests.samples import write

pytestmark = pytest.mark.llm

KEY = "made-up-key"
FACTS = [
    "The accused, a cashier, stole a gold necklace from the shop.",
    "The accused, a servant, stole a gold necklace and a bicycle from the house.",
]
JUDGMENT = """IN THE SUPREME COURT OF INDIA
Criminal Appeal No. {number} of 2031
Fictional Appellant {number} v. State of Nowhere

JUDGMENT

{facts} He was convicted of theft under Section 379 of the Indian Penal Code.

The appeal is dismissed.
"""


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    from tests.llm import llama  # its imports are slow, and most runs leave these tests out

    program = llama.find_server()
    model = llama.make_gguf(tmp_path_factory.mktemp("llama") / "model.gguf")
    with llama.serving(program, model, KEY) as url:
        yield url
    model.unlink()


@pytest.fixture
def url(llama_url, monkeypatch):
    monkeypatch.setenv("CASEKIN_LLM_KEY", KEY)
    return llama_url


def test_the_model_finds_entities_that_are_in_the_text(url):
    text = "The driver drove a lorry while drunk and hit a cyclist, who suffered a fracture."
    with LLM(url) as llm:
        (found,) = extract(llm, [(text, [Span(0, len(text))])], legal_system("india"))
    assert llm.model == "smollm2"
    assert llm.counts["entities accepted"] == len(found.entities) > 0
    assert {"driver", "lorry"} & {entity.span.of(text) for entity in found.entities}
    assert {entity.origin for entity in found.entities} == {"llm"}


def test_ingest_puts_the_models_entities_in_the_graph(url, run, tmp_path, monkeypatch):
    monkeypatch.setenv("CASEKIN_LIBRARY", str(tmp_path / "library"))
    for number, facts in enumerate(FACTS, 1):
        write(tmp_path, f"cases/{number}.txt", JUDGMENT.format(number=number, facts=facts))

    def ingest():
        status, _, err = run("ingest", tmp_path / "cases", "--llm", url)
        assert status == 0, err
        return json.loads(run("info", "--json")[1])["llm"]["counts"]

    first, second = ingest(), ingest()
    assert first["entities accepted"] == second["entities accepted"] > 0
    assert not {"cut off", "invalid", "failed"} & set(first)
    assert "replies" not in second
    with Library.open(tmp_path / "library") as library:
        assert "llm" in {origin for *_, origin in library.graph().edges(data="origin")}


def test_the_model_writes_a_gloss(url):
    with LLM(url) as llm:
        [(term, gloss)] = define(llm, ["theft"])
    assert (term, len(gloss.split()) > 1) == ("theft", True)


def test_a_wrong_key_is_refused(url, monkeypatch):
    monkeypatch.setenv("CASEKIN_LLM_KEY", "another")
    with pytest.raises(Unreachable, match="refuses the key"), LLM(url, "smollm2") as llm:
        list(extract(llm, [(FACTS[0], [Span(0, 20)])], legal_system("india")))
