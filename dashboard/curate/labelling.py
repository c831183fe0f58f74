"""The routes behind the label keys, and the dealing of the random queue."""

from collections.abc import Callable

import numpy as np
from flask import Blueprint, request
from pydantic import BaseModel, ValidationError

from summlens.dashboard.curate.cutting import cut_of
from summlens.dashboard.view import Json, View
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.row_labels import ConflictError
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.audit import queue, waiting
from summlens.pipeline.store.labels import Label


class _Request(BaseModel):
    open: tuple[int, str] | None = None
    fingerprint: str | None = None  # of the summary that the page shows there
    seen: Label | None = None  # the label that it shows
    label: Label = Label()
    change: int = 0
    reader: str = ""


def labels_json(queries: Queries, row: int | None) -> Json:
    store = queries.store
    log, systems = store.labels.log(), () if row is None else store.manifest.systems
    labels = {system: queries.labels.at(row or 0, system, log).model_dump() for system in systems}
    return {"revision": log.revision, "row": row, "labels": labels}


def deal(view: View, queries: Queries, asked: Json) -> int | None:
    """The row to open in place of the open one, if any: `deal` asks for the "next" or the "first" that nobody has."""
    holds, reader, wanted = queries.labels.holds, str(asked.get("reader")), asked.get("deal")
    if not (view.look.queue and view.look.section == "curate"):
        holds.release(reader)
        return None
    system, cut = view.selection.systems[0], cut_of(view, queries)
    order, rows = queue(queries, cut), waiting(queries, cut)
    row = view.look.open[0] if view.look.open else -1
    # A new page on another's example gets its own. One that has stepped there may stay.
    stays = not wanted and row in order
    if stays and (row not in rows or holds.take(reader, system, [row]) is not None or holds.has_dealt_to(reader)):
        return None
    passed_over = order[: np.argmax(order == row) if wanted == "next" else 0]
    dealt = holds.take(reader, system, map(int, rows), passed_over)
    return next(map(int, rows), None) if dealt is None else dealt  # the last ones are shared


def label_routes(queries: Queries) -> Blueprint:
    """Each answers with the labels that the open example has afterwards."""
    api = Blueprint("labels", __name__)

    def asked() -> _Request:
        try:
            return _Request.model_validate(request.get_json())
        except ValidationError:
            raise SummLensError("That is no label.") from None

    def changing(own: _Request, change: Callable[[int, str], Json]) -> Json:
        if own.open is None:
            raise SummLensError("No example is open.")
        row, system = own.open
        fingerprint = queries.labels.anchors(system).fingerprint(row)
        if fingerprint is None or own.fingerprint not in (None, str(fingerprint)):
            raise SummLensError("That summary is no longer at this place in the store. Reload the page.")
        try:
            answer = change(row, system)
        except ConflictError as conflict:
            answer = {"error": str(conflict)}
        return answer | labels_json(queries, row)

    @api.post("/labels")
    def labels() -> Json:
        own = asked()
        return labels_json(queries, own.open[0] if own.open else None)

    @api.post("/label")
    def label() -> Json:
        own = asked()

        def save(row: int, system: str) -> Json:
            return {"change": max(queries.labels.change(system, {row: own.label}, own.seen), default=0)}

        return changing(own, save)

    @api.post("/undo")
    def undo() -> Json:
        own = asked()

        def take_back(row: int, system: str) -> Json:
            queries.labels.undo(row, system, own.change)
            return {}

        return changing(own, take_back)

    @api.post("/leave")
    def leave() -> Json:
        queries.labels.holds.release(asked().reader)
        return {}

    return api
