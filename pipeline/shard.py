"""The one function that makes a shard, wherever it runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import Example
from summlens.pipeline.scorer import Scorer
from summlens.pipeline.store.manifest import load_manifest
from summlens.pipeline.store.tables import Tables, tabulate, write_shard

Group = list[Example]


@dataclass(frozen=True)
class Shard:
    folder: Path
    number: int
    groups: list[Group]  # each is scored in one go
    input: str  # as in the manifest, like `signature`
    signature: dict[str, str]


def score_shard(shard: Shard, score_groups: Callable[[list[Group]], Iterable[list[Tables]]]) -> None:
    """`score_groups` applies `score_group` to each, on as many cores as it likes."""
    parts = [tables for own in score_groups(shard.groups) for tables in own]
    manifest = load_manifest(shard.folder)
    if (manifest.input, manifest.signature) != (shard.input, shard.signature):  # a worker can outlive its run
        raise SummLensError(f"The store {shard.folder} has been taken by another run.")
    write_shard(shard.folder, shard.number, parts)


def score_group(scorer: Scorer, group: Group) -> list[Tables]:
    """An example whose text trips the scoring is flagged, and the run goes on. A failing machine stops the run."""
    try:
        return [tabulate(group, scorer(group))]
    except (ValueError, LookupError, ArithmeticError):
        if len(group) > 1:
            return [tables for example in group for tables in score_group(scorer, [example])]
        flags = {system: ["unreadable"] for system in group[0].summaries}
        blank = replace(group[0], document=None, summaries=dict.fromkeys(flags), references=[], flags=flags)
        return [tabulate(group, scorer([blank]))]
