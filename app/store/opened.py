"""What every part of `Store` builds on."""

from functools import cached_property
from typing import TYPE_CHECKING

from summlens.api import Names, several
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.store.reader import StoreReader

if TYPE_CHECKING:
    pass


class Opened(StoreReader):
    @cached_property
    def queries(self) -> Queries:
        return Queries(Index(self))

    def _systems(self, given: Names) -> tuple[str, ...]:
        for system in several(given):
            self.manifest.place_of(system)
        return several(given) or tuple(self.manifest.systems)
