"""Scores an input into a store, shard by shard."""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.running.executor import Executor, Work
from summlens.pipeline.running.shard import Shard, scoring_failed
from summlens.pipeline.running.upgrade import anchor_old_labels
from summlens.pipeline.store.described import Choices, InputInfo, list_metrics
from summlens.pipeline.store.folder import check_folder, claim_folder, promote_successor, writing
from summlens.pipeline.store.manifest import TABLES, Manifest, load_manifest, shard_path
from summlens.pipeline.store.shards import faults_in, is_sound, read_shard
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
    store: Path
    folder: Path  # where the shards go: the store, or its successor
    manifest: Manifest
    to_do: list[int]  # the shards that are missing or damaged, or in which something tripped the scoring
    group_work: int

    @property
    def replaces_scores(self) -> bool:
        return self.folder != self.store

    @property
    def examples_done(self) -> int:
        return self.manifest.examples - sum(len(self.manifest.rows_of(number)) for number in self.to_do)

    def finish(self, work: Work, advance: Advance) -> None:
        with writing(self.store):
            if load_manifest(self.folder) != self.manifest:
                raise SummLensError(f"The store {self.store} has been taken by another run.")
            work(self._shards(), advance)
            self._refuse_failure()
            if self.replaces_scores:
                anchor_old_labels(self.store)
                promote_successor(self.store)

    def _shards(self) -> Iterator[Shard]:
        for number in self.to_do:
            rows = self.manifest.rows_of(number)
            firsts = _cut(self.source.sizes[rows.start : rows.stop], self.group_work)
            groups = [list(self.source.examples(rows[a:b])) for a, b in zip(firsts, [*firsts[1:], None], strict=True)]
            yield Shard(self.folder.absolute(), number, groups, self.manifest.input, self.manifest.signature)

    def _refuse_failure(self) -> None:
        """A run in which most examples tripped, or none could be read, must not be left looking finished."""
        faults: dict[int, list[str]] = {}
        any_unreadable = any_scored = False
        for number in range(len(self.manifest.shards)):
            columns = ["row", "fault", "flags", "lexical", "rouge1"]
            scores = read_shard(self.folder, self.manifest, "scores", number, columns=columns)
            faults[number] = list(faults_in(scores).values())
            any_scored |= any(scores[name].null_count < len(scores) for name in ("lexical", "rouge1"))
            any_unreadable |= "unreadable" in scores["flags"].combine_chunks().flatten().unique().to_pylist()
        tripped = [fault for own in faults.values() for fault in own]
        if 2 * len(tripped) > self.manifest.examples:
            self._discard(number for number, own in faults.items() if own)
            raise scoring_failed(tripped, self.manifest.examples)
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
    choices = Choices(preset, language, *map(_whole_path, (encoder, checker, spacy_model)))
    settings = choices.for_scorer()
    models, scoring = settings.preset, executor.load(settings)
    if scoring.models and not scoring.agreement:
        notes.append(
            "Uncalibrated: with these models, semantic is the checker's own verdict, "
            "and no labels of people stand behind its line at 0.5."
        )

    schema = base64.b64encode(source.schema.remove_metadata().serialize()).decode() if source.schema else None
    manifest = Manifest(
        name=source.name,
        inputs=[InputInfo(source.name, source.fingerprint, source.rows.columns.roles, schema, 0, len(source.sizes))],
        input=source.fingerprint,
        input_files=source.marks,
        input_schema=schema,
        has_more=source.has_more,
        columns=source.rows.columns.roles,
        metadata=source.metadata,
        systems=source.rows.systems,
        examples=len(source.sizes),
        shards=_cut(source.sizes, models.shard_work, _RAMP),
        settings=choices,
        models=scoring.models,
        signature=scoring.signature,
        agreement=scoring.agreement,
        notes=notes,
        metrics=list_metrics(source.metadata),
    )
    with writing(folder):
        target = claim_folder(folder, manifest, rescore=rescore)
        manifest = load_manifest(target)
        to_do = [number for number in range(len(manifest.shards)) if not is_sound(target, manifest, number)]
    groups = _GPU_GROUPS_A_SHARD if scoring.on_gpu else _GROUPS_A_SHARD
    return Run(source, folder, target, manifest, to_do, min(models.shard_work // groups, _MAX_GROUP_WORK))


def _whole_path(model: str | None) -> str | None:
    return str(Path(model).absolute()) if model and Path(model).is_dir() else model


def _cut(sizes: Ints, budget: int, ramp: int = 0) -> list[int]:
    """Where each part starts, when examples are dealt in order into parts of about equal work."""
    firsts, work = [0], 0
    for i, own in enumerate((500 + sizes @ [1, _SUMMARY_WORK]).tolist()):
        if work >= budget >> max(0, ramp + 1 - len(firsts)):
            firsts.append(i)
            work = 0
        work += own
    return firsts
