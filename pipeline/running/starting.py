"""Sets a run up: loads the models, takes the folder, and finds out what is left to do."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.running.addition import Addition
from summlens.pipeline.running.corpus import Corpus, OneInput
from summlens.pipeline.running.executor import Executor
from summlens.pipeline.running.growth import Growth
from summlens.pipeline.running.losses import refuse_losses
from summlens.pipeline.running.reuse import Earlier
from summlens.pipeline.running.run import Run
from summlens.pipeline.scoring.settings import Description
from summlens.pipeline.store.described import Choices, list_metrics
from summlens.pipeline.store.folder import check_folder, claim_folder, claim_successor, writing
from summlens.pipeline.store.manifest import Manifest, differences, finished_shards, load_manifest
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import is_sound
from summlens.pipeline.text.language import language_of
from summlens.pipeline.text.tokenizer import choose_language

_GROUPS_A_SHARD, _GPU_GROUPS_A_SHARD = 32, 4  # a GPU wants large batches
_MAX_GROUP_WORK = 400_000
_UNCALIBRATED = (
    "Uncalibrated: with these models, semantic is the checker's own verdict, "
    "and no labels of people stand behind its line at 0.5."
)


def start(given: Input, folder: Path, executor: Executor, choices: Choices, *, rescore: bool = False) -> Run:
    """Makes the store, or takes up an earlier run of the same input and settings. An empty language is detected."""
    check_folder(folder)
    language, notes = choose_language(choices.language, given.sample_texts())
    choices = replace(choices, preset=choices.preset or "default", language=language)
    settings = choices.for_scorer()
    scoring = executor.load(settings)
    corpus = OneInput(given, settings.preset.shard_work, notes)
    with writing(folder):
        store = StoreReader(folder) if (folder / MANIFEST).exists() else None
        if store:
            refuse_losses(store, given)
        target = claim_folder(folder, _manifest(corpus, choices, scoring, store), rescore=rescore)
        return _run(corpus, folder, target, scoring)


def start_growing(store: StoreReader, addition: Addition | None, executor: Executor, choices: Choices) -> Run | None:
    """For the store's own examples and an addition's, if there is one. None if that holds nothing new."""
    choices = _amended(store.manifest.settings, choices)
    settings = choices.for_scorer()
    scoring = executor.load(settings)
    unlike = differences(scoring.signature, store.manifest.signature)
    corpus = Growth(store, addition, settings.preset.shard_work, is_scored_alike=not unlike)
    if addition and not corpus.is_news:
        return None
    if addition:
        notes = [*corpus.contents.notes, *_language_notes(addition, choices.language)]
        corpus.contents = replace(corpus.contents, notes=list(dict.fromkeys(notes)))
    with writing(store.folder):
        store.require_unchanged()
        target = claim_successor(store.folder, _manifest(corpus, choices, scoring, store))
        run = _run(corpus, store.folder, target, scoring)
    if unlike and addition:
        run.remarks.append(
            f"The store was scored otherwise than this SummLens scores here ({', '.join(unlike)}). "
            "So that all its rows can be compared, the earlier ones are scored again too."
        )
    return run


def _amended(held: Choices, given: Choices) -> Choices:
    """The store's own settings hold, but for those that are given."""
    if given.preset == "lexical":  # it takes none of the models
        held = Choices(given.preset, held.language, spacy_model=held.spacy_model)
    return replace(held, **{name: value for name, value in vars(given).items() if value})


def _language_notes(addition: Addition, language: str) -> list[str]:
    votes = Counter(map(language_of, filter(None, addition.given.sample_texts())))
    return [
        f"{addition.name} seems to be in the language {found!r}, but is scored in the store's, {language!r}. "
        "For the right word splitting and models, score it into a store of its own."
        for found, count in votes.items()
        if found not in (None, language) and language != "xx" and 2 * count > votes.total()
    ]


def _manifest(corpus: Corpus, choices: Choices, scoring: Description, store: StoreReader | None) -> Manifest:
    contents = corpus.contents
    notes = [note for note in contents.notes if note != _UNCALIBRATED]
    if scoring.models and not scoring.agreement:
        notes.append(_UNCALIBRATED)
    return Manifest(
        **vars(replace(contents, notes=notes)),
        settings=choices,
        models=scoring.models,
        signature=scoring.signature,
        agreement=scoring.agreement,
        metrics=list_metrics(contents.metadata, store.manifest.added_metrics if store else ()),
        edition=store.manifest.edition + 1 if store else 0,
    )


def _run(corpus: Corpus, folder: Path, target: Path, scoring: Description) -> Run:
    manifest, store = load_manifest(target), StoreReader(folder)
    to_do = [number for number in range(len(manifest.shards)) if not is_sound(target, manifest, number)]
    changing = [number for number in finished_shards(folder) if corpus.unchanged(number) is None]
    is_scored_alike = target != folder and store.manifest.signature == manifest.signature
    earlier = Earlier(store, changing, is_scored_alike=is_scored_alike) if changing else None
    groups = _GPU_GROUPS_A_SHARD if scoring.on_gpu else _GROUPS_A_SHARD
    group_work = min(manifest.settings.for_scorer().preset.shard_work // groups, _MAX_GROUP_WORK)
    return Run(corpus, folder, target, manifest, to_do, group_work, earlier, [])
