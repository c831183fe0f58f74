"""A report as tables of text, which the terminal, Markdown and LaTeX all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from summlens.pipeline.analysis.systems import AT_EQUAL_COPYING, HEADLINE
from summlens.pipeline.analysis.unscored import LeftOut, alike
from summlens.pipeline.basics.quadrants import NAMES

LEXICAL_MEANS = ("lexical", "coverage", "density", "compression", "rouge1")

Report = dict[str, Any]  # as `Store.report` gives it


@dataclass(frozen=True)
class Sheet:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    words: int = 1  # how many of the first columns hold words, and so are set to the left


def report_sheets(report: Report) -> list[Sheet]:
    systems, sheets = report["systems"], []
    for names in (HEADLINE[:2], HEADLINE[2:5], HEADLINE[5:]):
        if known := [name for name in names if any(name in row["means"] for row in systems.values())]:
            form = ".1f" if "summary_words" in known else ".3f"
            rows = [
                [system, *(_with_interval(row["means"].get(name), form) for name in known)]
                for system, row in systems.items()
            ]
            sheets.append(Sheet(["system", *known], rows))
    sheets += overview(systems, HEADLINE)
    if paired := report.get("comparison"):
        rows = [
            [name, _with_interval(own, "+.3f"), *(f"{own[count]:,}" for count in ("n", "higher", "lower"))]
            for name, own in differences(paired).items()
            if name in (*HEADLINE, AT_EQUAL_COPYING)
        ]
        title = f"{paired['second']} less {paired['first']}, on the examples that they share:"
        sheets.append(Sheet(["metric", "difference", "n", "higher", "lower"], rows, title))
        if gaps := _gaps(paired["left_out"], HEADLINE):
            sheets.append(Sheet(["metrics", "why", "pairs"], gaps, "Left out of the differences:", words=2))
    return sheets


def differences(comparison: dict[str, Any]) -> dict[str, Any]:
    """The headline metrics first."""
    own: dict[str, Any] = comparison["differences"]
    equal = {AT_EQUAL_COPYING: comparison["at_equal_copying"]} if comparison["at_equal_copying"] else {}
    return {name: own[name] for name in HEADLINE if name in own} | equal | own


def overview(systems: dict[str, Any], also_shown: Sequence[str] = ()) -> list[Sheet]:
    """Quadrant shares, or lexical means where there are no quadrants, and what is left out of all that is shown."""
    has_quadrants = any(row["quadrants"] for row in systems.values())
    rows = []
    for system, row in systems.items():
        means = row["means"]
        if has_quadrants:
            cells = [f"{row['quadrants'][name]:.0%}" if row["quadrants"] else "-" for name in NAMES[::-1]]
        else:
            cells = [f"{means[name]['mean']:.2f}" if name in means else "-" for name in LEXICAL_MEANS]
        scored = means.get("semantic" if has_quadrants else "lexical", {"n": 0})["n"]
        rows.append([system, f"{scored:,}", *cells])
    sheets = [Sheet(["system", "n", *(NAMES[::-1] if has_quadrants else LEXICAL_MEANS)], rows)]
    shown = [*also_shown, "semantic", *(() if has_quadrants else LEXICAL_MEANS)]
    gaps = [
        [system, metrics, causes, f"{count} of {row['summaries']:,}"]
        for system, row in systems.items()
        for metrics, causes, count in _gaps(row["left_out"], shown)
    ]
    if gaps:
        sheets.append(Sheet(["system", "metrics", "why", "summaries"], gaps, "Left out for lack of a score:", words=3))
    return sheets


def footnotes(report: Report) -> list[str]:
    return [*report["notes"], "Intervals are 95%.", f"Signature: {report['signature']}"]


def _gaps(left_out: LeftOut, shown: Sequence[str]) -> list[list[str]]:
    own = {name: left_out[name] for name in shown if name in left_out}
    return [[metrics, causes, f"{count:,}"] for metrics, count, causes in alike(own)]


def _with_interval(estimate: dict[str, Any] | None, form: str) -> str:
    if not estimate:
        return "-"
    ends = "" if estimate["low"] is None else f" ({estimate['low']:{form}} to {estimate['high']:{form}})"
    return f"{estimate['mean']:{form}}{ends}"
