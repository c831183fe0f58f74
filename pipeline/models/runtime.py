"""Runs a network: in ONNX Runtime on a CPU, and in torch on a GPU or where it does not convert.

A converted model needs no torch, which is slow to import.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from summlens.pipeline.basics.cache import kept, once
from summlens.pipeline.basics.errors import first_line
from summlens.pipeline.models import gpu
from summlens.pipeline.models.batching import Batcher
from summlens.pipeline.models.gpu import Outputs

Inputs = Sequence[NDArray[np.int64]]
Run = Callable[[Inputs], Outputs]
Build = Callable[[], Any]
Probe = Callable[[float], "Tokens"]

_CONVERSION_VERSION = 4
_CPU_BATCH_TOKENS = 512  # a CPU gains nothing from more
_TOLERANCE = {"fp32": 1e-3, "int8": 0.35}  # of an output's norm


class Tokens(NamedTuple):
    ids: Sequence[int]
    type_ids: Sequence[int]


class Runtime:
    """`build` makes a torch module from ids, types and perhaps a mask to outputs that have a row for each sequence.
    `probe` makes a sequence with a share of the greatest length.

    `exact` keeps fp32. Otherwise a CPU runs int8, and a GPU half precision. Safe to call from several threads.
    """

    def __init__(self, name: str, build: Build, probe: Probe, key: str, *, exact: bool) -> None:
        self._name, gpus = name, gpu.find_gpus()
        copies = gpus and gpu.trusted_copies(name, gpus, build, partial(_padded_probes, probe), half=not exact)
        self.on_gpu = bool(copies)
        self.precision = "fp32" if exact else "fp16" if copies else "int8"
        if copies:
            self._gpus = cycle(
                [
                    (Batcher(own.batch_tokens, own.turn), _in_torch(copy, own.device))
                    for own, copy in zip(gpus, copies, strict=True)
                ]
            )
            return
        folder = kept(f"{key}-{self.precision}-v{_CONVERSION_VERSION}", lambda to: self._convert(build(), probe, to))
        if (folder / "model.onnx").exists():
            self._on_cpu = once(lambda: _in_onnx(folder / "model.onnx"))
        else:
            self._on_cpu, self.precision = once(lambda: _in_torch(build(), "cpu")), "fp32"

    def load(self) -> None:
        """On a CPU, the network otherwise waits for its first sequence."""
        if not self.on_gpu:
            self._on_cpu()

    def __call__(self, sequences: list[Tokens]) -> list[Outputs]:
        """Outputs for each sequence, in order. Those with a row for each token may end in padding."""
        sizes, results = [len(sequence.ids) for sequence in sequences], dict[int, Outputs]()
        if self.on_gpu:
            batcher, run = next(self._gpus)
            for done in batcher.run(partial(self._run_batch, run), sequences, sizes):
                results |= done
        else:
            for batch in _of_one_length(sizes):
                results.update(zip(batch, self._run_batch(self._on_cpu(), [sequences[i] for i in batch]), strict=True))
        return [results[i] for i in range(len(sequences))]

    def _run_batch(self, run: Run, batch: list[Tokens]) -> list[Outputs]:
        outputs = run(_padded(batch) if self.on_gpu else _padded(batch)[:2])
        if not all(np.isfinite(output).all() for output in outputs):
            raise FloatingPointError(f"the model {self._name} gave a value that is not finite, in {self.precision}")
        return list(map(list, zip(*outputs, strict=True)))

    def _convert(self, network: Any, probe: Probe, folder: Path) -> None:
        """Leaves a model that agrees with torch on the longest and on a short input, or else a note on why not."""
        from summlens.pipeline.models.convert import convert

        example, *probes = (_padded([probe(share)] * rows)[:2] for share, rows in ((0.4, 2), (1, 1), (0.03, 3)))
        expected = list(map(_in_torch(network.eval(), "cpu"), probes))
        try:
            convert(network, example, folder / "model.onnx", exact=self.precision == "fp32")
            for found, right in zip(map(_in_onnx(folder / "model.onnx"), probes), expected, strict=True):
                gpu.require_close(found, right, _TOLERANCE[self.precision])
        except OSError, MemoryError:  # not the model's fault
            raise
        except Exception as error:  # the exporter and ONNX Runtime have no common error type
            for path in list(folder.iterdir()):
                path.unlink()
            (folder / "runs-in-torch.txt").write_text(first_line(error), encoding="utf-8")


def probe_text(share: float) -> str:
    """At a share of 1, it fills any model's window."""
    words = " ".join(
        f"In {1900 + 7 * i}, the council sold {i + 2} boats, which nobody had expected." for i in range(50)
    )
    return words[: int(share * len(words))]


def _padded_probes(probe: Probe, network: Any, device: str) -> Outputs:
    """A long, a middling and a short input in one batch. What a network gives for padding means nothing."""
    sequences = [probe(share) for share in (0.6, 0.2, 0.03)]
    outputs = _in_torch(network, device)(_padded(sequences))
    return [output[row, : len(own.ids)] for output in outputs for row, own in enumerate(sequences)]


def _of_one_length(sizes: list[int]) -> list[list[int]]:
    """Batches without padding, in which no result depends on its neighbours."""
    by_length: dict[int, list[int]] = {}
    for i, size in enumerate(sizes):
        by_length.setdefault(size, []).append(i)
    steps = {length: max(1, _CPU_BATCH_TOKENS // length) for length in by_length}
    return [
        own[at : at + steps[length]] for length, own in by_length.items() for at in range(0, len(own), steps[length])
    ]


def _padded(sequences: Sequence[Tokens]) -> list[NDArray[np.int64]]:
    """Ids, types and mask."""
    ids, types, mask = np.zeros((3, len(sequences), max(len(sequence.ids) for sequence in sequences)), np.int64)
    for row, sequence in enumerate(sequences):
        length = len(sequence.ids)
        ids[row, :length], types[row, :length], mask[row, :length] = sequence.ids, sequence.type_ids, 1
    return [ids, types, mask]


def _in_torch(network: Any, device: str) -> Run:
    import torch

    @torch.inference_mode()
    def run(inputs: Inputs) -> Outputs:
        return [output.float().cpu().numpy() for output in network(*(torch.from_numpy(a).to(device) for a in inputs))]

    return run


def _in_onnx(path: Path) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring a worker for each core, which scales better than splitting a call
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    # The export drops an input that the model ignores.
    places = {entry.name: int(entry.name.removeprefix("input")) for entry in session.get_inputs()}
    return lambda inputs: list(session.run(None, {name: inputs[place] for name, place in places.items()}))
