"""The ways to mend, each with its effect on the kept examples."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.curate.cutting import mean_heads, measured
from summlens.dashboard.curate.rules import MENDING_FIELDS, Curating, cut_of
from summlens.dashboard.view import CUT_FIELDS, View
from summlens.dashboard.widgets import attributes, button, number, put, toggle
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.curate.effects import Effect, effect, offers, to_sample, unmended
from summlens.pipeline.curate.mending import TRIMMED, Mend
from summlens.pipeline.curate.rescoring import Draft

FIELDS = (*CUT_FIELDS, *MENDING_FIELDS, "estimate")
OUTPUTS = ("mending.children",)

_HOW_TO_CORRECT = "To correct a summary, open it and press Try a correction."


def _offers(view: View, queries: Queries) -> list[Mend]:
    cut = cut_of(view, queries)
    return offers(queries, cut, cut.recipe.corrections)


def to_score(view: View, queries: Queries) -> list[Draft]:
    """What the page is waiting for."""
    own = view.read(Curating)
    return [draft for mend in _offers(view, queries) for draft in _wanted(mend, own)]


def _wanted(mend: Mend, own: Curating) -> tuple[Draft, ...]:
    """Trimmed summaries are scored only when asked for: they can be many."""
    if mend.how != TRIMMED or own.trim:
        return mend.waiting
    return to_sample(mend) if own.estimate else ()


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    cut, own, names = cut_of(view, queries), view.read(Curating), measured(queries)
    if not (mends := _offers(view, queries)):
        return ([html.P(f"There is nothing to trim or replace. {_HOW_TO_CORRECT}", className="rule")],)

    rows = [html.Tr([html.Th("Not mended", scope="row"), *_cells(unmended(cut), names)])]
    notes = ["Each row is the kept examples with that way alone. Press one to apply it.", _HOW_TO_CORRECT]
    for mend in mends:
        found = effect(cut, mend)
        if found.estimated_from is None or (found.estimated_from and not to_sample(mend)):
            cells = _cells(found, names)
        else:
            action: Any = "Scoring…" if _wanted(mend, own) else button("Show the effect", put("estimate", value=True))
            cells = [html.Td([f"Up to {len(mend.drafts):,}. ", action], colSpan=2 + len(names))]
        if found.estimated_from and not to_sample(mend):
            notes.append(f"Trimming is estimated from {found.estimated_from:,} summaries, drawn at random.")
        rows.append(html.Tr([html.Th(_switch(mend, own), scope="row"), *cells]))

    head = html.Tr([html.Td(), *(html.Th(name, className="number") for name in ("mended", "kept")), *mean_heads(names)])
    table = html.Table([html.Thead(head), html.Tbody(rows)], className="figures")
    waiting = sum(len(_wanted(mend, own)) for mend in mends)
    said = html.P(" ".join(notes), className="rule", **attributes(data_waiting=waiting or None))
    return ([html.Div(table, className="table-responsive"), said],)


def _cells(found: Effect, names: list[str]) -> list[Component]:
    about = "≈" if found.estimated_from else ""
    texts = [about + number(found.mended), about + number(found.kept), *(number(found.means[name]) for name in names)]
    return [html.Td(text, className="number") for text in texts]


def _switch(mend: Mend, own: Curating) -> Component:
    if mend.system:
        tip = f"Where the summary is unsupported and that of {mend.system} is supported, take that one."
        label = ["From ", html.Bdi(mend.system)]
        return button(
            label, toggle("replace_from", value=mend.system), pressed=mend.system in own.replace_from, tip=tip
        )
    if mend.how == TRIMMED:
        tip = "Take the unsupported sentences out of a summary of several, where the rest is supported."
        return button("Trim sentences", put("trim", value=not own.trim or None), pressed=own.trim, tip=tip)
    is_on, tip = not own.no_corrections, "Take the corrections that were saved."
    return button("Corrections", put("no_corrections", value=is_on or None), pressed=is_on, tip=tip)
