"""JSON for what must not wait for Dash's renderer: previews, the comparison, and stepping through the selection."""

from typing import Any

from flask import Blueprint, request

from summlens.dashboard.table import PAGE_SIZE, place_of
from summlens.dashboard.view import View, parse_view
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.queries import Queries

Json = dict[str, Any]

_PREVIEW = 400


def routes(queries: Queries) -> Blueprint:
    """Each takes the view as its JSON body."""
    api = Blueprint("api", __name__, url_prefix="/api")
    index = queries.index

    def view() -> View:
        state = request.get_json()
        return parse_view(state if isinstance(state, dict) else {}, index.store.manifest)

    @api.errorhandler(SummLensError)
    def refuse(error: SummLensError) -> Json:
        return {"error": str(error)}

    @api.post("/preview/<int(max=2147483647):key>")
    def preview(key: int) -> Json:
        selection = view().selection
        rows = queries.rows(selection, [key], [selection.x, selection.y])
        if not rows:
            raise SummLensError("That summary is not in this store.")
        summary = rows[0]["summary"] or ""
        return rows[0] | {"summary": summary[:_PREVIEW] + "…" * (len(summary) > _PREVIEW)}

    @api.post("/example")
    def example() -> Json:
        current = view()
        if not current.look.open:
            raise SummLensError("No example is open.")
        row, system = current.look.open
        index.key(row, system)
        found = index.store.example(row)
        keys = [index.key(row, own["system"]) for own in found["summaries"]]
        names = list(dict.fromkeys([*METRICS, current.selection.x, current.selection.y]))
        scores = queries.rows(current.selection, keys, names)
        found["summaries"] = [own | score for own, score in zip(found["summaries"], scores, strict=True)]
        del found["record"]
        return found

    @api.post("/step/<int(signed=True):by>")
    def step(by: int) -> Json:
        """Where the open summary stands in the selection, after moving by so many. From outside, it is the first."""
        current = view()
        keys, place = place_of(current, queries)
        if place is not None:
            place = min(max(place + by, 0), len(keys) - 1)
        elif len(keys) and (by or not current.look.open):
            place = 0
        if place is None:
            return {"total": len(keys), "place": None}
        key = int(keys[place])
        found = {"open": index.row_and_system(key), "place": place, "page": place // PAGE_SIZE}
        return found | {"total": len(keys), "pile": _pile(current, key)}

    def _pile(current: View, key: int) -> Json | None:
        """The summaries that lie on the very same point, where a click can reach only one."""
        selection = current.selection
        point = queries.rows(selection, [key], [selection.x, selection.y])[0]["values"]
        if None in point.values():
            return None
        for name, value in point.items():
            selection = selection.within(name, value, value)
        count = queries.count(selection)
        return {"count": count, "ranges": selection.ranges} if count > 1 else None

    return api
