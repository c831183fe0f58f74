"""Every system on the selection."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.figures import Figure
from summlens.dashboard.systems import tables
from summlens.dashboard.systems.charts import copying_figure
from summlens.dashboard.systems.choice import PAIR_FIELDS, chosen_pair, measured
from summlens.dashboard.view import View
from summlens.dashboard.widgets import attributes, button, put
from summlens.pipeline.analysis.answer import best_first
from summlens.pipeline.analysis.compared import headline_metrics, own_metrics
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import figures, rating_agreements
from summlens.pipeline.basics.strict import Strict

FIELDS = (*PAIR_FIELDS, "figures")
OUTPUTS = ("systems-table.children", "support-by-copying.figure", "agreement.children", "copying.hidden")


class _Shown(Strict):
    figures: str = ""


def render(view: View, queries: Queries) -> tuple[list[Component], Figure, list[Component], bool]:
    manifest, selection, metrics = queries.store.manifest, measured(view, queries), headline_metrics(queries)
    systems = best_first(figures(queries, selection, metrics)["systems"])
    parts: list[Component] = []
    if kinds := tables.kinds_of_table(systems, own_metrics(queries)):
        shown = asked if (asked := view.read(_Shown).figures) in kinds else next(iter(kinds))
        tabs = [button(kind, put("figures", value=kind), kind="", pressed=kind == shown) for kind in kinds]
        parts = [
            html.Div(tabs, className="btn-group segments", role="group", **attributes(aria_label="Figures")),
            tables.systems_table(manifest, systems, shown, kinds[shown]),
            *tables.left_out_notes({system: row["left_out"] for system, row in systems.items()}, kinds[shown]),
        ]
    return (
        parts,
        copying_figure(queries, selection, chosen_pair(view, queries) or ()),
        tables.agreement_tables(manifest, rating_agreements(queries, selection, metrics)),
        not queries.has_quadrants(),
    )
