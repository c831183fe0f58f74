"""Facets whose values live beside the shards, and change while a store is open."""

from collections.abc import Callable, Hashable, Mapping
from typing import Protocol

from summlens.pipeline.store.reader import StoreReader


class Beside(Protocol):
    name: str

    def version(self) -> Hashable:
        """Changes with the values, and is false while there are none. Every query asks, so it must be quick."""

    def values(self) -> Mapping[int, str]:
        """By a summary's fingerprint."""


BESIDE: list[Callable[[StoreReader], Beside]] = []
