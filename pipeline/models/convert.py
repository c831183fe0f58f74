"""From a torch module to an ONNX model for the CPU."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from summlens.pipeline.models.quantise import quantise

_MAX_BYTES = 2**31 - 2**24  # a protobuf message ends at 2 GiB


def convert(network: torch.nn.Module, example: Sequence[NDArray[np.int64]], path: Path, *, exact: bool) -> None:
    """The inputs are named by their places. A trace keeps only the branches that `example` takes, so check it."""
    if sum(tensor.nbytes for tensor in network.state_dict().values()) > _MAX_BYTES:
        raise ValueError("the model is too large for ONNX")
    axes = {f"input{i}": {axis: f"size{i}_{axis}" for axis in range(own.ndim)} for i, own in enumerate(example)}
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, example)),
            exported,  # type: ignore[arg-type]
            input_names=list(axes),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    if not exact:
        quantise(model)
    # Weights in a file of their own are mapped, not read: loading is quick, and unused words take no memory.
    onnx.save_model(model, path, save_as_external_data=True, location="weights")
