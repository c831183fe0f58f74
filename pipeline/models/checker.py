"""Whether a passage entails a claim."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.runtime import Runtime, Tokens


class Judgement(NamedTuple):
    entailment: float  # log-odds
    contradiction: float  # its probability, given that the claim is not entailed
    offsets: NDArray[np.intp]  # of the claim's pieces
    piece_support: NDArray[np.float32]  # log-odds; all zero without an adapter


class CheckerNetwork(torch.nn.Module):
    """A sequence classifier, and a head that says for each piece whether it is supported."""

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None) -> None:
        super().__init__()
        self.model = checkpoint.model("AutoModelForSequenceClassification", attn_implementation="eager")
        self.piece_head = torch.nn.Linear(self.model.config.hidden_size, 1)
        for parameter in self.piece_head.parameters():
            torch.nn.init.zeros_(parameter)
        self._has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        if adapter:
            self._merge(load_file(adapter))

    def forward(self, ids: Tensor, mask: Tensor | None, types: Tensor) -> tuple[Tensor, Tensor]:
        segments = {"token_type_ids": types} if self._has_types else {}
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True, **segments)
        states = output.get("decoder_hidden_states") or output.hidden_states
        return output.logits, self.piece_head(states[-1])[..., 0]

    @torch.no_grad()
    def _merge(self, adapter: dict[str, Tensor]) -> None:
        """An adapter holds, by parameter, either a new value or the two factors of a low-rank change."""
        for name, parameter in self.named_parameters():
            if name in adapter:
                parameter.copy_(adapter[name])
            elif f"{name}.up" in adapter:
                parameter.addmm_(adapter[f"{name}.up"].float(), adapter[f"{name}.down"].float())


class Checker:
    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None, *, exact: bool = False) -> None:
        self.tokenizer = pair_tokenizer(checkpoint)
        self._entailed, self._contradicted = label_places(checkpoint)
        self.key = checkpoint.fingerprint + (
            f".{hashlib.sha256(adapter.read_bytes()).hexdigest()[:8]}" if adapter else ""
        )
        kept_as = f"checker-{self.key}-{checkpoint.config_fingerprint}"
        self.runtime = Runtime(lambda: CheckerNetwork(checkpoint, adapter), kept_as, exact=exact)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """Each pair is a passage and a claim."""
        encodings = [self.tokenizer.encode(passage, claim) for passage, claim in pairs]
        outputs = self.runtime([Tokens(encoding.ids, encoding.type_ids) for encoding in encodings])
        return [self._judge(encoding, *output) for encoding, output in zip(encodings, outputs, strict=True)]

    def _judge(self, encoding: Any, logits: NDArray[np.float32], pieces: NDArray[np.float32]) -> Judgement:
        rest = np.logaddexp.reduce(np.delete(logits, self._entailed)) if len(logits) > 1 else 0.0
        contradiction = 0.0 if self._contradicted is None else np.exp(logits[self._contradicted] - rest)
        in_claim = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
        offsets = np.array(encoding.offsets, np.intp)[in_claim]
        return Judgement(float(logits[self._entailed] - rest), float(contradiction), offsets, pieces[in_claim])


def pair_tokenizer(checkpoint: Checkpoint) -> Any:
    tokenizer = checkpoint.tokenizer()
    tokenizer.enable_truncation(checkpoint.max_tokens)  # callers keep pairs short; this guards against freak words
    return tokenizer


def label_places(checkpoint: Checkpoint) -> tuple[int, int | None]:
    """Where entailment and contradiction stand among a classifier's outputs."""
    config = checkpoint.config
    named = config.get("id2label") or {str(i): f"label_{i}" for i in range(config.get("num_labels", 2))}
    labels = [str(named[i]).lower() for i in sorted(named, key=int)]
    entailed = [i for i, label in enumerate(labels) if label.startswith(("entail", "support", "consistent"))]
    is_classifier = any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    if not is_classifier or not (entailed or labels in (["label_0"], ["label_0", "label_1"], ["0", "1"])):
        raise SummLensError(
            f"The model {checkpoint.name} is no checker: it must classify a pair of texts, with a label for "
            "entailment.\nFor example: --checker cross-encoder/nli-deberta-v3-base"
        )
    contradicted = next((i for i, label in enumerate(labels) if label.startswith("contradict")), None)
    return entailed[0] if entailed else len(labels) - 1, contradicted
