"""Moving through the random queue, on Curate and on Systems."""

import numpy as np

from summlens.dashboard.curate.rules import cut_of
from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.curate.audit import is_labelled, queue, queue_of_systems
from summlens.pipeline.text.text import Ints


def queue_keys(view: View, queries: Queries) -> Ints:
    if view.look.section == "curate":
        return queries.index.key(queue(queries, cut_of(view, queries)), view.selection.systems[0])
    return queue_of_systems(queries, view.selection.systems or tuple(queries.store.manifest.systems))


def step_in_queue(view: View, queries: Queries, asked: Json, by: int) -> Json | None:
    """What to open and where that stands; None outside the queue. `deal` asks for the "next" or "first" free one."""
    holds, reader, wanted = queries.labels.holds, str(asked.get("reader")), asked.get("deal")
    if not (view.look.queue and view.look.section in ("curate", "systems")):
        holds.release(reader)
        return None
    keys = queue_keys(view, queries)
    if not len(keys):
        return {"total": 0, "place": None, "open": None}
    waiting = keys[~is_labelled(queries, keys)]
    key = queries.index.key(*view.look.open) if view.look.open else -1
    place = int(np.argmax(keys == key))
    # A new page on another's summary gets its own. One that has stepped there may stay.
    stays = key in keys and not wanted
    stays = stays and (key not in waiting or holds.take(reader, [key]) is not None or holds.has_dealt_to(reader))
    if stays:
        place = min(max(place + by, 0), len(keys) - 1)
    elif len(waiting):
        dealt = holds.take(reader, map(int, waiting), keys[:place] if wanted == "next" else ())
        place = int(np.argmax(keys == (waiting[0] if dealt is None else dealt)))  # the last ones are shared
    key = int(keys[place])
    return {"total": len(keys), "place": place, "key": key, "open": queries.index.row_and_system(key)}
