"""Where a model runs, and in what precision."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from casekin.core.errors import InputError, NoMemoryError
from casekin.core.settings import Device, Hardware

_ON_A_CPU, _MOST_AT_ONCE = 8, 256  # texts
# Twice what the activations of BERT-base take while it trains on 512 tokens, by their shapes.
_BYTES_A_TEXT = 600_000_000


def find_device(name: Device) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        return torch.device(next((kind for kind, there in present.items() if there), "cpu"))
    if not present.get(name, True):
        raise InputError(
            f"this torch ({torch.__version__}) sees no {name} device; use --device cpu"
        )
    return torch.device(name)


def batch_size(hardware: Hardware) -> int:
    """A CPU gains nothing from more than a few texts, and MPS shares the memory of all else."""
    if hardware.batch_size or find_device(hardware.device).type != "cuda":
        return hardware.batch_size or _ON_A_CPU
    return fitting_into(torch.cuda.mem_get_info()[0])


def fitting_into(free_bytes: int) -> int:
    """A power of two, so that a run which resumes mostly gets the same."""
    return min(1 << max(free_bytes // _BYTES_A_TEXT, 1).bit_length() - 1, _MOST_AT_ONCE)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where it is faster than float32: not emulated, nor on Intel's CPUs without AMX."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        cpu = torch.cpu.get_capabilities()
        amd = cpu.get("avx512_bf16") and cpu.get("cpu_name", "").startswith("AMD")
        fast = device.type == "cpu" and bool(amd or cpu.get("amx_bf16"))
    return torch.bfloat16 if fast else torch.float32


def mixed_precision(device: torch.device, wanted: bool = True) -> AbstractContextManager[object]:
    enabled = wanted and fast_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled)


@contextmanager
def memory_advice() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # Only CUDA has an error class for it.
        signs = ("out of memory", "can't allocate memory", "not enough memory")
        if isinstance(error, RuntimeError) and not any(sign in str(error) for sign in signs):
            raise
        raise NoMemoryError(
            "the model ran out of memory; lower --batch-size, or else --tokens or --layers, "
            "or use --device cpu"
        ) from error
