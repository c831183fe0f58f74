"""Scores an input into a store, shard by shard."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from summlens.pipeline.executors.executor import Executor, Work
from summlens.pipeline.presets import choose_models
from summlens.pipeline.progress import Advance
from summlens.pipeline.reading.read import Input
from summlens.pipeline.scorer import Settings
from summlens.pipeline.shard import Shard
from summlens.pipeline.store.folder import check_folder, claim_folder, writing
from summlens.pipeline.store.manifest import Manifest, finished_shards, load_manifest
from summlens.pipeline.text.text import Ints
from summlens.pipeline.text.tokenizer import choose_language

_SUMMARY_WORK = 8  # a summary's character costs this many of a source's, since each claim is checked
_GROUPS_A_SHARD, _GPU_GROUPS_A_SHARD = 32, 4  # a GPU wants large batches
_MAX_GROUP_WORK = 400_000
_RAMP = 5  # the first shards are halved up to this many times, so that the first results come soon


@dataclass(frozen=True)
class Run:
    """An input, and the store that it fills."""

    source: Input
    folder: Path
    group_work: int

    def finish(self, work: Work, advance: Advance) -> None:
        """Scores the shards that are missing."""
        with writing(self.folder):
            work(self._missing_shards(), advance)

    def _missing_shards(self) -> Iterator[Shard]:
        manifest = load_manifest(self.folder)
        for number in sorted(set(range(len(manifest.shards))) - set(finished_shards(self.folder))):
            rows = manifest.rows_of(number)
            firsts = _cut(self.source.sizes[rows.start : rows.stop], self.group_work)
            groups = [list(self.source.examples(rows[a:b])) for a, b in zip(firsts, [*firsts[1:], None], strict=True)]
            yield Shard(self.folder.absolute(), number, groups, manifest.input, manifest.signature)


def start(
    source: Input,
    folder: Path,
    executor: Executor,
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
    language, notes = choose_language(language, source.sample_texts())
    notes = source.notes + notes
    models = choose_models(preset, language, encoder, checker)
    scorer = executor.load(Settings(models, language, spacy_model))
    if scorer.models and "checker" not in scorer.signature:
        notes.append(
            "No checker fits this language, so there is no semantic score and no quadrant; --checker names one."
        )
    elif scorer.models and not scorer.agreement:
        notes.append(
            "Uncalibrated: with these models, semantic is the checker's own verdict, not fitted to any labels."
        )

    manifest = Manifest(
        name=source.name,
        input=source.fingerprint,
        input_files=source.marks,
        input_schema=base64.b64encode(source.schema.remove_metadata().serialize()).decode() if source.schema else None,
        has_more=source.has_more,
        columns=source.rows.columns.roles,
        metadata=source.metadata,
        systems=source.rows.systems,
        examples=len(source.sizes),
        shards=_cut(source.sizes, models.shard_work, _RAMP),
        preset=preset,
        models=scorer.models,
        signature=scorer.signature,
        agreement=scorer.agreement,
        notes=notes,
    )
    claim_folder(folder, manifest, rescore=rescore)
    groups = _GPU_GROUPS_A_SHARD if scorer.on_gpu else _GROUPS_A_SHARD
    return Run(source, folder, min(models.shard_work // groups, _MAX_GROUP_WORK))


def _cut(sizes: Ints, budget: int, ramp: int = 0) -> list[int]:
    """Where each part starts, when examples are dealt in order into parts of about equal work."""
    firsts, work = [0], 0
    for i, own in enumerate((500 + sizes @ [1, _SUMMARY_WORK]).tolist()):
        if work >= budget >> max(0, ramp + 1 - len(firsts)):
            firsts.append(i)
            work = 0
        work += own
    return firsts
