"""A vector for each word."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.runtime import Runtime, Tokens, probe_text

Vectors = NDArray[np.float32]

_EXAMPLE = "FacebookAI/roberta-base"


class WordVectors(NamedTuple):
    contextual: Vectors
    static: Vectors  # from the input embeddings: the same for a word wherever it stands


class PieceVectors(NamedTuple):
    offsets: NDArray[np.intp]
    pieces: Vectors
    markers: Vectors  # the start and end tokens


class Encoder:
    """Every vector that it returns has unit length."""

    def __init__(self, checkpoint: Checkpoint, *, layers: int | None = None, exact: bool = False) -> None:
        if checkpoint.config.get("is_encoder_decoder") and layers is None:
            raise SummLensError(f"The model {checkpoint.name} is no encoder. For example: --encoder {_EXAMPLE}")
        self._tokenizer = checkpoint.tokenizer(add_prefix_space=False)
        is_byte_level = type(self._tokenizer.pre_tokenizer).__name__ == "ByteLevel"
        self._space = " " if is_byte_level else ""  # such a vocabulary spells the space into the word
        marked = self._tokenizer.encode("a")
        own = [i for i, is_marker in enumerate(marked.special_tokens_mask) if not is_marker]
        self._opening, self._closing = marked.ids[: own[0]], marked.ids[own[-1] + 1 :]
        self._room = checkpoint.max_tokens - len(self._opening) - len(self._closing)
        self._pieces = lru_cache(200_000)(self._split)
        self.runtime = Runtime(
            checkpoint.name,
            lambda: _network(checkpoint, layers),
            lambda share: self._marked(self._split(probe_text(1))[: int(share * self._room)]),
            f"encoder-{checkpoint.fingerprint}-{'all' if layers is None else layers}",
            exact=exact,
        )

    def words(self, sentences: Sequence[Sequence[str]]) -> list[WordVectors]:
        """Each sentence is encoded alone, and a word is the mean of its pieces."""
        split = [[self._pieces(self._space + w if i else w) for i, w in enumerate(words)] for words in sentences]
        encoded = self._encode([list(chain.from_iterable(pieces)) for pieces in split])
        vectors = []
        for pieces, (contextual, static, _) in zip(split, encoded, strict=True):
            sizes = np.array(list(map(len, pieces)))
            vectors.append(WordVectors(unit(_sums(contextual, sizes)), unit(_sums(static, sizes))))
        return vectors

    def _split(self, word: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(word, add_special_tokens=False).ids
        return ids or self._split("?")  # tokenizers drop control characters, yet every word needs a vector

    def _marked(self, window: list[int]) -> Tokens:
        ids = [*self._opening, *window, *self._closing]
        return Tokens(ids, [0] * len(ids))

    def _encode(self, sequences: list[list[int]]) -> list[tuple[Vectors, Vectors, Vectors]]:
        """Contextual, static and marker rows for each sequence. One longer than the model's window takes several."""
        windows = [[ids[at : at + self._room] for at in range(0, len(ids), self._room)] for ids in sequences]
        outputs = iter(self.runtime(list(map(self._marked, chain.from_iterable(windows)))))
        first = len(self._opening)
        encoded = []
        for own in windows:
            parts = []
            for window, (hidden, static) in zip(own, outputs, strict=False):
                last = first + len(window)
                markers = np.concatenate([hidden[:first], hidden[last : last + len(self._closing)]])
                parts.append((hidden[first:last], static[first:last], markers))
            hidden, static, markers = map(np.concatenate, zip(*parts, strict=True))
            encoded.append((hidden, static, markers))
        return encoded


class PieceEncoder(Encoder):
    """Encodes whole texts too, as the bert-score package does."""

    def __init__(self, checkpoint: Checkpoint, layers: int) -> None:
        super().__init__(checkpoint, layers=layers, exact=True)
        self._lead = self._space if checkpoint.config.get("model_type") == "roberta" else ""
        # The package leaves only CLS and SEP out of its means. Any other marker, such as T5's end, counts as a piece.
        self._is_counted = ~np.isin([*self._opening, *self._closing], checkpoint.cls_and_sep())

    def pieces(self, texts: Sequence[str]) -> list[PieceVectors]:
        split = [self._tokenizer.encode(self._lead + text.strip(), add_special_tokens=False) for text in texts]
        vectors = []
        for text, pieces, (rows, _, markers) in zip(texts, split, self._encode([p.ids for p in split]), strict=True):
            indent = len(text) - len(text.lstrip())
            offsets = np.maximum(np.array(pieces.offsets) - len(self._lead), 0) + indent
            counted = markers[np.resize(self._is_counted, len(markers))]  # each window has its own
            offsets = np.concatenate([offsets, offsets[-1:].repeat(len(counted), axis=0)])
            vectors.append(PieceVectors(offsets, unit(np.concatenate([rows, counted])), unit(markers)))
        return vectors


def _network(checkpoint: Checkpoint, layers: int | None) -> Any:
    from summlens.pipeline.models.networks import EncoderNetwork

    return EncoderNetwork(checkpoint, layers)


def _sums(rows: Vectors, sizes: NDArray[np.intp]) -> Vectors:
    """Of each word's pieces. Most words have one, which `np.add.reduceat` is slow to find out."""
    firsts = sizes.cumsum() - sizes
    sums: Vectors = rows[firsts]
    for word in (sizes > 1).nonzero()[0].tolist():
        sums[word] = rows[firsts[word] : firsts[word] + sizes[word]].sum(axis=0)
    return sums


def unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[:, None], np.float32)
