"""CUDA or Apple's MPS, where there is one."""

import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import torch

from summlens.pipeline.errors import SummLensError

_BYTES_A_TOKEN = 256 << 10  # more than a large model's attention holds at 512 tokens, in fp32
_MAX_BATCH_TOKENS = 32_768
_ONE_AT_A_TIME = threading.Lock()  # so that every batch has all the memory that it was sized for

T = TypeVar("T")
R = TypeVar("R")


class Gpu(NamedTuple):
    device: str
    free_bytes: int


def find_gpu() -> Gpu | None:
    if torch.cuda.is_available():
        return Gpu("cuda", torch.cuda.mem_get_info()[0])
    if torch.backends.mps.is_available():
        return Gpu("mps", torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory())
    return None


class Batcher:
    """Sizes batches to the free memory, and halves them for good each time that it runs out."""

    def __init__(self, gpu: Gpu) -> None:
        self._tokens = min(gpu.free_bytes // _BYTES_A_TOKEN, _MAX_BATCH_TOKENS)

    def map(self, run: Callable[[list[T]], list[R]], items: list[T], lengths: list[int]) -> list[R]:
        """`run` gets items of about one length. The results are in the order of `items`."""
        waiting = sorted(range(len(items)), key=lengths.__getitem__, reverse=True)
        results: dict[int, R] = {}
        while waiting:
            width = max(1, lengths[waiting[0]])
            batch = [i for i in waiting[: max(1, self._tokens // width)] if 2 * lengths[i] + 16 >= width]
            try:
                with _ONE_AT_A_TIME:
                    results.update(zip(batch, run([items[i] for i in batch]), strict=True))
                del waiting[: len(batch)]
            except RuntimeError as error:
                if "out of memory" not in str(error):  # MPS has no error type of its own for it
                    raise
                if len(batch) == 1:
                    raise too_small() from None
                self._tokens = len(batch) * width // 2
        return [results[i] for i in range(len(items))]


def moved(network: torch.nn.Module, gpu: Gpu, dtype: torch.dtype) -> torch.nn.Module:
    try:
        return network.to(gpu.device, dtype).eval()
    except torch.OutOfMemoryError:
        raise too_small() from None


def too_small() -> SummLensError:
    return SummLensError(
        "The GPU has too little free memory for this model. Free some, or use the CPU: set CUDA_VISIBLE_DEVICES=-1"
    )
