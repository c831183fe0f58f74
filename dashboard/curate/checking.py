"""The random queue, and what its labels say of the filter."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.curate.rules import cut_of
from summlens.dashboard.view import CUT_FIELDS, View
from summlens.dashboard.widgets import attributes, button, put
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.curate.audit import MIN_OF_EACH, Progress, Share, audit

FIELDS = (*CUT_FIELDS, "queue")
OUTPUTS = ("audit.children",)


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    cut = cut_of(view, queries)
    found = audit(queries, cut)
    parts = [queue_controls(view, found.progress)]
    parts += _share("Precision", found.precision, "Unfaithful among the dropped")
    parts += _share("Recall", found.recall, "Dropped among the unfaithful")
    if found.threshold is not None and len(cut.ranked):
        share = round(100 * float(np.mean(cut.columns["semantic"][cut.ranked] >= found.threshold)))
        apply = button(f"Keep {share}%", put("share", value=share), put("balanced"))
        parts.append(
            html.Div([f"Your labels are best parted at a support of {found.threshold:.2f}.", apply], className="rule")
        )
    elif found.labelled:
        parts.append(
            html.P(f"A threshold is suggested once there are {MIN_OF_EACH} labels of each kind.", className="rule")
        )
    return (parts,)


def queue_controls(view: View, progress: Progress) -> Component:
    actions = [button("Stop labelling", put("queue"), pressed=True)] if view.look.queue else []
    if not progress.is_finished:
        label = "Go to the first without a label" if view.look.queue else "Label random examples"
        actions.append(html.Button(label, className="btn chip", **attributes(data_deal=True)))
    count = f"{len(progress.counted):,} labelled at random"
    count += f", {progress.skipped:,} skipped." if progress.skipped else "."
    if progress.beyond:
        count += f" {progress.beyond:,} more will count once fewer before them are skipped."
    return html.Div([*actions, f"{count} Examples that you pick do not count here."], className="rule")


def _share(name: str, share: Share, of_what: str) -> list[Component]:
    if not share.total:
        return []
    low, high = share.interval
    detail = f" ({low:.0%} to {high:.0%}). {of_what}: {share.hits:,} of {share.total:,}."
    return [html.P([html.B(f"{name} {share.hits / share.total:.0%}"), detail])]
