"""Runs a network on token sequences: ONNX Runtime on a CPU, torch on CUDA."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from summlens.pipeline.files import cache_folder, written_whole

Batch = dict[str, NDArray[np.int64]]
Outputs = list[NDArray[np.float32]]

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_CONVERSION_VERSION = 1


class Tokens(NamedTuple):
    ids: Sequence[int]
    type_ids: Sequence[int]


class Runtime:
    """`build` makes a module from the three inputs to two outputs, each with a row for every sequence.

    `exact` keeps fp32. Otherwise a CPU runs int8, and CUDA half precision. Safe to call from several threads.
    """

    def __init__(self, build: Callable[[], torch.nn.Module], key: str, *, exact: bool = False) -> None:
        on_cuda = torch.cuda.is_available()
        self.precision = "fp32" if exact else "fp16" if on_cuda else "int8"
        # A CPU gains nothing from large batches, and without padding no result depends on its neighbours.
        self._batch_tokens, self._pad_to = (16_384, 16) if on_cuda else (512, 1)
        if on_cuda:
            self._run = torch_runner(build(), "cuda", torch.float32 if exact else torch.float16)
        else:
            self._run = _onnx_runner(build, f"{key}-{self.precision}", exact)

    def __call__(self, sequences: Sequence[Tokens]) -> list[Outputs]:
        """Outputs for each sequence, in order. Those with a row for each token may end in padding."""
        results: list[Outputs] = [[] for _ in sequences]
        for width, members in self._batches([len(sequence.ids) for sequence in sequences]):
            outputs = self._run(padded([sequences[i] for i in members], width))
            for row, i in enumerate(members):
                results[i] = [output[row] for output in outputs]
        return results

    def _batches(self, lengths: list[int]) -> Iterator[tuple[int, list[int]]]:
        by_width: dict[int, list[int]] = {}
        for i, length in enumerate(lengths):
            by_width.setdefault(-(-length // self._pad_to) * self._pad_to, []).append(i)
        for width, members in by_width.items():
            size = max(1, self._batch_tokens // width)
            for first in range(0, len(members), size):
                yield width, members[first : first + size]


def padded(sequences: Sequence[Tokens], width: int) -> Batch:
    ids, mask, types = np.zeros((3, len(sequences), width), np.int64)
    for row, sequence in enumerate(sequences):
        length = len(sequence.ids)
        ids[row, :length], mask[row, :length], types[row, :length] = sequence.ids, 1, sequence.type_ids
    return dict(zip(_INPUTS, (ids, mask, types), strict=True))


def torch_runner(network: torch.nn.Module, device: str, dtype: torch.dtype) -> Callable[[Batch], Outputs]:
    network = network.to(device, dtype).eval()

    def run(batch: Batch) -> Outputs:
        with torch.inference_mode():
            outputs = network(*(torch.from_numpy(batch[name]).to(device) for name in _INPUTS))
            return [output.float().cpu().numpy() for output in outputs]

    return run


def _onnx_runner(build: Callable[[], torch.nn.Module], key: str, exact: bool) -> Callable[[Batch], Outputs]:
    path = cache_folder() / f"{key}-v{_CONVERSION_VERSION}.onnx"
    if not path.exists():
        with written_whole(path) as draft:
            draft.write_bytes(_convert(build(), exact))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring a thread for each core, which scales better than splitting a call
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [entry.name for entry in session.get_inputs()]  # the export drops inputs that the model ignores
    return lambda batch: session.run(None, {name: batch[name] for name in names})


def _convert(network: torch.nn.Module, exact: bool) -> bytes:
    import onnx

    from summlens.pipeline.models.quantise import quantise

    example = padded([Tokens([5] * 9, [0] * 9), Tokens([5] * 6, [0] * 6)], 9)  # padded, so that masking is traced
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(),
            tuple(torch.from_numpy(example[name]) for name in _INPUTS),
            exported,  # type: ignore[arg-type]
            input_names=list(_INPUTS),
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in _INPUTS},
            opset_version=17,
            dynamo=False,
        )
    if exact:
        return exported.getvalue()
    model = onnx.load_from_string(exported.getvalue())
    quantise(model)
    return bytes(model.SerializeToString())
