"""Check that a GPU agrees with the CPU, and time both. Nothing is downloaded.

python -m benchmarks.devices [cuda | mps | cpu]

The model has BERT-base's width, four layers and random weights; the texts are the demo's.
`cpu` compares the CPU with itself, which tests this script and nothing else.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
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
from casekin.core.settings import Device, Training
from casekin.datasets.demo import JUDGMENTS, QUERY
from casekin.neural.devices import find_device

# bfloat16 keeps about three digits.
TOLERANCE = 0.03


def make_model(folder: Path) -> str:
    characters = sorted({c for file in JUDGMENTS.iterdir() for c in file.read_text("utf-8")})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    # Devices drop out differently.
    steady = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=4, **steady)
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
    index, allowed = Nearest(vectors, None, device), np.ones(len(vectors), bool)
    return [index.search(query, allowed, 100)[0] for query in vectors[:500]]


def agrees(
    name: str, device: Device, ours: Callable[[], ArrayLike], cpu: Callable[[], ArrayLike]
) -> bool:
    results, seconds = [], []
    for work in (ours, cpu):
        start = time.perf_counter()
        results.append(np.asarray(work()))
        seconds.append(time.perf_counter() - start)
    compare(f"{name}, {device}", seconds[0], "cpu", seconds[1])
    difference = np.abs(results[0] - results[1]).max()
    print(f"  greatest difference {difference:.4f}")
    return bool(difference <= TOLERANCE)


def main(device: Device, scratch: Path) -> bool:
    torch.nn.Dropout.forward = lambda _, states: states  # as in the model
    torch.zeros(1, device=find_device(device))
    base = make_model(scratch / "model")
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
    return all(passed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        agreed = main((sys.argv[1:] or ["cuda"])[0], Path(temporary))
    sys.exit(0 if agreed else f"The devices differ by more than {TOLERANCE}")
