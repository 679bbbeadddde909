import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, LongformerConfig, LongformerModel

from casekin import CasekinError, Encoding, Library, LibraryError
from casekin.core.records import Analysed
from casekin.core.settings import Hardware
from casekin.datasets.demo import JUDGMENTS
from casekin.neural.devices import fast_dtype, memory_advice
from casekin.neural.pretrained import load_transformer
from casekin.retriever.finetuning import cached_backward
from casekin.retriever.transformer import TransformerEncoder
from tests.samples import DRUNK_DRIVING, judgment, lines, write


def load(name, batch_size=8, **settings):
    return TransformerEncoder.load(Encoding(str(name), **settings), Hardware("cpu", batch_size))


def vector(encoder, text, **how):
    return encoder.encode([Analysed(text, {})], **how)[0]


def dense_scores(library):
    ranking = library.rank(DRUNK_DRIVING, within=library.ids())
    return dict(zip(ranking.ids, ranking.signals["dense"].tolist(), strict=True))


def test_a_model_keeps_its_own_pooling_and_prompts(tiny_bert, tmp_path):
    model = load(tiny_bert, pooling="max").model
    model.prompts = {"query": "问题是", "document": "本院查明"}
    model.save(str(tmp_path), create_model_card=False)
    theirs, ours = SentenceTransformer(str(tmp_path)), load(tmp_path)
    for queries, encode in ((True, theirs.encode_query), (False, theirs.encode_document)):
        expected = encode("醉酒驾驶", normalize_embeddings=True)
        assert vector(ours, "醉酒驾驶", queries=queries) == pytest.approx(expected, abs=0.01)
    assert vector(ours, "醉酒驾驶") != pytest.approx(vector(load(tiny_bert), "醉酒驾驶"), abs=0.05)


@pytest.mark.parametrize(
    ("folder", "pooling", "query", "document"),
    [
        ("SAILER_zh", "cls", "", ""),
        ("CSHaitao_sailer-zh", "cls", "", ""),
        ("models--CSHaitao--SAILER_zh/snapshots/0a1b", "cls", "", ""),
        ("sailer/bert-5e5", "mean", "", ""),
        ("intfloat_E5-base", "mean", "query:", "passage: "),
        ("multilingual-e5-large-instruct", "mean", "Instruct:", ""),
    ],
)
def test_a_known_model_is_known_in_any_folder(
    tiny_bert, tmp_path, folder, pooling, query, document
):
    encoder = load(shutil.copytree(tiny_bert, tmp_path / folder))
    assert encoder.model[1].pooling_mode == pooling
    assert encoder.prompt(queries=True).partition(" ")[0] == query
    assert encoder.prompt(queries=False) == document


def test_a_longformer_keeps_its_first_layers(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "Lawformer")
    words = json.loads((folder / "config.json").read_bytes())["vocab_size"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = LongformerConfig(
        vocab_size=words, num_hidden_layers=2, attention_window=[8, 8], **sizes
    )
    LongformerModel(config).save_pretrained(folder)
    encoder = load(folder, layers=1, tokens=32)
    assert len(encoder.model[0].auto_model.encoder.layer) == 1
    assert vector(encoder, DRUNK_DRIVING).shape == (8,)


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("pytorch_model.bin", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("pytorch_model.bin", "PK\x03\x04 cut short", "cannot be loaded"),
        ("pytorch_model.bin", "", "cannot be loaded"),
    ],
)
def test_weights_that_are_none_are_refused(tiny_bert, tmp_path, file, content, words):
    without = shutil.ignore_patterns("*.safetensors")
    folder = shutil.copytree(tiny_bert, tmp_path / "clone", ignore=without)
    write(folder, file, content)
    for loader in (load, load_transformer):
        with pytest.raises(CasekinError, match=words):
            loader(str(folder))


def test_windows_cover_a_long_text_and_each_fits(tiny_bert):
    encoder, text = load(tiny_bert, tokens=32), judgment() * 3 + "the accused absconded" * 9
    windows = encoder.windows(text)
    assert "".join(windows) == text
    assert max(map(len, encoder.model.tokenizer(windows)["input_ids"])) <= 32
    assert vector(encoder, text + DRUNK_DRIVING) != pytest.approx(vector(encoder, text), abs=1e-3)
    assert load(tiny_bert, tokens=32, max_windows=2).windows(text) == windows[:2]


def test_a_vector_does_not_depend_on_its_batch(tiny_bert):
    texts = [Analysed(text, {}) for text in ("醉驾", "", judgment())]
    together, apart = (load(tiny_bert, size).encode(texts) for size in (8, 1))
    assert together == pytest.approx(apart, abs=0.01)


def test_a_library_keeps_to_one_encoder(library, tiny_bert, tmp_path):
    static = dense_scores(library)
    copy = shutil.copytree(tiny_bert, tmp_path / "model")
    library.add(encoder=Encoding(str(copy), tokens=128))
    shutil.rmtree(copy)
    first = dense_scores(library)
    assert first != pytest.approx(static, abs=0.01)
    with Library.open(library.info()["library"]) as reopened:
        [added] = reopened.add(write(tmp_path, "a.txt", judgment()))
        assert dense_scores(reopened) == first | {added.id: dense_scores(reopened)[added.id]}
    library.remove(added.id)
    library.add(encoder=Encoding(tiny_bert, tokens=128, layers=1))
    assert all(score != first[case] for case, score in dense_scores(library).items())
    library.add(encoder="static")
    assert dense_scores(library) == static
    assert not list(Path(library.info()["library"]).glob("encoder-*"))


