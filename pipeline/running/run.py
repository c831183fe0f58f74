"""Scores a corpus into a store, shard by shard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.running.corpus import Corpus, split
from summlens.pipeline.running.executor import Work
from summlens.pipeline.running.reuse import Earlier
from summlens.pipeline.running.shard import Group, Shard, scoring_failed
from summlens.pipeline.running.upgrade import keep_labels
from summlens.pipeline.scoring.rows import EXAMPLES
from summlens.pipeline.store.folder import holds_manifest, promote_successor, writing
from summlens.pipeline.store.manifest import TABLES, Manifest, shard_path
from summlens.pipeline.store.repeat_hashes import save_hashes
from summlens.pipeline.store.shards import carry_over, faults_in, read_shard, reflagged


@dataclass
class Run:
    """A corpus, and the store that it fills."""

    corpus: Corpus
    store: Path
    folder: Path  # where the shards go: the store, or its successor
    manifest: Manifest
    to_do: list[int]  # the shards that are missing or damaged, or in which the scoring failed on something
    group_work: int
    earlier: Earlier | None
    remarks: list[str]  # for whoever started the run
    scored: int = 0  # summaries, so far

    @property
    def replaces_scores(self) -> bool:
        return self.folder != self.store

    @property
    def examples_done(self) -> int:
        left = [number for number in self.to_do if self.corpus.unchanged(number) is None]
        return self.manifest.examples - sum(len(self.manifest.rows_of(number)) for number in left)

    def finish(self, work: Work, advance: Advance) -> None:
        with writing(self.store):
            if not holds_manifest(self.folder, self.manifest):
                raise SummLensError(f"The store {self.store} has been taken by another run.")
            work(self._shards(advance), advance)
            self._refuse_failure()
            if self.replaces_scores:
                keep_labels(self.store, self.folder)
            save_hashes(self.store, self.manifest, self.corpus.hashes)
            if self.replaces_scores:
                promote_successor(self.store)

    def _shards(self, advance: Advance) -> Iterator[Shard]:
        manifest = self.manifest
        for number in self.to_do:
            if (flags := self.corpus.unchanged(number)) is not None:
                carry_over(self.store, self.folder, number, reflagged(self.store, manifest, number, flags))
                continue
            examples = list(self.corpus.examples(manifest.rows_of(number)))
            kept, left = self.earlier.scores_for(examples) if self.earlier else ([], examples)
            columns = {"twin": pa.array([e.twin for e in examples for _ in manifest.systems], pa.int64())}
            columns |= self.earlier.metrics_for(examples) if self.earlier else {}
            self.scored += sum(text is not None for example in left for text in example.summaries.values())
            advance(len(examples) - len(left))
            table = pa.Table.from_pylist([vars(example) for example in examples], EXAMPLES)
            yield Shard(
                self.folder.absolute(),
                number,
                self._groups(left),
                table,
                kept,
                columns,
                manifest.version,
                manifest.signature,
            )

    def _groups(self, examples: Sequence[Example]) -> list[Group]:
        if not examples:
            return []
        bare = [replace(example, records=[], metadata={}, summary_metadata={}) for example in examples]
        firsts = split(np.array([example.size for example in bare]), self.group_work)
        return [bare[start:end] for start, end in zip(firsts, [*firsts[1:], None], strict=True)]

    def _refuse_failure(self) -> None:
        """A run that failed on most examples, or could read none, must not be left looking finished."""
        faults: dict[int, list[str]] = {}
        any_unreadable = any_scored = False
        for number in range(len(self.manifest.shards)):
            columns = ["row", "fault", "flags", "lexical", "rouge1"]
            scores = read_shard(self.folder, self.manifest, "scores", number, columns=columns)
            faults[number] = list(faults_in(scores).values())
            any_scored |= any(scores[name].null_count < len(scores) for name in ("lexical", "rouge1"))
            any_unreadable |= "unreadable" in scores["flags"].combine_chunks().flatten().unique().to_pylist()
        failed = [fault for own in faults.values() for fault in own]
        if 2 * len(failed) > self.manifest.examples:
            self._discard(number for number, own in faults.items() if own)
            raise scoring_failed(failed, self.manifest.examples)
        if any_unreadable and not any_scored:
            self._discard(faults)
            raise SummLensError(
                f"Nothing in {self.manifest.name} could be scored: its sources or summaries are unreadable.\n"
                "Each must be a text or a list of texts. To read other columns, give --document and --summary."
            )

    def _discard(self, shards: Iterable[int]) -> None:
        for number in shards:
            for table in reversed(TABLES):
                shard_path(self.folder, table, number).unlink()
