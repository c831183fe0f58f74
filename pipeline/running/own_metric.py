"""A metric of the user's own, computed from a store's texts and written into its scores."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError, first_line
from summlens.pipeline.metrics.catalogue import Direction
from summlens.pipeline.scoring.rows import SCORES
from summlens.pipeline.store.described import MetricInfo, list_metrics
from summlens.pipeline.store.folder import claim_successor, promote_successor, writing
from summlens.pipeline.store.manifest import FORMAT
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import carry_over, with_columns

Function = Callable[[list[str], list[str]], Iterable[Any]]

_NAME = re.compile(r"[^\W\d][\w-]{0,59}")
_RESERVED = ("input", "flagged", "missing", "unfaithful_rate")  # a facet, and the shares of reports and gates


def add_metric(store: StoreReader, metric: MetricInfo, function: Function) -> None:
    """The function runs before anything is written, so its failure leaves the store as it was."""
    old = store.manifest
    _check(store, metric)
    store.require_finished()
    shards = range(len(old.shards))
    columns = [_computed(store, shard, metric, function) for shard in shards]
    added = {own.name: own for own in (*old.added_metrics, metric)}
    manifest = replace(old, metrics=list_metrics(old.metadata, added.values()), edition=old.edition + 1, format=FORMAT)
    with writing(store.folder):
        store.require_unchanged()
        successor = claim_successor(store.folder, manifest)
        for shard, values in zip(shards, columns, strict=True):
            scores = with_columns(store.read("scores", shard), {metric.name: pa.array(values, from_pandas=True)})
            carry_over(store.folder, successor, shard, scores)
        promote_successor(store.folder)


def _check(store: StoreReader, metric: MetricInfo) -> None:
    name, manifest = metric.name, store.manifest
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise SummLensError(f"{name!r} cannot name a metric. Use up to 60 letters, digits, _ and -, a letter first.")
    others = [own for own in manifest.added_metrics if own.name != name]
    taken = [*SCORES.names, *_RESERVED, *(own.name for own in manifest.metadata), *(own.name for own in others)]
    if name.casefold() in map(str.casefold, taken):
        raise SummLensError(f"The name {name!r} is taken by another column. Give the metric another.")
    if metric.better not in get_args(Direction):
        raise SummLensError(f"better must be one of {', '.join(get_args(Direction))}, not {metric.better!r}.")


def _computed(store: StoreReader, shard: int, metric: MetricInfo, function: Function) -> NDArray[np.float64]:
    """NaN for a missing summary, which the function is not asked about, and wherever it gives no finite number."""
    sources = store.read("examples", shard, columns=["document"])["document"].to_pylist()
    summaries = store.read("scores", shard, columns=["summary"])["summary"].to_pylist()
    places, systems = [i for i, text in enumerate(summaries) if text and text.strip()], len(store.manifest.systems)
    column = np.full(len(summaries), np.nan)
    if not places:
        return column
    answer = function([sources[i // systems] or "" for i in places], [summaries[i] for i in places])
    try:
        values = np.array([_number(value) for value in answer])
    except (TypeError, ValueError) as error:
        raise SummLensError(
            f"The function for {metric.name} must give a number for each summary: {first_line(error)}."
        ) from error
    if len(values) != len(places):
        raise SummLensError(
            f"The function for {metric.name} gave {len(values):,} numbers for {len(places):,} summaries."
        )
    low, high = (default if end is None else end for end, default in zip(metric.range, (-np.inf, np.inf), strict=True))
    if len(outside := values[(values < low) | (values > high)]):
        raise SummLensError(
            f"The function for {metric.name} gave {outside[0]:g}, outside its range of {low:g} to {high:g}."
        )
    column[places] = values
    return column


def _number(value: Any) -> float:
    if isinstance(value, str | bytes):
        raise TypeError(f"it gave the text {value[:40]!r}")
    number = math.nan if value is None else float(value)
    return number if math.isfinite(number) else math.nan
