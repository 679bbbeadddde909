"""A pretrained transformer as the dense retriever's encoder."""

import copy
import hashlib
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling

from casekin.core.errors import InputError
from casekin.core.records import Analysed, Floats
from casekin.core.settings import Encoding, Hardware
from casekin.neural.devices import batch_size, fast_dtype, find_device, memory_advice
from casekin.neural.pretrained import BUILT_IN, check_tokenizer, check_tokens, first_layers, loading
from casekin.numerics.bundle import DamagedError
from casekin.numerics.vocabulary import units

_SETTINGS = "casekin.json"
_MOST_TOKENS = 512
# A window is cut from the text, and may come to a few more tokens when it is read alone.
_MARGIN = 4
_MOST_CHARACTERS_A_TOKEN = 20
# What these models need and do not state in their own files. The first match holds.
_POOLINGS = {"sailer": "cls"}
_TASK = "Given the facts of a legal case, retrieve similar judgments and the law that applies"
_PROMPTS = {
    r"\be5\b.*\binstruct\b": {"query": f"Instruct: {_TASK}\nQuery: "},
    r"\be5\b": {"query": "query: ", "document": "passage: "},
}


@dataclass(frozen=True, eq=False)
class TransformerEncoder:
    """The mean of a text's windows' unit vectors, each weighted by its length."""

    model: SentenceTransformer
    name: str
    max_windows: int | None
    hardware: Hardware
    tuned_from: str | None = None  # the pretrained model, once casekin has fine-tuned it
    # A tokenizer keeps its truncation as state, so it cannot serve two threads.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def load(cls, encoding: Encoding, hardware: Hardware) -> "TransformerEncoder":
        name, device = encoding.name, find_device(hardware.device)
        with loading(name) as source:
            changes = first_layers(source, encoding.layers) or None
            model = SentenceTransformer(
                source, device=str(device), config_kwargs=changes, model_kwargs={**BUILT_IN}
            ).float()
        words = _words_of(source)
        known = (pooling for word, pooling in _POOLINGS.items() if word in words)
        # A sentence-transformers model states its pooling, whatever its name.
        is_stated = Path(source, "modules.json").is_file()
        pooling: Any = encoding.pooling or (None if is_stated else next(known, None))
        for place, module in enumerate(list(model)):
            if pooling and isinstance(module, Pooling):
                model[place] = Pooling(module.embedding_dimension, pooling, module.include_prompt)
        if not any(model.prompts.values()) and not cls.is_saved(Path(source)):
            model.prompts |= next((p for s, p in _PROMPTS.items() if re.search(s, words)), {})
        check_tokenizer(model.tokenizer, name)
        transformer: Any = model[0]
        check_tokens(transformer.auto_model, encoding.tokens or 0, name)
        model.max_seq_length = encoding.tokens or min(transformer.max_seq_length, _MOST_TOKENS)
        saved = _saved(Path(source)) if cls.is_saved(Path(source)) else {"name": name}
        return cls(
            model.eval(), saved["name"], encoding.max_windows, hardware, saved.get("tuned_from")
        )

    @classmethod
    def restore(cls, folder: Path, hardware: Hardware) -> "TransformerEncoder":
        find_device(hardware.device)
        try:
            encoder = cls.load(cls.saved_encoding(folder), hardware)
            if encoder.identity == _saved(folder)["identity"]:
                return encoder
        except (FileNotFoundError, ValueError, KeyError, InputError) as error:
            raise DamagedError(folder) from error
        raise DamagedError(folder)

    @staticmethod
    def is_saved(folder: Path) -> bool:
        return (folder / _SETTINGS).is_file()

    @staticmethod
    def saved_encoding(folder: Path) -> Encoding:
        saved = _saved(folder)
        return Encoding(str(folder), tokens=saved["tokens"], max_windows=saved["windows"])

    def save(self, folder: Path) -> None:
        """As a sentence-transformers model. Its model card would quote the cases."""
        self.model.save(str(folder), create_model_card=False)
        saved = {
            "name": self.name,
            "tuned_from": self.tuned_from,
            "tokens": self.model.max_seq_length,
            "windows": self.max_windows,
            "identity": self.identity,
        }
        (folder / _SETTINGS).write_text(json.dumps(saved), "utf-8")

    @cached_property
    def identity(self) -> str:
        """A hash of all that decides a vector."""
        model = self.model
        poolings = [module.pooling_mode for module in model if isinstance(module, Pooling)]
        prompts = self.prompt(queries=True), self.prompt(queries=False)
        digest = hashlib.sha256(
            json.dumps([model.max_seq_length, self.max_windows, poolings, prompts]).encode()
        )
        digest.update(json.dumps(sorted(model.tokenizer.get_vocab().items())).encode())
        for name, weights in sorted(model.named_parameters()):
            if ".pooler." not in name:  # unused, and random where a checkpoint has none
                digest.update(weights.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def prompt(self, *, queries: bool) -> str:
        names = ["query"] if queries else ["document", "passage", "corpus"]
        prompts = (
            self.model.prompts.get(n) for n in [*names, self.model.default_prompt_name or ""]
        )
        return next(filter(None, prompts), "")

    def windows(self, text: str, *, queries: bool = False) -> list[str]:
        tokenizer = self.model.tokenizer
        framing = len(tokenizer(self.prompt(queries=queries))["input_ids"]) + _MARGIN
        size = max((self.model.max_seq_length or _MOST_TOKENS) - framing, 1)
        if self.max_windows:
            text = text[: self.max_windows * size * _MOST_CHARACTERS_A_TOKEN]
        found = tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        starts = [start for start, _ in found["offset_mapping"][::size]] or [0]
        windows = [text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]
        return windows[: self.max_windows]

    def encode(self, texts: Sequence[Analysed], *, queries: bool = False) -> Floats:
        with self._lock:
            cut = [self.windows(text.text, queries=queries) for text in texts]
            windows = [window for own in cut for window in own]
            vectors = self.encode_windows(windows, queries=queries)
        weighted = vectors * np.array([[len(window)] for window in windows], np.float32)
        sums = np.add.reduceat(weighted, np.cumsum([0, *map(len, cut[:-1])]))
        return units(sums)

    def encode_windows(self, windows: list[str], *, queries: bool = False) -> Floats:
        with memory_advice():
            vectors = self._fast_model.encode(
                windows,
                prompt=self.prompt(queries=queries),
                batch_size=batch_size(self.hardware),
                convert_to_tensor=True,
                show_progress_bar=False,
            )
        return torch.nn.functional.normalize(vectors.float()).cpu().numpy()

    @cached_property
    def _fast_model(self) -> SentenceTransformer:
        dtype = fast_dtype(self.model.device)
        if dtype == torch.float32:
            return self.model
        model = copy.deepcopy(self.model)
        for weights in model.parameters():  # not the buffers: rotary angles need full precision
            weights.data = weights.data.to(dtype)
        return model


def _words_of(source: str) -> str:
    """Of the model's name. The hub's cache has it two folders up, and a link may have another."""
    folder = Path(source).resolve()
    named = folder.parents[1] if folder.parent.name == "snapshots" else folder
    return " ".join(re.findall("[a-z0-9]+", f"{Path(source).name} {named.name}".lower()))


def _saved(folder: Path) -> Any:
    return json.loads((folder / _SETTINGS).read_bytes())
