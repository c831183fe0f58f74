"""What every part of `Store` builds on."""

from functools import cached_property
from typing import Self

from summlens.api import Names, several
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.store.reader import StoreReader


class Opened(StoreReader):
    @cached_property
    def queries(self) -> Queries:
        """On a reader of its own, so that a page which holds them notices when this object changes the store."""
        self.require_unchanged()
        return Queries(Index(StoreReader(self.folder)))

    def _reopened(self) -> Self:
        self._open()
        vars(self).pop("queries", None)
        return self

    def _systems(self, given: Names) -> tuple[str, ...]:
        for system in several(given):
            self.manifest.place_of(system)
        return several(given) or tuple(self.manifest.systems)