def test_an_interrupted_encoding_resumes(empty, tiny_bert, monkeypatch):
    def interrupt(step, done, total):
        if step == "Encoding cases":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        empty.add(JUDGMENTS, encoder=tiny_bert, progress=interrupt)
    assert len(empty) == 0
    encoded, encode = [], TransformerEncoder.encode
    monkeypatch.setattr(
        TransformerEncoder,
        "encode",
        lambda self, texts: encoded.extend(texts) or encode(self, texts),
    )
    empty.add(JUDGMENTS, encoder=tiny_bert)
    assert (len(empty), len(encoded)) == (40, 40 - 16)


def test_a_damaged_encoder_is_named_and_can_be_replaced(run, folder, tiny_bert):
    assert run("ingest", "--encoder", tiny_bert, "--library", folder)[0] == 0
    [info] = lines(run("info", "--json", "--library", folder)[1])
    assert info["models"]["encoder"] == tiny_bert
    weights = Path(info["models"]["encoder_folder"], "model.safetensors")
    data = weights.read_bytes()
    weights.write_bytes(data[:20000] + b"\x01" * 8 + data[20008:])
    with Library.open(folder) as library, pytest.raises(LibraryError, match="ingest --encoder"):
        library.search(DRUNK_DRIVING)
    assert run("ingest", "--encoder", tiny_bert, "--library", folder)[0] == 0
    found = json.loads(run("search", DRUNK_DRIVING, "--json", "--library", folder)[1])
    assert found["hits"][0]["charges"] == ["危险驾驶罪"]


def test_what_cannot_run_is_refused_and_changes_nothing(run, folder, tiny_bert, tmp_path):
    mute = shutil.copytree(
        tiny_bert, tmp_path / "mute", ignore=shutil.ignore_patterns("tokenizer*")
    )
    for arguments, cause in [
        (["--encoder", mute], "no fast tokenizer"),
        (["--encoder", tmp_path / "absent"], "cannot be loaded"),
        (["--encoder", write(tmp_path, "other/notes.txt", "x").parent], "cannot be loaded"),
        (["--encoder", tiny_bert, "--tokens", 9000], "at most 512"),
        (["--encoder", tiny_bert, "--layers", 0], "1 or more"),
        (
            ["--encoder", tiny_bert, "--device", "cuda" if torch.mps.is_available() else "mps"],
            "sees no",
        ),
    ]:
        status, _, error = run("ingest", *arguments, "--library", folder)
        assert (status, cause in error) == (1, True), error
    assert lines(run("info", "--json", "--library", folder)[1])[0]["models"]["encoder"] == "static"


@pytest.mark.parametrize(
    ("cpu", "dtype"),
    [
        ({"cpu_name": "AMD EPYC 9654", "avx512_bf16": True}, torch.bfloat16),
        ({"cpu_name": "AMD EPYC 7763", "avx512_bf16": False}, torch.float32),
        ({"cpu_name": "Intel Xeon", "avx512_bf16": True, "amx_bf16": True}, torch.bfloat16),
        ({"cpu_name": "Intel Xeon", "avx512_bf16": True, "amx_bf16": False}, torch.float32),
        ({"architecture": "arm64", "bf16": True}, torch.float32),
    ],
)
def test_a_cpu_gets_bfloat16_only_where_that_is_faster(monkeypatch, cpu, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu)
    assert fast_dtype(torch.device("cpu")) == dtype


def test_running_out_of_memory_names_the_setting():
    with pytest.raises(CasekinError, match="lower --batch-size"), memory_advice():
        torch.empty(2**50)
    with pytest.raises(RuntimeError, match="size of tensor"), memory_advice():
        torch.ones(2) + torch.ones(3)


def test_cached_gradients_equal_plain_ones_even_with_dropout():
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout(0.5))
    inputs = torch.randn(6, 4).split(2)

    def loss_of(vectors):
        return (vectors @ vectors.T).logsumexp(1).sum()

    torch.manual_seed(1)
    parts = []
    for part, seed in zip(inputs, torch.randint(2**62, [3]).tolist(), strict=True):
        torch.manual_seed(seed)
        parts.append(model(part))
    [expected] = torch.autograd.grad(loss_of(torch.cat(parts)), model[0].weight)
    torch.manual_seed(1)
    cached_backward([lambda part=part: model(part) for part in inputs], loss_of)
    assert np.allclose(model[0].weight.grad, expected, atol=1e-5)


def test_no_kernel_is_sought_on_the_hub(tiny_bert, tmp_path, monkeypatch):
    """On a GPU, the kernels that transformers seeks here are downloaded and run."""
    sought = []
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    hub = "transformers.integrations.hub_kernels"
    monkeypatch.setattr(f"{hub}._kernels_kernelize", lambda *_, **__: sought.append("layers"))
    monkeypatch.setattr(f"{hub}.get_kernel_hub", lambda name, **_: sought.append(name))
    named = shutil.copytree(tiny_bert, tmp_path / "names a kernel")
    config = json.loads((named / "config.json").read_bytes())
    write(named, "config.json", json.dumps(config | {"attn_implementation": "someone/attention"}))
    for name in (tiny_bert, str(named)):
        for model in (load_transformer(name)[0], load(name).model, load(name, layers=1).model):
            model.train().eval()
    assert not sought
    AutoModel.from_pretrained(tiny_bert).train()  # the caller's own models are as they were
    assert sought
