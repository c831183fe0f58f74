"""Adding to a store: systems, examples and metrics."""

from collections.abc import Callable, Iterable
from typing import Any, Self, Unpack

from summlens import api
from summlens.pipeline.metrics.catalogue import Direction
from summlens.pipeline.store.described import ADDED_GROUP, MetricInfo
from summlens.store.opened import Opened


class Growing(Opened):
    def add(self, input: Any = None, *, scheduler: str | None = None, **reading: Unpack[api.InputOptions]) -> Self:
        """Add another system's outputs, more examples or another dataset, and score only what is new.

        The options are those of `summlens add`. The store keeps its settings.
        """
        from summlens import runs

        runs.add(self.folder, input, api.instructions(reading), scheduler)
        return self._reopened()

    def add_metric(
        self,
        name: str,
        function: Callable[[list[str], list[str]], Iterable[Any]],
        better: Direction = "higher",
        *,
        meaning: str = "",
        range: tuple[float | None, float | None] = (None, None),
    ) -> Self:
        """Add a column from `function(sources, summaries)`, which gives a number or None for each pair.

        It is called on one batch after another. The same name again replaces the column.
        """
        from summlens import runs
        from summlens.pipeline.running.own_metric import add_metric

        low, high = (None if end is None else float(end) for end in range)
        metric = MetricInfo(name, meaning or "A metric of your own.", ADDED_GROUP, "added", (low, high), better)
        add_metric(self._reopened(), metric, function)
        runs.keep_index(self.folder)
        return self._reopened()
