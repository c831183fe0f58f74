"""The one function that makes a shard, wherever it runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.scoring.rows import Tables
from summlens.pipeline.store.manifest import Manifest, load_manifest
from summlens.pipeline.store.shards import faults_in, with_columns, write_shard

Group = list[Example]

_HOPELESS = 10  # examples in a shard: if the scoring fails on all of so many, the rest are not waited for


@dataclass(frozen=True)
class Shard:
    folder: Path
    number: int
    groups: list[Group]  # the summaries to score; each group goes in one call
    examples: Any  # that table, whole
    kept: list[Tables]  # the other summaries' rows, from an earlier run
    columns: dict[str, Any]  # of `scores`, which the scorer does not fill
    version: str  # as in the manifest, like `signature`
    signature: dict[str, str]


def score_shard(shard: Shard, score_groups: Callable[[list[Group]], Iterable[list[Tables]]]) -> None:
    """`score_groups` applies `Scorer.tables` to each, on as many cores as it likes."""
    parts = [tables for own in score_groups(shard.groups) for tables in own]
    faults = [fault for part in parts for fault in faults_in(part["scores"]).values()]
    if len(faults) == len(shard.examples) >= _HOPELESS:
        raise scoring_failed(faults, len(faults))
    manifest = load_manifest(shard.folder)
    if manifest.version != shard.version:  # a worker can outlive its run
        raise SummLensError(f"The store {shard.folder} has been taken by another run.")
    scores, alignments = (
        pa.concat_tables(own[name] for own in parts + shard.kept) for name in ("scores", "alignments")
    )
    if shard.kept:
        order = _order(scores, manifest)
        scores, alignments = scores.take(order), alignments.take(order)
    tables = {"examples": shard.examples, "alignments": alignments, "scores": with_columns(scores, shard.columns)}
    write_shard(shard.folder, shard.number, tables)


def _order(scores: Any, manifest: Manifest) -> Any:
    places = pc.index_in(scores["system"], pa.array(manifest.systems)).to_numpy()
    return (scores["row"].to_numpy() * len(manifest.systems) + places).argsort()


def scoring_failed(faults: list[str], examples: int) -> SummLensError:
    return SummLensError(
        f"The scoring failed on {len(faults):,} of {counted(examples, 'example')}, first with {faults[0]}.\n"
        "So many point to a fault in a model or in SummLens. The same command tries them again."
    )
