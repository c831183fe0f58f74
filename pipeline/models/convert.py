"""From a torch module to an ONNX model for the CPU. It is done once, and kept."""

import io
import warnings
from pathlib import Path

import onnx
import torch

from summlens.pipeline.models.deberta import streamline
from summlens.pipeline.models.quantise import quantise


class _Unpadded(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> object:
        return self.network(ids, None, types)


def convert(network: torch.nn.Module, example: dict[str, torch.Tensor], path: Path, *, exact: bool) -> None:
    """The model takes only sequences of one length."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        streamline(network)
        torch.onnx.export(
            _Unpadded(network).eval(),
            tuple(example.values()),
            exported,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in example},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    if not exact:
        quantise(model)
    # Weights in a file of their own are mapped, not read: loading is quick, and unused words take no memory.
    onnx.save_model(model, path, save_as_external_data=True, location="weights")
