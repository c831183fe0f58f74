"""The Python interface. Imports wait until they are needed, so that `summlens --help` answers at once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    import pandas as pd

    from summlens.pipeline.formats.reading.instructions import Reading
    from summlens.pipeline.generate.whole_input import Generated
    from summlens.store import Store


File = str | PathLike[str]
Names = str | Sequence[str]


class InputOptions(TypedDict, total=False):
    """How to read an input. What is left out is recognised."""

    document: str | None
    reference: Names | None
    summary: Names | None
    system_column: str | None
    id: str | None
    reference_file: File | Sequence[File] | None
    summary_file: Mapping[str, File] | None
    id_file: File | None
    sheet: str | None
    config: str | None
    split: str | None
    encoding: str | None
    limit: int | None
    sample: int | None
    seed: int


def score(
    input: Any,
    store: File,
    *,
    preset: str | None = None,
    no_source: bool = False,
    language: str | None = None,
    encoder: str | None = None,
    checker: str | None = None,
    spacy_model: str | None = None,
    bertscore: str | None = None,
    scheduler: str | None = None,
    rescore: bool = False,
    on_start: Callable[["Store"], object] | None = None,
    **reading: Unpack[InputOptions],
) -> "Store":
    """Score paths, a DataFrame or a Dataset into a store, or finish an interrupted run.

    The options are those of `summlens score`. `on_start` gets the store as soon as it exists: before its scores do,
    unless they are to replace others. With `rescore` and None for the input, the store's own texts are scored.
    """
    from summlens import runs
    from summlens.pipeline.store.described import Choices

    def started() -> None:
        if on_start:
            on_start(open(store))

    choices, how = (
        Choices.of(preset or "", language, encoder, checker, spacy_model, bertscore=bertscore),
        instructions(reading, no_source=no_source),
    )
    runs.score(Path(store), input, how, choices, scheduler, started, rescore=rescore)
    return open(store)


def generate(
    input: Any,
    output: File,
    model: Names | Mapping[str, str],
    *,
    headline: bool = False,
    sentences: int | None = None,
    prompt: str | None = None,
    min_tokens: int | None = None,
    max_tokens: int | None = None,
    beams: int | None = None,
    block_trigrams: bool | None = None,
    language: str | None = None,
    overwrite: bool = False,
    **reading: Unpack[InputOptions],
) -> "Generated":
    """Write the input again with a `summary:<name>` column for each model. Gives `path`, `cut` and `missing`.

    The options are those of `summlens generate`.
    """
    from summlens import startup, terminal
    from summlens.pipeline.formats.reading.read import read
    from summlens.pipeline.formats.writing.outputs import check_places
    from summlens.pipeline.formats.writing.writers import writer_for
    from summlens.pipeline.generate.choices import by_system, check_style
    from summlens.pipeline.generate.summariser import Style

    style = Style(headline, sentences, prompt, min_tokens, max_tokens, beams, block_trigrams, reading.get("seed", 0))
    named = [f"{system}={name}" for system, name in model.items()] if isinstance(model, Mapping) else several(model)
    if not (models := by_system(list(map(str, named)))):
        raise SummLensError("Name a model, such as --model lead-3.")
    check_style(models.values(), style)
    writer_for(path := Path(output))
    with terminal.waiting("Reading"):
        given = read(input, instructions(reading, needs_summaries=False))
    check_places([path], given.marks, overwrite=overwrite)
    with terminal.waiting("Loading"), startup.uncollected():
        from summlens.pipeline.generate import whole_input
        from summlens.pipeline.text.tokenizer import choose_language

        language, notes = choose_language(language, given.sample_texts())
        summarisers = whole_input.prepare(given, models, language)
    terminal.announce_columns(given.rows.columns.roles, [*given.notes, *notes])
    return whole_input.generate(given, summarisers, style, path, terminal.progress)


def rouge(
    summaries: Iterable[str | None], references: Iterable[str | Sequence[str] | None], *, language: str = "en"
) -> "pd.DataFrame":
    """`rouge1`, `rouge2`, `rougeL` and `rougeLsum` of each summary, as `summlens score --no-source` stores them.

    Each is the stemmed F against the best of the summary's references. An empty summary or a refusal gets NaN.
    """
    from summlens.pipeline.running.rouge_alone import rouge_table

    return rouge_table(summaries, references, language)


def open(store: File) -> "Store":
    """A store that was scored before. Opening it loads no model."""
    from summlens.store import Store

    return Store(Path(store))


def several(given: Any) -> tuple[Any, ...]:
    """For options that take one value or many."""
    return () if given is None else (given,) if isinstance(given, str | PathLike) else tuple(given)


def instructions(options: InputOptions, **more: bool) -> "Reading":
    from summlens.pipeline.formats.reading.instructions import Reading

    if unknown := options.keys() - InputOptions.__annotations__:
        raise TypeError(f"There is no option {min(unknown)!r}.")
    given: dict[str, Any] = {**options, **more}
    return Reading(
        references=several(given.pop("reference", None)),
        summaries=several(given.pop("summary", None)),
        reference_files=[Path(path) for path in several(given.pop("reference_file", None))],
        summary_files={name: Path(path) for name, path in (given.pop("summary_file", None) or {}).items()},
        id_file=Path(path) if (path := given.pop("id_file", None)) else None,
        **given,
    )
