"""A report's figures, as plain data. The terminal, the files and the Systems page all show these."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from summlens.pipeline.analysis import rates
from summlens.pipeline.analysis.answer import answer, estimate_of, ranking
from summlens.pipeline.analysis.compared import RATE, expected_metrics, own_metrics, title
from summlens.pipeline.analysis.groups import column_named, groups
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.ratings import agreement
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.systems import Difference, Pairing, strangers, system_rows
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.scoring.claim_texts import claims_in

Pair = tuple[str, str]

_WORST = 5
_CONTROLS = {"at_equal_copying": "semantic, at equal copying", "at_equal_length": "semantic, at equal length"}


def build_report(queries: Queries, selection: Selection, pair: Pair | None = None, by: str | None = None) -> Json:
    """What `summlens report --json` prints."""
    manifest, metrics = queries.store.manifest, expected_metrics(queries)
    column = None if by is None else column_named(queries, by)
    report: Json = {
        "name": manifest.name,
        "examples": manifest.examples,
        "signature": manifest.signature_line,
        "notes": manifest.notes,
        "answer": [],
        "own_metrics": _directions(queries),
        **figures(queries, selection, metrics, pair),
    }
    if pair:
        report["comparison"]["worst_claims"] = worst_claims(Pairing(queries, selection, *pair))
    if column:
        parts = groups(queries, selection, column)
        report["by"] = title(column)
        report["groups"] = {name: figures(queries, part, metrics, pair) for name, part in parts.items()}
    if agreements := rating_agreements(queries, selection, metrics):
        report["agreement"] = agreements
    report["answer"] = in_words(queries, selection, report, pair_first=bool(pair))
    if judge := rates.agreement(queries, selection.systems):
        report["judge_agreement"] = asdict(judge)
        report["answer"].append(judge.sentence)
    return report


def figures(queries: Queries, selection: Selection, metrics: Sequence[str], pair: Pair | None = None) -> Json:
    """The part of a report that each of its groups has too."""
    systems = {
        system: asdict(row) | _rate(rates.rate(queries, system, selection))
        for system, row in system_rows(queries, selection, metrics).items()
    }
    for system, others in strangers(queries).items():
        if others and system in systems:
            systems[system]["shares_nothing_with"] = others
    if not pair:
        return {"systems": systems}
    return {"systems": systems, "comparison": comparison(Pairing(queries, selection, *pair), metrics)}


def comparison(pairing: Pairing, metrics: Sequence[str]) -> Json:
    def plain(difference: Difference | None) -> Json | None:
        return difference.figures if difference else None

    return {
        "first": pairing.first,
        "second": pairing.second,
        **_rate(rates.rate_difference(pairing.queries, pairing.first, pairing.second, pairing.selection)),
        "differences": {name: own.figures for name, own in pairing.differences(metrics).items()},
        "at_equal_copying": plain(pairing.at_equal_copying()),
        "at_equal_length": plain(pairing.at_equal_length()),
        "left_out": pairing.left_out(metrics),
    }


def differences(compared: Json, metrics: Sequence[str]) -> Json:
    """Those of a comparison's rows that are among `metrics`, in that order, with the controls after `semantic`."""
    rows = {}
    for name in metrics:
        rows[name] = estimate_of(compared, name)
        if name == "semantic":
            rows |= {label: compared[control] for control, label in _CONTROLS.items()}
    return {name: row for name, row in rows.items() if row}


def _rate(rate: rates.Rate | None) -> Json:
    return {RATE: asdict(rate) | {"basis": rate.basis}} if rate else {}


def leading_pair(systems: Json) -> Pair | None:
    """The runner-up and the leader, or the only two in the store's order."""
    ranked = ranking(systems).order
    if len(ranked) == 2:
        ranked = [name for name in reversed(systems) if name in ranked]
    return (ranked[1], ranked[0]) if len(ranked) > 1 else None


def in_words(queries: Queries, selection: Selection, report: Json, *, pair_first: bool) -> list[str]:
    """Where no pair was asked for, the sentences compare the leading two."""
    systems, compared = report["systems"], report.get("comparison")
    if not compared and (pair := leading_pair(systems)):
        compared = comparison(Pairing(queries, selection, *pair), expected_metrics(queries))
    elif compared and set(systems) < {compared["first"], compared["second"]}:  # only one side was asked for
        both = selection.model_copy(update={"systems": (compared["first"], compared["second"])})
        systems = figures(queries, both, expected_metrics(queries))["systems"]
    obstacles = (rates.why_no_rate(queries, system, selection) for system, row in systems.items() if RATE not in row)
    obstacle = next(filter(None, obstacles), None)
    return answer(
        report | {"systems": systems, "comparison": compared}, _directions(queries), obstacle, pair_first=pair_first
    )


def _directions(queries: Queries) -> dict[str, str]:
    return {name: queries.store.manifest.metrics[name].better for name in own_metrics(queries)}


def rating_agreements(queries: Queries, selection: Selection, metrics: Sequence[str]) -> Json:
    """By each of the user's own metrics, then by each built-in one among `metrics`."""
    known = queries.store.manifest.metrics
    built_in = [name for name in metrics if name in known and known[name].origin == "built-in"]
    return {
        rating: {name: asdict(own.summaries) | {"between_systems": own.systems} for name, own in found.items()}
        for rating in own_metrics(queries)
        if (found := agreement(queries, selection, rating, built_in))
    }


def worst_claims(pairing: Pairing, metric: str = "semantic", *, higher_is_better: bool = True) -> list[Json]:
    """The second system's least supported claim, in each of the examples where it falls furthest behind."""
    found = []
    for before, after in pairing.regressions(metric, _WORST, higher_is_better=higher_is_better):
        example = pairing.queries.store.example(after["row"])
        lists = next(own for own in example["summaries"] if own["system"] == pairing.second)
        checked = [own for own in claims_in(lists, after["summary"], example["document"]) if own.support is not None]
        worst = min(checked, key=lambda claim: claim.support or 0, default=None)
        # In a metric that is not about support, the whole summary is what got worse.
        claim: dict[str, Any] = {"text": after["summary"]}
        if worst and metric in ("semantic", "unsupported_claims"):
            claim = asdict(worst) | {"evidence": worst.evidence[:1]}
        values = {"first": before["values"][metric], "second": after["values"][metric]}
        found.append({"id": after["id"], "metric": metric, **values, **claim})
    return found
