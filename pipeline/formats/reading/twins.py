"""Finds sources that are nearly the same, by MinHash over their runs of letters and digits."""

import unicodedata
from array import array
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

NO_TWIN = -1

_SLOTS = 128  # of 16 bits each, so that four of them make one 64-bit band
_SHINGLE = 24  # letters and digits: about five words of English
_MIN_JACCARD = 0.5
_MIN_CONTAINED = 0.8  # the share of the shorter source that the longer has too, so that a long footer hides no copy
_PAIRS_AT_ONCE = 50_000
_STATE = ("sketch_slots", "sketch_rows", "sketch_sizes")
_SPREAD = np.uint64(0x9E3779B97F4A7C15)

Rows = NDArray[np.int64]


class Sketches:
    """Takes a source for each row, in order, and keeps 256 bytes of it."""

    def __init__(self, state: Mapping[str, NDArray[Any]] | None = None) -> None:
        slots, rows, sizes = (state[name].tobytes() if state else b"" for name in _STATE)
        self._slots, self._rows, self._sizes = array("H", slots), array("q", rows), array("q", sizes)

    def state(self) -> dict[str, NDArray[Any]]:
        return dict(zip(_STATE, map(np.array, (self._slots, self._rows, self._sizes)), strict=True))

    def add(self, row: int, source: str) -> None:
        if len(shingles := _shingles(source)):
            [digest] = RMinHash.digest_matrix_from_flat_token_hashes(shingles, [0, len(shingles)], _SLOTS, 0).to_rows()
            self._slots.frombytes(np.array(digest, np.uint32).astype(np.uint16).tobytes())
            self._rows.append(row)
            self._sizes.append(len(shingles))

    def twins(self, examples: int) -> Rows:
        """For each row, the earliest row found with nearly its source. Later rows never change the answer."""
        slots = np.frombuffer(self._slots, np.uint16).reshape(-1, _SLOTS)
        rows, sizes = np.array(self._rows, np.int64), np.array(self._sizes, np.int64)
        earliest = np.arange(len(rows))
        for band in slots.view(np.uint64).T:
            for later, earlier in _candidates(band):
                is_news = earlier < earliest[later]
                later, earlier = later[is_news], earlier[is_news]
                for first in range(0, len(later), _PAIRS_AT_ONCE):
                    a, b = later[first : first + _PAIRS_AT_ONCE], earlier[first : first + _PAIRS_AT_ONCE]
                    alike = _are_alike((slots[a] == slots[b]).mean(axis=1), sizes[a], sizes[b])
                    earliest[a[alike]] = b[alike]
        twins = np.full(examples, NO_TWIN, np.int64)
        twins[rows] = np.where(rows[earliest] < rows, rows[earliest], NO_TWIN)
        return twins


def _candidates(band: NDArray[np.uint64]) -> list[tuple[Rows, Rows]]:
    """Each member of a bucket with its first, and with the one before it: a template that all share stays linear."""
    order = np.argsort(band, kind="stable")
    keys = band[order]
    places = np.flatnonzero(keys[1:] == keys[:-1]) + 1
    return [(order[places], order[keys.searchsorted(keys[places])]), (order[places], order[places - 1])]


def _are_alike(jaccard: NDArray[np.float64], sizes: Rows, other_sizes: Rows) -> NDArray[np.bool_]:
    shared = jaccard * (sizes + other_sizes) / (1 + jaccard)
    return (jaccard >= _MIN_JACCARD) & (shared >= _MIN_CONTAINED * np.minimum(sizes, other_sizes))


@cache
def _letter_codes(bits: int) -> NDArray[np.uint8]:
    """For codes of so many bits: a byte for a letter or digit, the same for both cases, and 0 for anything else."""
    characters = map(chr, range(1 << bits))
    is_kept = (c.isalnum() and unicodedata.category(c) != "Lm" for c in characters)  # one apostrophe is a "letter"
    return np.array([ord(chr(i).casefold()[0]) % 255 + 1 if kept else 0 for i, kept in enumerate(is_kept)], np.uint8)


def _shingles(source: str) -> NDArray[np.uint64]:
    """Case, accents, spacing and punctuation are left out, so no language needs a tokenizer."""
    points = np.frombuffer(unicodedata.normalize("NFKD", source).encode("utf-16-le", "replace"), np.uint16)
    letters = _letter_codes(int(points.max(initial=0)).bit_length()).take(points).tobytes().translate(None, b"\0")
    if not letters:
        return np.empty(0, np.uint64)
    letters = letters.ljust(_SHINGLE, b"\0")
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=1) * _SPREAD  # the eight letters from each place on
    eights ^= eights >> np.uint64(32)
    return np.asarray((eights[:-16] * _SPREAD + eights[8:-8]) * _SPREAD + eights[16:])
