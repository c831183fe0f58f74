"""CUDA or Apple's MPS, where there is one."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import torch

from summlens.pipeline.basics.errors import SummLensError

_BYTES_A_TOKEN = 256 << 10  # more than a large model's attention holds at 512 tokens, in fp32
_MAX_BATCH_TOKENS = 32_768

TURN = threading.Lock()  # a batch is sized for all the memory, and MPS takes only one caller

Network = TypeVar("Network", bound=torch.nn.Module)


class Gpu(NamedTuple):
    device: str
    free_bytes: int

    @property
    def batch_tokens(self) -> int:
        return min(self.free_bytes // _BYTES_A_TOKEN, _MAX_BATCH_TOKENS)

    def take(self, network: Network, dtype: torch.dtype | None = None) -> Network:
        with TURN, _fitting():
            return network.to(self.device, dtype).eval()


def find_gpu() -> Gpu | None:
    if os.environ.get("SUMMLENS_DEVICE") == "cpu":
        return None
    if torch.cuda.is_available():
        with _fitting():
            return Gpu("cuda", torch.cuda.mem_get_info()[0])
    if torch.backends.mps.is_available():
        return Gpu("mps", torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory())
    return None


def is_out_of_memory(error: RuntimeError) -> bool:
    return "out of memory" in str(error)  # MPS has no error type of its own for it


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
