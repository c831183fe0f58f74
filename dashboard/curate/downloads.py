"""The Curate page's exports, made by the code that `summlens filter` runs."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Response

from summlens.dashboard.curate.cutting import cut_of
from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.curate.exchange import labels_output
from summlens.pipeline.curate.export import example_outputs, write_outputs
from summlens.pipeline.formats.writing.outputs import text_output


def download(view: View, queries: Queries, part: str, ending: str) -> Response:
    """The file is finished before the answer starts, so that a refusal is a message, never half a download."""
    store, cut = queries.store, cut_of(view, queries)
    scratch = TemporaryDirectory()  # removed when the answer has been sent, or dropped
    path = Path(scratch.name) / ("recipe.json" if part == "recipe" else f"{part}.{ending}")
    if part == "recipe":
        outputs = [text_output(path, cut.recipe.to_json())]
    elif part == "labels":
        outputs = [labels_output(queries, path)]
    else:
        outputs = example_outputs(store, [(path, cut.parts[part])])
    remarks = write_outputs(store, outputs)
    if part in cut.parts:
        remarks.insert(0, f"It has {counted(int(cut.parts[part].sum()), 'example')}.")

    def content() -> Iterator[bytes]:
        with scratch, path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")

    headers = {"X-File": json.dumps({"name": path.name, "remarks": remarks})}
    return Response(content(), mimetype="application/octet-stream", headers=headers)
