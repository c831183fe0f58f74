"""Runs a network on token sequences: ONNX Runtime on a CPU, torch on a GPU."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from summlens.pipeline.files import cache_folder, writing_cache
from summlens.pipeline.models import gpu
from summlens.pipeline.models.batching import Batcher

Outputs = list[NDArray[np.float32]]
Build = Callable[[], torch.nn.Module]

_CONVERSION_VERSION = 2
_CPU_BATCH_TOKENS = 512  # a CPU gains nothing from more


class Tokens(NamedTuple):
    ids: Sequence[int]
    type_ids: Sequence[int]


class Runtime:
    """`build` makes a module from ids, mask and types to two outputs, each with a row for every sequence.

    `exact` keeps fp32. Otherwise a CPU runs int8, and a GPU half precision. Safe to call from several threads.
    """

    def __init__(self, build: Build, key: str, *, exact: bool = False) -> None:
        found = gpu.find_gpu()
        self.on_gpu = found is not None
        self.precision = "fp32" if exact else "fp16" if found else "int8"
        self._run = _on_gpu(build, found, exact) if found else _on_cpu(build, f"{key}-{self.precision}", exact)

    def __call__(self, sequences: list[Tokens]) -> list[Outputs]:
        """Outputs for each sequence, in order. Those with a row for each token may end in padding."""
        return self._run(sequences)


def padded(sequences: Sequence[Tokens]) -> NDArray[np.int64]:
    """Ids, mask and types."""
    batch = np.zeros((3, len(sequences), max(len(sequence.ids) for sequence in sequences)), np.int64)
    ids, mask, types = batch
    for row, sequence in enumerate(sequences):
        length = len(sequence.ids)
        ids[row, :length], mask[row, :length], types[row, :length] = sequence.ids, 1, sequence.type_ids
    return batch


def _on_gpu(build: Build, found: gpu.Gpu, exact: bool) -> Callable[[list[Tokens]], list[Outputs]]:
    network = found.take(build(), torch.float32 if exact else torch.float16)
    batcher = Batcher(found.batch_tokens, gpu.TURN)

    @torch.inference_mode()
    def run_batch(batch: list[Tokens]) -> list[Outputs]:
        outputs = network(*torch.from_numpy(padded(batch)).to(found.device))
        return list(map(list, zip(*(output.float().cpu().numpy() for output in outputs), strict=True)))

    def run(sequences: list[Tokens]) -> list[Outputs]:
        batches = batcher.run(run_batch, sequences, [len(sequence.ids) for sequence in sequences])
        results = {i: outputs for batch in batches for i, outputs in batch.items()}
        return [results[i] for i in range(len(sequences))]

    return run


def _on_cpu(build: Build, key: str, exact: bool) -> Callable[[list[Tokens]], list[Outputs]]:
    """Only sequences of one length share a batch: without padding, no result depends on its neighbours."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring a worker for each core, which scales better than splitting a call
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(_converted(build, key, exact), options, providers=["CPUExecutionProvider"])
    names = [entry.name for entry in session.get_inputs()]  # the export drops an input that the model ignores

    def run(sequences: list[Tokens]) -> list[Outputs]:
        by_length: dict[int, list[int]] = {}
        for i, sequence in enumerate(sequences):
            by_length.setdefault(len(sequence.ids), []).append(i)
        results: list[Outputs] = [[] for _ in sequences]
        for length, members in by_length.items():
            size = max(1, _CPU_BATCH_TOKENS // length)
            for batch in (members[first : first + size] for first in range(0, len(members), size)):
                inputs = {name: np.array([getattr(sequences[i], name) for i in batch], np.int64) for name in names}
                for i, *outputs in zip(batch, *session.run(None, inputs), strict=True):
                    results[i] = outputs
        return results

    return run


def _converted(build: Build, key: str, exact: bool) -> Path:
    path = cache_folder() / f"{key}-v{_CONVERSION_VERSION}" / "model.onnx"
    if not path.exists():
        from summlens.pipeline.models.convert import convert

        example = {name: torch.full((2, 9), value) for name, value in zip(Tokens._fields, (5, 0), strict=True)}
        with writing_cache(), TemporaryDirectory(dir=cache_folder(), prefix=".") as scratch:
            (draft := Path(scratch) / "draft").mkdir()
            convert(build(), example, draft / path.name, exact=exact)
            with suppress(OSError):  # another process was quicker
                draft.rename(path.parent)
    return path
