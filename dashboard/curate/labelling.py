"""The routes behind the label keys."""

from collections.abc import Callable

from flask import Blueprint, request
from pydantic import BaseModel, ValidationError

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.row_labels import ConflictError
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.store.labels import Label


class _Request(BaseModel):
    open: tuple[int, str] | None = None
    fingerprint: str | None = None  # of the summary that the page shows there
    seen: Label | None = None  # the label that it shows
    label: Label = Label()
    change: int = 0
    reader: str = ""
    in_queue: bool = False


def labels_json(queries: Queries, row: int | None) -> Json:
    store = queries.store
    log, systems = store.labels.log(), () if row is None else store.manifest.systems
    labels = {system: queries.labels.at(row or 0, system, log).model_dump() for system in systems}
    verdicts = {system: queries.verdicts.shown(row or 0, system) for system in systems}
    revision = log.revision + queries.verdicts.table.log().revision[0]
    return {"revision": revision, "row": row, "labels": labels, "verdicts": verdicts}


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
            if own.in_queue and own.label.faithful is not None:
                queries.verdicts.draw(system, [row], "person")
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
