"""The training loop. A run that resumes from its checkpoint ends as an unbroken one would."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from casekin.core.errors import InputError, LibraryError
from casekin.core.records import Progress
from casekin.core.settings import FRESH_RATE, PRETRAINED_RATE, Hardware, Training
from casekin.neural.devices import memory_advice

CHECKPOINT_SECONDS = 120
_WARM_UP = 0.1
_HEAD_RATE = 30  # times the pretrained layers': a new head starts from nothing

Given = TypeVar("Given")
Examples = TypeVar("Examples")


def ahead(make: Callable[[Given], Examples], inputs: Iterable[Given]) -> Iterator[Examples]:
    """`map`, with the next result being made in a thread while one is used."""
    with ThreadPoolExecutor(1) as thread:
        pending = None
        for following in (thread.submit(make, given) for given in inputs):
            if pending:
                yield pending.result()
            pending = following
        if pending:
            yield pending.result()


def by_length(
    texts: Sequence[str],
    size: int,
    tokenise: Callable[[list[str]], Examples],
    read: Callable[[Examples], torch.Tensor],
) -> torch.Tensor:
    """A row for each text. Batches are of like length, and one is tokenised while one is read."""
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
    batches = ([texts[row] for row in order[at : at + size]] for at in range(0, len(order), size))
    with torch.no_grad(), memory_advice():
        return torch.cat([*map(read, ahead(tokenise, batches))])[np.argsort(order)]


@dataclass(frozen=True)
class Run:
    """One training. The checkpoint is named by a hash of the settings and the data."""

    training: Training
    hardware: Hardware
    checkpoint: Path
    progress: Progress

    def fit(
        self,
        model: torch.nn.Module,
        draw: Callable[[np.random.Generator], Examples],
        step: Callable[[Examples], float],
    ) -> list[float]:
        """Each step's loss. Embedding tables stay frozen: most of their rows see no example.

        `draw` chooses and tokenises a step's examples, in a thread, while the model is at the step
        before. `step` leaves their gradients on the model, and returns their mean loss.
        """
        for table in model.modules():
            if isinstance(table, torch.nn.Embedding):
                table.requires_grad_(False)
        trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        groups = [
            {"params": [p for name, p in trained.items() if name.startswith("head.") == is_head]}
            for is_head in (False, True)
        ]
        rates = self._rates(pretrained=bool(groups[0]["params"]))
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        losses = self._resume(trained, optimiser)
        steps, due = self.training.steps, time.monotonic() + CHECKPOINT_SECONDS
        model.train()

        def drawn(done: int) -> tuple[int, int, Examples]:
            random = np.random.default_rng([self.training.seed, done])
            return done, int(random.integers(2**62)), draw(random)

        for done, seed, examples in ahead(drawn, range(len(losses), steps)):
            ramp = min(
                (done + 1) / max(_WARM_UP * steps, 1), (steps - done) / (1 - _WARM_UP) / steps
            )
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(ramp, 1)
            torch.manual_seed(seed)
            with memory_advice():
                losses.append(step(examples))
                if not np.isfinite(losses[-1]):
                    raise InputError(f"training diverged at step {done + 1}; lower --learning-rate")
                torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
                optimiser.step()
                optimiser.zero_grad()
            if done + 1 == steps or time.monotonic() >= due:
                self._save(trained, optimiser, losses)
                due = time.monotonic() + CHECKPOINT_SECONDS
            self.progress(f"Training {self.training.MODEL}", done + 1, steps)
        model.eval()
        return losses

    def _rates(self, *, pretrained: bool) -> tuple[float, float]:
        """Of the pretrained layers, and of the `head`, which is all that is new."""
        rate = self.training.learning_rate or (PRETRAINED_RATE if pretrained else FRESH_RATE)
        return rate, rate * (_HEAD_RATE if pretrained else 1)

    def _save(
        self,
        trained: dict[str, torch.nn.Parameter],
        optimiser: torch.optim.Optimizer,
        losses: list[float],
    ) -> None:
        tensors = {name: parameter.detach() for name, parameter in trained.items()}
        if len(losses) < self.training.steps:  # a finished run needs no optimiser state
            for name, parameter in trained.items():
                tensors |= {f"{name}/{k}": v for k, v in optimiser.state.get(parameter, {}).items()}
        draft = self.checkpoint.with_suffix(".draft")
        try:
            draft.parent.mkdir(exist_ok=True)
            save_file(tensors, draft, {"losses": json.dumps(losses)})
            draft.replace(self.checkpoint)
        except (OSError, SafetensorError) as error:
            raise LibraryError(
                f"{self.checkpoint} cannot be written ({error}); check disk space and access"
            ) from error

    def _resume(
        self, trained: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer
    ) -> list[float]:
        if not self.checkpoint.exists():
            return []
        try:
            with safe_open(self.checkpoint, "pt") as saved:
                for key in saved.keys():  # noqa: SIM118
                    name, _, moment = key.partition("/")
                    parameter, value = trained[name], saved.get_tensor(key)
                    if moment:
                        optimiser.state[parameter][moment] = value.to(parameter.device, copy=True)
                    else:
                        parameter.data.copy_(value)
                losses: list[float] = json.loads(saved.metadata()["losses"])
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise LibraryError(
                f"{self.checkpoint} is damaged; delete it to start afresh"
            ) from error
        self.progress(f"Resuming after step {len(losses):,}", 0, None)
        return losses
