"""Whether a passage entails a claim."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.cache import once
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models.checkpoint import Checkpoint, read_tokenizer
from summlens.pipeline.models.runtime import Runtime, Tokens, probe_text

Pair = tuple[str, str]  # a passage and a claim

_TOKENIZERS: dict[tuple[bytes, int], Any] = {}


class Judgement(NamedTuple):
    entailment: float  # log-odds
    contradiction: float  # its probability, given that the claim is not entailed
    piece_ends: NDArray[np.intp] = np.empty(0, np.intp)  # in the claim; a checker without an adapter judges no piece
    piece_support: NDArray[np.float32] = np.empty(0, np.float32)  # log-odds


class Checker:
    """Any classifier of text pairs. With one of the project's adapters, it judges each piece of a claim too."""

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None, *, exact: bool = False) -> None:
        self._labels = label_places(checkpoint)
        # Callers keep pairs short; the limit is for freak words.
        self._tokenizer = once(partial(_tokenizer, checkpoint.tokenizer_file(), checkpoint.max_tokens))
        self.has_adapter = adapter is not None
        self.key = checkpoint.fingerprint + (
            f".{hashlib.sha256(adapter.read_bytes()).hexdigest()[:8]}" if adapter else ""
        )
        self.runtime = Runtime(
            checkpoint.name,
            lambda: _network(checkpoint, adapter),
            lambda share: _tokens(self._tokenizer().encode(probe_text(share), probe_text(0.02))),
            f"checker-{self.key}",
            exact=exact,
        )
        self.load = once(self._load)  # the first pair calls it, and a small run may have none for its second checker

    def _load(self) -> None:
        with ThreadPoolExecutor(1) as beside:  # ONNX Runtime releases the interpreter as it loads
            network = beside.submit(self.runtime.load)
            self._tokenizer()
            network.result()

    def __call__(self, pairs: Sequence[Pair]) -> list[Judgement]:
        if not pairs:
            return []
        self.load()
        encodings = [self._tokenizer().encode(*pair) for pair in pairs]
        outputs = self.runtime(list(map(_tokens, encodings)))
        return [self._judge(encoding, *own) for encoding, own in zip(encodings, outputs, strict=True)]

    def _judge(self, encoding: Any, logits: NDArray[np.float32], pieces: NDArray[np.float32]) -> Judgement:
        if not self.has_adapter:
            return Judgement(*_odds(logits, *self._labels))
        in_claim = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
        ends = np.array(encoding.offsets, np.intp)[in_claim, 1]
        return Judgement(*_odds(logits, *self._labels), ends, pieces[in_claim])


def _tokenizer(path: Path, max_tokens: int) -> Any:
    """Checkers of one family share theirs, which takes as long to load as a network."""
    key = hashlib.sha256(path.read_bytes()).digest(), max_tokens
    if key not in _TOKENIZERS:
        tokenizer = read_tokenizer(path)
        tokenizer.enable_truncation(max_tokens)
        _TOKENIZERS[key] = tokenizer
    return _TOKENIZERS[key]


def _network(checkpoint: Checkpoint, adapter: Path | None) -> Any:
    from summlens.pipeline.models.deberta import ClaimNetwork
    from summlens.pipeline.models.networks import PairClassifier

    return ClaimNetwork(checkpoint, adapter) if adapter else PairClassifier(checkpoint)


def _tokens(encoding: Any) -> Tokens:
    return Tokens(encoding.ids, encoding.type_ids)


def _odds(logits: NDArray[np.float32], entailed: int, contradicted: int | None) -> tuple[float, float]:
    rest = np.logaddexp.reduce(np.delete(logits, entailed)) if len(logits) > 1 else 0.0
    return float(logits[entailed] - rest), 0.0 if contradicted is None else float(np.exp(logits[contradicted] - rest))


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
