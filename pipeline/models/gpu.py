"""CUDA or Apple's MPS, where there is one that gives the CPU's answers."""

import ctypes
import logging
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError, first_line

_BYTES_A_TOKEN = 256 << 10  # more than a large model's attention holds at 512 tokens, in fp32
_MAX_BATCH_TOKENS = 32_768
_TOLERANCE = 0.05
_TURNS: dict[str, threading.Lock] = defaultdict(threading.Lock)

Outputs = list[NDArray[np.float32]]


class Gpu(NamedTuple):
    device: str
    free_bytes: int

    @property
    def batch_tokens(self) -> int:
        return min(self.free_bytes // _BYTES_A_TOKEN, _MAX_BATCH_TOKENS)

    @property
    def turn(self) -> threading.Lock:
        """A batch is sized for all the memory, and MPS takes only one caller."""
        return _TURNS[self.device]


def find_gpus() -> list[Gpu]:
    if os.environ.get("SUMMLENS_DEVICE") == "cpu" or not _has_driver():
        return []
    import torch

    if torch.cuda.is_available():
        with _fitting():
            return [Gpu(f"cuda:{i}", torch.cuda.mem_get_info(i)[0]) for i in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        return [Gpu("mps", torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory())]
    return []


def _has_driver() -> bool:
    """Asking torch would cost a second, which is most of a small run."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return sys.platform == "darwin" or Path("/dev/kfd").exists() or Path("/dev/dxg").exists()  # AMD's, and WSL's
    return True


def trusted_copies(
    name: str, gpus: Sequence[Gpu], build: Callable[[], Any], probe: Callable[[Any, str], Outputs], *, half: bool
) -> list[Any]:
    """The network on each GPU, or none if one of them fails `probe`, which runs a network on a device."""
    import torch

    copies, expected = list[Any](), None
    for gpu in gpus:
        network = build().eval()
        expected = expected or probe(network, "cpu")
        try:
            with gpu.turn, _fitting():
                copies.append(network.to(gpu.device, torch.float16 if half else None))
                require_close(probe(copies[-1], gpu.device), expected, _TOLERANCE)
        except (RuntimeError, TypeError, ValueError) as error:  # MPS refuses some types with a TypeError
            message = "%s runs on the CPU, since it fails on the GPU %s: %s"
            logging.getLogger("summlens").warning(message, name, gpu.device, first_line(error))
            return []
    return copies


def require_close(found: Outputs, right: Outputs, tolerance: float) -> None:
    """The tolerance is a share of each output's norm."""
    errors = [np.linalg.norm(a - b) / (np.linalg.norm(b) + 1e-6) for a, b in zip(found, right, strict=True)]
    if not np.max(errors) <= tolerance:
        raise ValueError(f"its answers are off by {np.max(errors):.1%}")


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS, cuBLAS and cuDNN have no error type of their own for it."""
    return any(words in str(error) for words in ("out of memory", "_ALLOC_FAILED"))


@contextmanager
def _fitting() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise too_small() from None
        raise


def too_small() -> SummLensError:
    return SummLensError("The GPU has too little free memory for this model. Free some, or set SUMMLENS_DEVICE=cpu")
