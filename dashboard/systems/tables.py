"""A report's figures as tables, for the Systems page and the HTML report."""

import re
from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.widgets import attributes
from summlens.pipeline.analysis.answer import estimate_of, mean_and_ends, sign
from summlens.pipeline.analysis.compared import CONTENT, RATE, SHARES, title
from summlens.pipeline.analysis.unscored import LeftOut, sentences
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.store.manifest import Manifest

_KINDS = {
    "Faithfulness": (RATE, "semantic", "flagged"),
    "Copying and length": ("lexical", "summary_words", "missing"),
    "Content": (*CONTENT, "rouge1", "rouge2", "rougeL"),
}
_UNFOLDED = 3  # notes on what is left out


def table(head: Sequence[Component], rows: Sequence[Sequence[Component]], label: str) -> Component:
    """Where it is wider than the page, it scrolls, by the keyboard too."""
    parts = [html.Thead(html.Tr(list(head))), html.Tbody([html.Tr(list(cells)) for cells in rows])]
    whole = html.Table(parts, className="figures")
    return html.Div(whole, className="table-responsive", tabIndex=0, role="group", **attributes(aria_label=label))


def metric_heading(manifest: Manifest, name: str, **more: Any) -> Component:
    info = SHARES.get(name) or manifest.metrics.get(name)
    better = f" {info.better.capitalize()} is better." if info and info.better != "neither" else ""
    tip = info.meaning.replace("`", "") + better if info else None
    breakable = [part for piece in re.split("(?<=_)", title(name)) for part in (piece, html.Wbr())]
    return html.Th(breakable, **more, **attributes(data_tip=tip))


def estimate_cell(estimate: Json | None, metric: str, *, signed: bool = False, left_out: int = 0) -> Component:
    """A difference is bold where its interval leaves out 0."""
    mean, ends = mean_and_ends(estimate, metric, signed=signed) if estimate else ("–", "")
    if estimate and estimate["low"] == estimate["high"]:
        ends = ""
    small = [html.Small(text) for text in (ends, f"{left_out:,} left out" if left_out else "") if text]
    return html.Td([mean, *small], className="number clear" if signed and sign(estimate) else "number")


def kinds_of_table(systems: Json, own_metrics: Sequence[str]) -> dict[str, list[str]]:
    """By title, the metrics that have a value or whose lack needs explaining."""

    def is_shown(name: str, row: Json) -> bool:
        reasons = row["left_out"].get(name)
        is_explained = reasons and "empty_source" not in reasons  # the sentences tell of a store without sources
        return bool(row["missing"] if name == "missing" else estimate_of(row, name) or is_explained)

    kinds = {
        kind: [name for name in names if any(is_shown(name, row) for row in systems.values())]
        for kind, names in (_KINDS | {"Your metrics": tuple(own_metrics)}).items()
    }
    return {kind: names for kind, names in kinds.items() if names}


def systems_table(manifest: Manifest, systems: Json, kind: str, metrics: Sequence[str]) -> Component:
    has_shares = "semantic" in metrics
    head = [html.Th("system"), *(metric_heading(manifest, name, className="number") for name in metrics)]
    rows = []
    for system, row in systems.items():
        cells: list[Component] = [html.Th([html.Bdi(system), html.Small(f"n = {row['summaries']:,}")], scope="row")]
        for name in metrics:
            left_out = sum(row["left_out"].get(name, {}).values())
            cells.append(estimate_cell(estimate_of(row, name), name, left_out=left_out))
        rows.append([*cells, html.Td(_shares(row["quadrants"]))] if has_shares else cells)
    return table([*head, html.Th("quadrants, %", className="quadrants")] if has_shares else head, rows, kind)


def _shares(quadrants: dict[str, float]) -> list[Component]:
    shares = [(name, quadrants[name]) for name in reversed(NAMES) if quadrants]
    parts = [html.I(className=name, style={"flex": f"{share:.4f}"}) for name, share in shares]
    numbers = [html.Span(f"{100 * share:.0f}", className=f"marked {name}", title=name) for name, share in shares]
    return [html.Div(parts, className="stack"), html.Small(numbers, className="shares")]


def left_out_notes(gaps: dict[str, LeftOut], metrics: Sequence[str]) -> list[Component]:
    """`gaps` are by what each note begins with."""
    shown = [name for name in metrics if name != "flagged"]  # it leaves out what `semantic` does
    notes = [
        html.P([html.Bdi(whose), f" – {line}"] if whose else line, className="note")
        for whose, own in gaps.items()
        for line in sentences({name: own[name] for name in shown if name in own})
    ]
    if len(notes) <= _UNFOLDED:
        return list(notes)
    return [html.Details([html.Summary(f"What is left out: {counted(len(notes), 'note')}"), *notes])]


def differences_table(what: str, rows: Sequence[tuple[Component, Json, str]]) -> Component:
    """Each row has its heading, a difference, and that difference's metric."""
    names = ("B minus A", "B higher", "tied", "B lower")
    head = [html.Th(what), *(html.Th(name, className="number") for name in names)]
    return table(head, [[first, *_difference_cells(own, metric)] for first, own, metric in rows], "Differences")


def _difference_cells(own: Json, metric: str) -> list[Component]:
    mean = estimate_cell(own, metric, signed=True)
    if metric == RATE:
        return [mean, html.Td(html.Small(f"from {counted(own['n'], 'checked pair')}"), className="number", colSpan=3)]
    counts = own["higher"], own["n"] - own["higher"] - own["lower"], own["lower"]
    return [mean, *(html.Td(f"{count:,}", className="number") for count in counts)]


def groups_table(manifest: Manifest, by: str, groups: Json, metrics: Sequence[str]) -> Component:
    rows = [(name, system, row) for name, group in groups.items() for system, row in group["systems"].items()]
    known = [name for name in metrics if any(estimate_of(row, name) for *_, row in rows)]
    head = [html.Th(by), html.Th("system"), *(metric_heading(manifest, name, className="number") for name in known)]
    cells = [
        [
            html.Th([html.Bdi(group), html.Small(f"n = {row['summaries']:,}")], scope="row"),
            html.Th(html.Bdi(system), scope="row"),
            *(estimate_cell(estimate_of(row, name), name) for name in known),
        ]
        for group, system, row in rows
    ]
    return table(head, cells, f"By {by}")


def agreement_tables(manifest: Manifest, agreements: Json) -> list[Component]:
    head = [html.Th("score"), *(html.Th(t, className="number") for t in ("between summaries", "n", "between systems"))]
    parts: list[Component] = []
    for rating, found in agreements.items():
        rows = [
            [
                metric_heading(manifest, name, scope="row"),
                estimate_cell(own, "correlation", signed=True),
                html.Td(f"{own['n']:,}", className="number"),
                html.Td("–" if (rho := own["between_systems"]) is None else f"{rho:+.3f}", className="number"),
            ]
            for name, own in found.items()
        ]
        heading: list[str | Component] = [
            "Agreement with ",
            html.Bdi(title(rating)),
            html.Small("Spearman's correlation"),
        ]
        parts += [html.H2(heading), table(head, rows, f"Agreement with {title(rating)}")]
    return parts
