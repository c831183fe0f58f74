"""The one function that makes a shard, wherever it runs."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import Example
from summlens.pipeline.findings import Findings
from summlens.pipeline.scorer import Scorer
from summlens.pipeline.store.manifest import load_manifest
from summlens.pipeline.store.tables import Tables, tabulate, write_shard

Group = list[Example]

_TRIPS = (ValueError, LookupError, ArithmeticError)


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
    """An example whose text trips the scoring is flagged, and the run goes on. Any other fault stops the run."""
    with suppress(*_TRIPS):
        return [tabulate(group, scorer(group))]
    tables, faults = [], []
    for example in group:
        try:
            tables.append(tabulate([example], scorer([example])))
        except _TRIPS as error:
            logging.getLogger("summlens").warning("Example %s could not be scored: %r", example.id, error)
            blanks = [Findings(name, raw, None, None, {}, ["unreadable"]) for name, raw in example.summaries.items()]
            tables.append(tabulate([example], [blanks]))
            faults.append(error)
    if len(faults) == len(group) > 2:  # then the texts are not to blame
        raise faults[0]
    return tables
