"""Load a pretrained model by name or folder. No code that comes with it is run."""

import os
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from casekin.core.errors import InputError
from casekin.core.messages import Message
from casekin.neural.devices import memory_advice

# These read a `[CLS]`, and take absolute positions and any attention mask.
_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "distilbert", "electra", "ernie", "mpnet")
# Unless this is NO while a model loads, transformers fetches its GPU kernels from the hub.
_HUB_KERNELS = "USE_HUB_KERNELS"
# A model's configuration may name a kernel on the hub as its attention. This overrules it.
BUILT_IN: dict[str, Any] = {"attn_implementation": None}
# As torch fails on a `pytorch_model.bin` that is cut short, or is something else.
_TORCH_FILE_ERRORS = (pickle.UnpicklingError, EOFError, RuntimeError)
_LFS_POINTER = b"version https://git-lfs"
_LOADING = threading.RLock()  # the environment is the whole process's


@contextmanager
def loading(name: str) -> Iterator[str]:
    """Yields the name as the loaders want it."""
    # They would list every weight of a dropped layer, and draw bars across casekin's own.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with _without_hub_kernels(), memory_advice():
            yield os.path.expanduser(name)
    except (OSError, ValueError, ImportError, SafetensorError, *_TORCH_FILE_ERRORS) as error:
        if pointer := _lfs_pointer(Path(os.path.expanduser(name))):
            raise InputError(Message("lfs_pointer", file=pointer)) from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"the model {name!r} cannot be loaded ({cause}); give a name on Hugging Face, "
            "or a folder that holds a model"
        ) from error


def _lfs_pointer(folder: Path) -> Path | None:
    """What a clone without Git LFS has in place of a large file."""
    small = (file for file in folder.glob("*") if file.is_file() and file.stat().st_size < 1024)
    return next((file for file in small if file.read_bytes().startswith(_LFS_POINTER)), None)


@contextmanager
def _without_hub_kernels() -> Iterator[None]:
    with _LOADING:
        before = os.environ.get(_HUB_KERNELS)
        os.environ[_HUB_KERNELS] = "NO"
        try:
            yield
        finally:
            del os.environ[_HUB_KERNELS]
            if before is not None:
                os.environ[_HUB_KERNELS] = before


def first_layers(name: str, layers: int | None) -> dict[str, Any]:
    """The change to a model's configuration that keeps only its first layers."""
    if layers is None:
        return {}
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    changes: dict[str, Any] = {"num_hidden_layers": min(layers, config.num_hidden_layers)}
    for setting in ("layer_types", "attention_window"):  # one value a layer; a Longformer's
        if isinstance(values := getattr(config, setting, None), list):
            changes[setting] = values[:layers]
    return changes


def check_tokenizer(tokenizer: Any, name: str) -> None:
    """Where a folder has no vocabulary, transformers makes up one of special tokens alone."""
    if not getattr(tokenizer, "is_fast", False) or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(
            f"the model {name!r} has no fast tokenizer; check that its files are whole"
        )


def first_position(model: Any) -> int:
    """RoBERTa and MPNet count their positions from after their padding token's."""
    embeddings = getattr(model, "embeddings", None)
    return (
        int(embeddings.padding_idx + 1) if embeddings and hasattr(embeddings, "padding_idx") else 0
    )


def check_tokens(model: Any, tokens: int, name: str) -> None:
    longest = getattr(model.config, "max_position_embeddings", tokens) - first_position(model)
    if tokens > longest:
        raise InputError(f"{name} reads at most {longest} tokens; lower --tokens")


def load_transformer(
    name: str, layers: int | None = None, kind: Any = transformers.AutoModel, **changes: Any
) -> tuple[Any, Any]:
    """A model of BERT's family, by default without any head, in float32; and its tokenizer."""
    with loading(name) as source:
        model = kind.from_pretrained(
            source,
            dtype="float32",
            trust_remote_code=False,
            **BUILT_IN,
            **first_layers(source, layers),
            **changes,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if model.config.model_type not in _BERT_FAMILY:
        raise InputError(
            f"{name} is of none of the types {', '.join(_BERT_FAMILY)}; choose another"
        )
    check_tokenizer(tokenizer, name)
    return model, tokenizer
