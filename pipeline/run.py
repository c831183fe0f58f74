"""Scores an input into a store, shard by shard."""

import base64
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from summlens.pipeline.example import Example
from summlens.pipeline.files import marks_of
from summlens.pipeline.presets import choose_models
from summlens.pipeline.reading.read import Input
from summlens.pipeline.scorer import Scorer
from summlens.pipeline.store.folder import check_folder, claim_folder, writing
from summlens.pipeline.store.manifest import Manifest, finished_shards
from summlens.pipeline.store.store import Store
from summlens.pipeline.store.tables import Tables, tabulate, write_shard
from summlens.pipeline.text.analyser import has_tokenizer
from summlens.pipeline.text.language import main_language

_SUMMARY_WORK = 8  # a summary's character costs this many of a source's, since each claim is checked
_GROUPS_A_SHARD = 32
_RAMP = 5  # the first shards are halved up to this many times, so that the first results come soon
_MAX_THREADS = 8  # beyond this, they only wait for the interpreter


@dataclass(frozen=True)
class Run:
    """An input, the models for it, and the store that they fill."""

    source: Input
    scorer: Scorer
    store: Store
    group_work: int

    def finish(self, advance: Callable[[int], object] = lambda _: None) -> None:
        """Scores the shards that are missing. `advance` hears of every few examples."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        pool = ThreadPoolExecutor(min(cores, _MAX_THREADS) if self.scorer.models else 1)
        with writing(self.store.folder), threadpool_limits(1):
            examples, done = iter(self.source), set(finished_shards(self.store.folder))
            try:
                for shard in range(len(self.store.manifest.shards)):
                    own = list(islice(examples, len(self.store.manifest.rows_of(shard))))
                    if shard not in done:
                        write_shard(self.store.folder, shard, self._score_shard(own, pool, advance))
            finally:
                pool.shutdown(cancel_futures=True)

    def _score_shard(self, examples: list[Example], pool: Executor, advance: Callable[[int], object]) -> list[Tables]:
        def score(group: list[Example]) -> list[Tables]:
            tables = self._score_group(group)
            advance(len(group))
            return tables

        firsts = _cut([self.source.sizes[example.row] for example in examples], self.group_work)
        groups = [examples[a:b] for a, b in zip(firsts, [*firsts[1:], None], strict=True)]
        return [tables for parts in pool.map(score, groups) for tables in parts]

    def _score_group(self, group: list[Example]) -> list[Tables]:
        """An example whose text trips the scoring is flagged, and the run goes on. A failing machine stops the run."""
        try:
            return [tabulate(group, self.scorer(group))]
        except (ValueError, LookupError, ArithmeticError):
            if len(group) > 1:
                return [tables for example in group for tables in self._score_group([example])]
            flags = {system: ["unreadable"] for system in group[0].summaries}
            blank = replace(group[0], document=None, summaries=dict.fromkeys(flags), references=[], flags=flags)
            return [tabulate(group, self.scorer([blank]))]


def start(
    source: Input,
    folder: Path,
    *,
    preset: str = "default",
    language: str | None = None,
    encoder: str | None = None,
    checker: str | None = None,
    spacy_model: str | None = None,
    rescore: bool = False,
) -> Run:
    """Loads the models, and makes the store or takes up an earlier run of the same input and settings."""
    check_folder(folder)
    notes = list(source.notes)
    if language is None:
        sample = (e.document or next(filter(None, e.summaries.values()), "") for e in islice(source, 200))
        language = main_language(filter(None, sample))
        if language != "en":
            notes.append(f"The texts were taken to be in the language {language!r}; --language sets another.")
            language = language if has_tokenizer(language) else "xx"
    models = choose_models(preset, language, encoder, checker)
    scorer = Scorer(models, language, spacy_model)
    calibration = scorer.models.calibration if scorer.models else None
    if scorer.models and not calibration:
        notes.append(
            "No checker fits this language, so there is no semantic score and no quadrant; --checker names one."
        )
    if calibration and not calibration.agreement:
        notes.append(
            "Uncalibrated: with these models, semantic is the checker's own verdict, not fitted to any labels."
        )

    manifest = Manifest(
        name=source.name,
        input=source.fingerprint,
        input_files=[mark for path in source.files if path.is_file() for mark in marks_of(path)],
        input_schema=base64.b64encode(source.schema.remove_metadata().serialize()).decode() if source.schema else None,
        has_more=source.has_more,
        columns=source.rows.columns.roles,
        metadata=source.metadata,
        systems=source.rows.systems,
        examples=len(source.sizes),
        shards=_cut(source.sizes, models.shard_work, _RAMP),
        preset=preset,
        models=scorer.models.names if scorer.models else [],
        signature=scorer.signature,
        agreement=calibration.agreement if calibration else {},
        notes=notes,
    )
    claim_folder(folder, manifest, rescore=rescore)
    return Run(source, scorer, Store(folder), min(models.shard_work // _GROUPS_A_SHARD, 100_000))


def _cut(sizes: Sequence[tuple[int, int]], budget: int, ramp: int = 0) -> list[int]:
    """Where each part starts, when examples are dealt in order into parts of about equal work."""
    firsts, work = [0], 0
    for i, (source, summaries) in enumerate(sizes):
        if work >= budget >> max(0, ramp + 1 - len(firsts)):
            firsts.append(i)
            work = 0
        work += 500 + source + _SUMMARY_WORK * summaries
    return firsts
