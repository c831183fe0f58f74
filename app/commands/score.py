from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.commands.options import (
    Input,
    Language,
    keywords,
    option,
    resumable,
    with_input_options,
)
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.basics.shell import command_line

if TYPE_CHECKING:
    from summlens.store import Store

_UNTYPED = (".jsonl", ".json", ".csv", ".tsv", ".txt")


@with_input_options
def score(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STORE", help="The folder to write.")],
    input: Input = None,
    preset: Annotated[
        str | None, option("P", "lexical (no model), fast, default (if none is given), thorough or paper.")
    ] = None,
    no_source: Annotated[bool, typer.Option("--no-source", help="There is none: give the reference metrics.")] = False,
    language: Language = None,
    encoder: Annotated[str | None, option("MODEL", "A hub name or folder, for word vectors.")] = None,
    checker: Annotated[str | None, option("MODEL", "A hub name or folder, for entailment.")] = None,
    spacy_model: Annotated[str | None, option("NAME|PATH", "A spaCy pipeline, for names and vectors.")] = None,
    bertscore: Annotated[str | None, option("MODEL", "Add BERTScore, by a model that bert-score names.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Score on this Dask cluster.")] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Replace a store's scores; unchanged rows are reused. Labels stay.")
    ] = False,
    **options: Any,
) -> None:
    """Score every summary into a store. The same command finishes an interrupted run."""
    from summlens import startup, terminal

    if not spacy_model:  # a trained pipeline may run on torch
        startup.import_lightly()
    files = [*(input or ()), *(options["reference_file"] or ()), *(options["summary_file"] or ()), options["id_file"]]
    if not context.obj and all(Path(file).suffix in _UNTYPED for file in files if file):
        startup.keep_pandas_from_arrow()
    with resumable():
        store = api.score(input, output, on_start=context.obj, **keywords(context))
    print_outcome(store)
    if not context.obj:
        terminal.say(f"\nNext: summlens serve {command_line(output)}")


def print_outcome(store: Store) -> None:
    """An overview of each system, and what was flagged. A run without any score has failed."""
    from summlens import terminal
    from summlens.pipeline.analysis.index import Index
    from summlens.pipeline.analysis.queries import Queries
    from summlens.pipeline.analysis.selection import EVERYTHING
    from summlens.pipeline.analysis.systems import system_rows
    from summlens.pipeline.analysis.twins import leak_sentences
    from summlens.sheets import LEXICAL_MEANS, overview

    queries = Queries(Index(store, columns=["semantic", *LEXICAL_MEANS, "summary_words", "flags"]))
    means = [name for name, mean in queries.means(EVERYTHING, LEXICAL_MEANS).items() if mean is not None]
    rows = system_rows(queries, EVERYTHING, ["semantic", *means] if store.manifest.has_quadrants else means)
    terminal.print_sheets(overview({name: asdict(row) for name, row in rows.items()}))
    flags = queries.most_frequent(EVERYTHING, "flags", len(FLAGS))
    for flag, count in flags.items():
        terminal.say(f"{flag}, {count:,} of the summaries: {FLAGS[flag]}")
    if flags.keys() & {"duplicate_source", "near_duplicate_source"}:
        for sentence in leak_sentences(Queries(Index(store, store.manifest.systems[:1]))):
            terminal.say(sentence)
    terminal.say(f"Signature: {store.manifest.signature_line}")
    if not means:
        raise SummLensError(
            f"Nothing in {store.manifest.name} has a score, for the reasons above.\n"
            "To read other columns, give --document and --summary."
        )
