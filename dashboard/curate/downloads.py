"""The Curate page's exports, made by the code that `summlens filter` runs."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from flask import Response

from summlens.dashboard.curate.rules import Curating, outcome_of
from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.curate.card import card
from summlens.pipeline.curate.exchange import labels_output
from summlens.pipeline.curate.export import LINE_ALIGNED, Export, write_outputs
from summlens.pipeline.curate.rescoring import rescorer_of
from summlens.pipeline.formats.writing.outputs import Output, text_output

PARTS = ("kept", "dropped", "recipe", "card", "labels")


def download(view: View, queries: Queries, part: str, ending: str) -> Response:
    """The file is finished before the answer starts, so that a refusal is a message, never half a download."""
    scratch = TemporaryDirectory()  # removed when the answer has been sent, or dropped
    outputs, remarks = _outputs(view, queries, Path(scratch.name, part), ending)
    remarks += write_outputs(queries.store, outputs)
    path = outputs[0][0]
    if len(outputs) > 1:
        with ZipFile(path := path.with_suffix(".zip"), "w") as archive:
            for file, _ in outputs:
                archive.write(file, file.name)

    def content() -> Iterator[bytes]:
        with scratch, path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")

    headers = {"X-File": json.dumps({"name": path.name, "remarks": remarks})}
    return Response(content(), mimetype="application/octet-stream", headers=headers)


def _outputs(view: View, queries: Queries, stem: Path, ending: str) -> tuple[list[Output], list[str]]:
    part, own = stem.name, view.read(Curating)
    if part == "labels":
        return [labels_output(queries, stem.with_suffix(".jsonl" if ending == LINE_ALIGNED else f".{ending}"))], []
    outcome = outcome_of(view, queries)
    if part == "recipe":
        return [text_output(stem.with_suffix(".json"), outcome.recipe.to_json())], []
    if outcome.waiting:
        rescorer_of(queries.store).score(queries.store, outcome.waiting)
        outcome = outcome_of(view, queries)
    if part == "card":
        return [text_output(stem.with_suffix(".md"), card(outcome))], []
    export = Export(outcome, with_scores=own.with_scores, with_reasons=own.with_reasons)
    outputs = export.outputs([(stem.with_suffix(f".{ending}"), outcome.parts[part])])
    return outputs, [f"It has {counted(outcome.sizes[part], 'example')}."]
