"""Check that a GPU agrees with the CPU, and time both. Nothing is downloaded.

python -m benchmarks.devices [cuda | mps | cpu]

Agreement is checked with a BERT of four layers. Speed is then that of a whole BERT-base on texts of
512 tokens, after warming up. The weights are random, and the texts are the demo's.
`cpu` compares the CPU with itself, which tests this script and nothing else.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import faiss
import numpy as np
import torch
from numpy.typing import ArrayLike
from transformers import BertConfig, BertModel, BertTokenizer

from benchmarks.timing import compare
from casekin import (
    DenseTraining,
    FusionTraining,
    HypernymTraining,
    KBertTraining,
    Library,
    RerankerTraining,
)
from casekin.backend.embedded.nearest import Nearest
from casekin.core.settings import Device, Encoding, Hardware, Training
from casekin.datasets.demo import JUDGMENTS, QUERY
from casekin.graph.kbert import KBert, Task
from casekin.law import china
from casekin.neural.devices import batch_size, find_device
from casekin.neural.fitting import Run
from casekin.numerics.bundle import Pieces
from casekin.retriever.transformer import TransformerEncoder

# bfloat16 keeps about three digits.
TOLERANCE = 0.03


def make_model(folder: Path, layers: int) -> str:
    characters = sorted({c for file in JUDGMENTS.iterdir() for c in file.read_text("utf-8")})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    # Devices drop out differently.
    steady = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=layers, **steady)
    BertModel(config).save_pretrained(folder)
    return str(folder)


def scores(library: Library, rerank: bool = False, **how: object) -> ArrayLike:
    library.add(JUDGMENTS, **how)
    ranking = library.rank(QUERY, within=library.ids(), rerank=rerank)
    return ranking.scores[np.argsort(ranking.ids)]


def losses(training: Training, library: Library) -> ArrayLike:
    training = replace(training, validate=False) if training.validate else training
    found = np.array(library.fine_tune(training).losses)
    return found / max(found[0], 1)


def nearest(device: Device) -> ArrayLike:
    vectors = np.random.default_rng(0).standard_normal((200_000, 256), np.float32) / 16
    index, allowed = Nearest(Pieces(vectors), None, device), np.ones(len(vectors), bool)
    return [index.search(query, allowed, 100)[0] for query in vectors[:500]]


def agrees(
    name: str, device: Device, ours: Callable[[], ArrayLike], cpu: Callable[[], ArrayLike]
) -> bool:
    difference = np.abs(np.asarray(ours()) - np.asarray(cpu())).max()
    print(f"{name} on {device}: the greatest difference from the CPU is {difference:.4f}")
    return bool(difference <= TOLERANCE)


def seconds_a_text(base: str, device: Device, scratch: Path) -> dict[str, float]:
    """Each takes two batches of the size that the device chooses, after one to warm up."""
    hardware, texts = Hardware(device), [file.read_text("utf-8") for file in JUDGMENTS.iterdir()]
    size = batch_size(hardware)
    texts = [own[number:] + own for number, own in zip(range(2 * size), cycle(texts))]
    print(f"{device} takes {size} texts at a time")
    encoder = TransformerEncoder.load(Encoding(base), hardware)
    kbert = KBert(base, None, Task(["a", "b"], {}, 512, "bce"), china, hardware)
    took = {}
    for name, read in (("Encoding", encoder.encode_windows), ("K-BERT", kbert.queries.prepare)):
        read(texts[:size])
        start = time.perf_counter()
        read(texts)
        took[name] = (time.perf_counter() - start) / len(texts)
    ends: list[float] = []
    training = KBertTraining(steps=4, step_size=max(size, 2))
    run = Run(
        training, hardware, scratch / "checkpoint", lambda *_: ends.append(time.perf_counter())
    )
    kbert.learn([(text, ["a"]) for text in texts], {}, run)
    run.checkpoint.unlink()
    return took | {"Training K-BERT": (ends[2] - ends[0]) / len(texts)}  # the last step saves


def main(device: Device, scratch: Path) -> bool:
    torch.nn.Dropout.forward = lambda _, states: states  # as in the model
    torch.zeros(1, device=find_device(device))
    base = make_model(scratch / "model", 4)
    short = {"base": base, "steps": 4, "step_size": 8, "learning_rate": 1e-5}
    stages = {
        "Default models": scores,
        "Encoding": partial(scores, encoder=base),
        "Dense training": partial(losses, DenseTraining(tokens=256, **short)),
        "K-BERT training": partial(losses, KBertTraining(**short)),
        "Hypernym training": partial(losses, HypernymTraining(**short)),
        "Reranker training": partial(losses, RerankerTraining(preset="paper", tokens=128, **short)),
        "Fusion training": partial(losses, FusionTraining(steps=4)),
        "Reranking": partial(scores, rerank=True),
    }
    with (
        Library.open(scratch / "ours", create=True, device=device) as ours,
        Library.open(scratch / "cpu", create=True, device="cpu") as cpu,
    ):
        passed = [agrees(n, device, partial(f, ours), partial(f, cpu)) for n, f in stages.items()]
    if device == "cuda" and not faiss.get_num_gpus():
        print("FAISS sees no GPU, so it was not compared; install faiss-gpu")
    elif device != "mps":
        passed.append(agrees("FAISS", device, partial(nearest, device), partial(nearest, "cpu")))
    whole = make_model(scratch / "whole", 12)
    here, on_cpu = (seconds_a_text(whole, own, scratch) for own in (device, "cpu"))
    for name in here:
        compare(f"{name}, a text on {device}", here[name], "cpu", on_cpu[name])
    return all(passed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        agreed = main((sys.argv[1:] or ["cuda"])[0], Path(temporary))
    sys.exit(0 if agreed else f"The devices differ by more than {TOLERANCE}")
