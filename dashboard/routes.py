"""JSON for what must not wait for Dash's renderer: previews, the comparison, steps and exports."""

from dataclasses import replace

import numpy as np
from flask import Blueprint, request

from summlens.dashboard.curate.dealing import step_in_queue
from summlens.dashboard.curate.labelling import label_routes, labels_json
from summlens.dashboard.curate.routes import curate_routes
from summlens.dashboard.curate.twins import twins_json
from summlens.dashboard.explore import table
from summlens.dashboard.page import status_of
from summlens.dashboard.parts import Page
from summlens.dashboard.trial.routes import trial_routes
from summlens.dashboard.view import View, view_of
from summlens.dashboard.widgets import written_values
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.search import found_in
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json

_PREVIEW = 400


def example_json(queries: Queries, selection: Selection, row: int, system: str) -> Json:
    index, manifest = queries.index, queries.store.manifest
    manifest.place_of(system)
    found, said = queries.store.example(row), labels_json(queries, row)
    keys = [index.key(row, own["system"]) for own in found["summaries"]]
    measured = [name for name, metric in manifest.metrics.items() if metric.origin != "example"]
    scores = queries.rows(selection, keys, list(dict.fromkeys([*measured, selection.x, selection.y])))
    in_summary, in_source = (selection.search, "") if selection.search_in == "summary" else ("", selection.search)
    found["summaries"] = [
        own
        | _with_written(score)
        | {"searched": found_in(score["summary"], in_summary)}
        | {"verdict": said["verdicts"][own["system"]]}
        | {"label": said["labels"][own["system"]], "fingerprint": str(score["fingerprint"])}
        for own, score in zip(found["summaries"], scores, strict=True)
    ]
    del found["records"], found["record_numbers"]
    against = "reference" if queries.lacks_sources() and found["references"] else "source"
    return found | {
        "revision": said["revision"],
        "searched": found_in(found["document"], in_source),
        "against": against,
        "twins": twins_json(queries, row, system),
    }


def _with_written(row: Json) -> Json:
    return row | {"written": written_values(row["values"], row["lines"])}


def _opening(view: View, row: int) -> View:
    return replace(view, look=view.look.model_copy(update={"open": (row, view.selection.systems[0])}))


def routes(queries: Queries, models: dict[str, str], pages: list[Page]) -> Blueprint:
    """Each takes the view as its JSON body."""
    api = Blueprint("api", __name__)
    api.register_blueprint(trial_routes(queries, models))
    api.register_blueprint(label_routes(queries))
    api.register_blueprint(curate_routes(queries))
    index, orders = queries.index, {page.name: page.order for page in pages if page.order}

    def body() -> Json:
        state = request.get_json()
        return state if isinstance(state, dict) else {}

    def view() -> View:
        return view_of(body(), queries)

    def opened() -> tuple[int, str]:
        if (own := view().look.open) is None:
            raise SummLensError("No example is open.")
        return own

    def summary_at(selection: Selection, key: int) -> Json:
        for row in queries.rows(selection, [key], [selection.x, selection.y]):
            return row
        raise SummLensError("That summary is not in this store.")

    @api.errorhandler(SummLensError)
    def refuse(error: SummLensError) -> Json:
        return {"error": str(error)}

    @api.post("/status")
    def status() -> Json:
        """A page draws everything again when this changes."""
        return status_of(queries.store)

    @api.post("/prepare-search")
    def prepare_search() -> Json:
        """The first search is the slow one, so one is made while the user still types."""
        queries.count(Selection(search="\N{OBJECT REPLACEMENT CHARACTER}", search_in=view().selection.search_in))
        return {}

    @api.post("/preview/<int(max=2147483647):key>")
    def preview(key: int) -> Json:
        row = summary_at(view().selection, key)
        summary = row["summary"] or ""
        return _with_written(row) | {"summary": f"{summary[:_PREVIEW]}…" if len(summary) > _PREVIEW else summary}

    @api.post("/example")
    def example() -> Json:
        return example_json(queries, view().selection, *opened())

    @api.post("/step/<int(signed=True):by>")
    def step(by: int) -> Json:
        """Where the open summary stands in the selection, after moving by so many. From outside, it is the first."""
        current = view()
        opened = current.look.open
        if current.look.section == "curate" and opened:  # only the cut's own system has a place in it
            current = _opening(current, opened[0])
        if queued := step_in_queue(current, queries, body(), by):
            return queued
        keys = orders.get(current.look.section, table.order)(current, queries)
        place = None
        if current.look.open and len(places := np.flatnonzero(keys == index.key(*current.look.open))):
            place = min(max(int(places[0]) + by, 0), len(keys) - 1)
        elif len(keys) and (by or not current.look.open):
            place = 0
        stays = opened and not (by or body().get("follow"))  # a card that was chosen
        own = opened if stays else current.look.open
        if place is None:
            return {"total": len(keys), "place": None, "open": own}
        key = int(keys[place])
        own = own if own and not by else index.row_and_system(key)
        found: Json = {"open": own, "key": key, "place": place, "total": len(keys)}
        if current.look.section == "explore":
            found |= {"page": place // table.PAGE_SIZE, "pile": _pile(current, key)}
        return found

    def _pile(current: View, key: int) -> Json | None:
        """The summaries that lie on the very same point, where a click can reach only one."""
        selection = current.selection
        point = summary_at(selection, key)["values"]
        if None in point.values():
            return None
        for name, value in point.items():
            selection = selection.within(name, value, value)
        count = queries.count(selection)
        return {"count": count, "ranges": selection.ranges} if count > 1 else None

    return api
