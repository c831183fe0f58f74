"""The one function that makes a shard, wherever it runs."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.metrics.findings import Findings
from summlens.pipeline.scoring.examiner import Examiner
from summlens.pipeline.scoring.rows import Tables, tabulate
from summlens.pipeline.store.manifest import load_manifest
from summlens.pipeline.store.shards import faults_in, write_shard

Group = list[Example]

_TRIPS = (ValueError, LookupError, ArithmeticError)
_HOPELESS = 10  # examples in a shard: if all of so many trip, the rest are not waited for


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
    faults = [fault for part in parts for fault in faults_in(part["scores"]).values()]
    if len(faults) == sum(map(len, shard.groups)) >= _HOPELESS:
        raise scoring_failed(faults, len(faults))
    manifest = load_manifest(shard.folder)
    if (manifest.input, manifest.signature) != (shard.input, shard.signature):  # a worker can outlive its run
        raise SummLensError(f"The store {shard.folder} has been taken by another run.")
    write_shard(shard.folder, shard.number, parts)


def score_group(examiner: Examiner, group: Group) -> list[Tables]:
    """A summary that trips the scoring is flagged, and the run goes on. Any other fault stops the run."""
    with suppress(*_TRIPS):
        return [tabulate(group, examiner(group))]
    return [_score_apart(examiner, example) for example in group]


def _score_apart(examiner: Examiner, example: Example) -> Tables:
    """So that one system's summary does not cost the others their scores."""
    found, faults = [], {}
    for system, raw in example.summaries.items():
        alone = replace(example, summaries={system: raw})
        try:
            tabulate([alone], own := examiner([alone]))
            found += own[0]
        except _TRIPS as error:
            faults[system] = repr(error)
            found.append(Findings(system, raw, None, None, {}, ["unreadable"]))
    for fault in dict.fromkeys(faults.values()):
        logging.getLogger("summlens").warning("Example %s could not be scored: %s", example.id, fault)
    return tabulate([example], [found], faults)


def scoring_failed(faults: list[str], examples: int) -> SummLensError:
    return SummLensError(
        f"The scoring failed on {len(faults):,} of {counted(examples, 'example')}, first with {faults[0]}.\n"
        "So many point to a fault in a model or in SummLens. The same command tries them again."
    )
