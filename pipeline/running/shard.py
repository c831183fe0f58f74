"""The one function that makes a shard, wherever it runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.scoring.rows import Tables
from summlens.pipeline.store.manifest import load_manifest
from summlens.pipeline.store.shards import faults_in, write_shard

Group = list[Example]

_HOPELESS = 10  # examples in a shard: if all of so many trip, the rest are not waited for


@dataclass(frozen=True)
class Shard:
    folder: Path
    number: int
    groups: list[Group]  # each is scored in one go
    input: str  # as in the manifest, like `signature`
    signature: dict[str, str]


def score_shard(shard: Shard, score_groups: Callable[[list[Group]], Iterable[list[Tables]]]) -> None:
    """`score_groups` applies `Scorer.tables` to each, on as many cores as it likes."""
    parts = [tables for own in score_groups(shard.groups) for tables in own]
    faults = [fault for part in parts for fault in faults_in(part["scores"]).values()]
    if len(faults) == sum(map(len, shard.groups)) >= _HOPELESS:
        raise scoring_failed(faults, len(faults))
    manifest = load_manifest(shard.folder)
    if (manifest.input, manifest.signature) != (shard.input, shard.signature):  # a worker can outlive its run
        raise SummLensError(f"The store {shard.folder} has been taken by another run.")
    write_shard(shard.folder, shard.number, parts)


def scoring_failed(faults: list[str], examples: int) -> SummLensError:
    return SummLensError(
        f"The scoring failed on {len(faults):,} of {counted(examples, 'example')}, first with {faults[0]}.\n"
        "So many point to a fault in a model or in SummLens. The same command tries them again."
    )
