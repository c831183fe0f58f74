from typing import Annotated, Any

import typer

from summlens import api
from summlens.commands.options import Input, StorePath, keywords, option, resumable, with_input_options
from summlens.commands.score import print_outcome
from summlens.pipeline.basics.shell import command_line


@with_input_options
def add(
    context: typer.Context,
    path: StorePath,
    input: Input = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Score on this Dask cluster.")] = None,
    **options: Any,
) -> None:
    """Add a system, more examples or another dataset to a store. A system joins by id; new ids are new examples."""
    from summlens import startup, terminal
    from summlens.pipeline.store.reader import StoreReader

    if not StoreReader(path).manifest.settings.spacy_model:  # a trained pipeline may run on torch
        startup.import_lightly()
    with resumable():
        store = api.open(path).add(input, **{name: own for name, own in keywords(context).items() if name != "path"})
    print_outcome(store)
    terminal.say(f"\nNext: summlens serve {command_line(path)}")
