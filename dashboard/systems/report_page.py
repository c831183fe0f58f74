"""The report as one HTML file."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.explore import scatter
from summlens.dashboard.overview.layout import still as overview
from summlens.dashboard.page import about
from summlens.dashboard.standalone import charted_page, example_section
from summlens.dashboard.systems import tables
from summlens.dashboard.systems.charts import COPYING_HINT, copying_figure, intervals_figure, intervals_height
from summlens.dashboard.systems.opening import answer_paragraphs, paragraphs
from summlens.dashboard.systems.paired import side_by_side
from summlens.dashboard.view import View, view_of
from summlens.dashboard.widgets import chart
from summlens.pipeline.analysis.answer import CAPTIONS, best_first, estimate_of, ranking, written
from summlens.pipeline.analysis.compared import RATE, headline_metrics
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.systems import Pairing
from summlens.pipeline.basics.shapes import Json

_WORST = 3  # examples for each system, while the systems are few
_FEW_SYSTEMS = 8


def report_page(queries: Queries, report: Json) -> str:
    manifest, compared = queries.store.manifest, report.get("comparison")
    view = view_of({"systems": list(report["systems"])}, queries)
    pair = (compared["first"], compared["second"]) if compared else ()
    body = [
        html.H1(["SummLens report: ", html.Bdi(manifest.name)]),
        html.P(about(manifest), className="rule"),
        *(html.P(note, className="note") for note in manifest.notes),
        *_opening(report, pair),
        *(_pair(Pairing(queries, view.selection, *pair), report) if pair else ()),
        *_every_system(queries, report),
        _maps(queries, view, pair),
        html.H2("Overview of the dataset"),
        *overview(view, queries),
        *_worst_examples(queries, list(best_first(report["systems"]))),
        html.H2("Signature"),
        html.Code(manifest.signature_line, id="signature"),
        html.P(manifest.models_line, className="rule"),
    ]
    return charted_page(queries, body)


def _opening(report: Json, pair: tuple[str, ...]) -> list[Component]:
    parts: list[Component] = []
    if (failures := report.get("gate")) is not None:
        outcome = html.B("The gate failed." if failures else "The gate passed.")
        kind = "failed" if failures else "passed"
        parts.append(html.Div([outcome, *paragraphs(failures)], className=f"gate {kind}"))
    halves = [html.Div(answer_paragraphs(report["answer"]), id="answer")]
    if (ranked := ranking(report["systems"])).estimates:
        caption = html.P(f"{CAPTIONS[ranked.metric]}, with 95% intervals", className="rule")
        frame = {"height": f"{intervals_height(ranked)}px"}
        intervals = chart("intervals", intervals_figure(ranked, pair))
        halves.append(html.Div([caption, html.Div(intervals, id="intervals-frame", style=frame)]))
    return [*parts, html.Div(halves, className="halves")]


def _pair(pairing: Pairing, report: Json) -> list[Component]:
    compared = report["comparison"]
    parts: list[Component] = [html.H2("The pair, on the same examples")]
    parts += side_by_side(pairing, compared, headline_metrics(pairing.queries), clickable=False)
    if claims := compared["worst_claims"]:
        parts += [
            html.H3("Where B falls furthest behind A"),
            html.Ul(list(map(_claim, claims)), className="worst-claims"),
        ]
    groups = {name: group["comparison"] for name, group in report.get("groups", {}).items()}
    for metric in [name for name in CAPTIONS if estimate_of(compared, name)][: 2 if RATE in compared else 1]:
        rows = [
            (html.Th(html.Bdi(name), scope="row"), own, metric)
            for name, group in groups.items()
            if (own := estimate_of(group, metric))
        ]
        if rows:
            parts += [html.H3(f"B minus A in {metric}"), tables.differences_table(report["by"], rows)]
    return parts


def _claim(claim: Json) -> Component:
    change = " to ".join(written(claim[side], claim["metric"]) for side in ("first", "second"))
    where = html.Small([html.Bdi(claim["id"]), f" · {claim['metric']} {change} · {claim.get('verdict') or 'summary'}"])
    evidence = [html.P(["Closest in the source: ", html.Bdi(text)]) for text in claim.get("evidence", ())]
    return html.Li([where, html.P(claim["text"], className="claim-text", dir="auto"), *evidence])


def _every_system(queries: Queries, report: Json) -> list[Component]:
    manifest, systems, metrics = queries.store.manifest, best_first(report["systems"]), headline_metrics(queries)
    kinds = [
        html.Div([html.H3(kind), tables.systems_table(manifest, systems, kind, names)], className="kind")
        for kind, names in tables.kinds_of_table(systems, list(report["own_metrics"])).items()
    ]
    parts = [
        html.H2(["Every system", html.Small("means, with 95% intervals")]),
        html.Div(kinds, className="halves"),
        *tables.left_out_notes({system: row["left_out"] for system, row in systems.items()}, metrics),
    ]
    if groups := report.get("groups"):
        by = report["by"]
        parts += [html.H2(["By ", html.Bdi(by)]), tables.groups_table(manifest, by, groups, [RATE, *metrics])]
    return [*parts, *tables.agreement_tables(manifest, report.get("agreement", {}))]


def _maps(queries: Queries, view: View, pair: tuple[str, ...]) -> Component:
    figure, caption = scatter.still(view, queries)
    charts = [html.Div([html.H2("The map"), chart("map", figure), html.Div(caption, id="scatter-caption")])]
    if queries.has_quadrants():
        copying = chart("support-by-copying", copying_figure(queries, view.selection, pair))
        charts.append(html.Div([html.H2("Support against copying"), copying, html.P(COPYING_HINT, className="rule")]))
    return html.Div(charts, className="halves")


def _worst_examples(queries: Queries, systems: list[str]) -> list[Component]:
    """Of many systems there is one each, folded away."""
    has_support, are_few = queries.has_quadrants(), len(systems) <= _FEW_SYSTEMS
    metric, worst = ("semantic", "least supported") if has_support else ("lexical", "least copied")
    if queries.lacks_sources():
        metric, worst = "rouge1", "least reference-like"
    parts: list[Component] = []
    for system in systems:
        keys = queries.ordered(Selection(systems=(system,), ranges={metric: (None, None)}), metric, False)
        places = map(queries.index.row_and_system, keys[: _WORST if are_few else 1].tolist())
        if examples := [example_section(queries, *place, alone=True) for place in places]:
            parts.append(html.Details([html.Summary(html.Bdi(system)), *examples], open=are_few, className="worst"))
    return [html.H2(f"The {worst} summaries"), *parts] if parts else []
