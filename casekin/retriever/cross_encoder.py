"""A transformer that reads a question beside an article or a passage, and scores the pair."""

import json
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from casekin.core.errors import InputError
from casekin.core.records import Floats
from casekin.core.settings import Hardware
from casekin.neural.devices import batch_size, find_device, memory_advice, mixed_precision
from casekin.neural.fitting import Run, by_length
from casekin.neural.pretrained import check_tokens, load_transformer
from casekin.numerics.bundle import DamagedError
from casekin.retriever.mining import Pairs

_SETTINGS = "casekin.json"


class CrossEncoder(torch.nn.Module):
    def __init__(self, base: str, layers: int | None, tokens: int, hardware: Hardware) -> None:
        super().__init__()
        kind = transformers.AutoModelForSequenceClassification
        self.body, self.tokenizer = load_transformer(base, layers, kind, num_labels=1)
        check_tokens(self.body.base_model, tokens, base)
        self.tokens, self._at_once = tokens, batch_size(hardware)
        self._lock = threading.Lock()  # for the tokenizer
        with memory_advice():
            self.to(find_device(hardware.device)).eval()

    def forward(self, inputs: Any) -> torch.Tensor:
        with mixed_precision(self.body.device):
            logits: torch.Tensor = self.body(**inputs.to(self.body.device)).logits
        return logits[:, 0].float()

    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        return by_length(texts, self._at_once, partial(self._inputs, question), self).cpu().numpy()

    def learn(
        self, questions: Sequence[str], texts: Sequence[str], pairs: Pairs, negatives: int, run: Run
    ) -> list[float]:
        """By a softmax over a question's article and its hard negatives."""
        size = run.training.step_size

        def draw(random: np.random.Generator) -> list[Any]:
            asked, rows, _ = pairs.draw(random, size, negatives)
            return [
                self._inputs(questions[question], [texts[row] for row in rows[place::size]])
                for place, question in enumerate(asked)
            ]

        def step(groups: Sequence[Any]) -> float:
            total = 0.0
            for inputs in groups:
                loss = -self(inputs).log_softmax(0)[0] / size
                torch.autograd.backward(loss)
                total += loss.item()
            return total

        return run.fit(self, draw, step)

    def save(self, folder: Path) -> None:
        self.body.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / _SETTINGS).write_text(json.dumps({"tokens": self.tokens}), "utf-8")

    @classmethod
    def restore(cls, folder: Path, hardware: Hardware) -> "CrossEncoder":
        find_device(hardware.device)
        try:
            tokens = json.loads((folder / _SETTINGS).read_bytes())["tokens"]
            return cls(str(folder), None, tokens, hardware)
        except (FileNotFoundError, ValueError, KeyError, InputError) as error:
            raise DamagedError(folder) from error

    def _inputs(self, question: str, texts: list[str]) -> Any:
        limits = {"padding": True, "truncation": True, "max_length": self.tokens}
        with self._lock:
            return self.tokenizer([question] * len(texts), texts, return_tensors="pt", **limits)
