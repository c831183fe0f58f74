"""Which systems the page compares, and by what."""

from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.pipeline.analysis.answer import CAPTIONS
from summlens.pipeline.analysis.compared import SHARES, expected_metrics
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import Pair, figures, leading_pair
from summlens.pipeline.analysis.selection import Selection

# The rates change while the queue is open, so they are drawn again when it closes.
PAIR_FIELDS = (*SELECTION_FIELDS, "first", "second", "queue")


def pressed(view: View, queries: Queries) -> list[str]:
    """In the store's order, whichever chip was pressed first."""
    systems = queries.store.manifest.systems
    return [system for system in systems if system in (view.selection.systems or systems)]


def measured(view: View, queries: Queries) -> Selection:
    """Without a quadrant cell's filter, which picks examples by their outcome and so would decide any difference."""
    return view.selection.without("transition").model_copy(update={"systems": tuple(pressed(view, queries))})


def chosen_pair(view: View, queries: Queries) -> Pair | None:
    """Always two of the pressed systems: those asked for, or else the leading two before any other filter."""
    candidates, cell = pressed(view, queries), view.selection.transition
    if len(candidates) < 2:
        return None
    asked = zip((view.look.first, view.look.second), cell.systems if cell else (None, None), strict=True)
    first, second = (next((name for name in names if name in candidates), None) for names in asked)
    if first and second and first != second:
        return first, second
    ranked_by = [name for name in expected_metrics(queries) if name in CAPTIONS]
    leading = leading_pair(figures(queries, Selection(systems=tuple(candidates)), ranked_by)["systems"]) or ()
    second = second or next(name for name in (*leading[::-1], *candidates[::-1]) if name != first)
    return next(name for name in (first, *leading, *candidates) if name and name != second), second


def sortable(queries: Queries) -> list[str]:
    """The metrics that a summary can get worse in."""
    return [name for name in expected_metrics(queries) if name not in SHARES]


def chosen_metric(view: View, queries: Queries) -> str:
    known = queries.computed()
    return view.look.metric or next((name for name in CAPTIONS if name in known), "summary_words")
