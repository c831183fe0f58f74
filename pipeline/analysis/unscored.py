"""How many summaries a mean leaves out, and why."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from summlens.pipeline.analysis.compared import SHARES, column, title
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.metrics.catalogue import GROUPS, METRICS

LeftOut = dict[str, dict[str, int]]  # by metric, then by reason

NOTHING_TO_COMPARE = ("no_reference", "empty_source", "no_value", NOT_IN_INPUT)  # these gaps are no fault of a system
CLUES = "struct_pack(flags, has_reference := rouge1 IS NOT NULL)"  # SQL for what `reason` goes by
_NO_OUTPUT = (NOT_IN_INPUT, "unreadable", "empty_summary", "refusal")
_NEED_REFERENCE = {metric.name for metric in GROUPS["Against the reference"]}


def reason(metric: str, flags: Sequence[str], *, has_reference: bool) -> str:
    """For a summary that has no value. `undefined` is one too short for the metric, or a NaN in an old store."""
    found = [*flags, "no_reference"] if metric in _NEED_REFERENCE and not has_reference else flags
    if metric not in METRICS and metric not in SHARES:  # the user's own, such as a rating of some summaries
        return next((name for name in _NO_OUTPUT if name in flags), "no_value")
    ranked = (*_NO_OUTPUT, "no_reference", "not_english", "empty_source")
    return next((name for name in ranked if name in found), "undefined")


def applies(metric: str, system: str) -> bool:
    return system != REFERENCE or metric not in _NEED_REFERENCE


def left_out(queries: Queries, selection: Selection, metrics: Sequence[str]) -> dict[str, LeftOut]:
    """By system. Only what leaves something out is listed."""
    gaps = "".join(f", count(*) - count({column(queries, name)}) AS n{i}" for i, name in enumerate(metrics))
    groups = queries.answer(
        lambda q: f"SELECT system, {CLUES} AS clues{gaps} FROM scores WHERE {q.where(selection)} GROUP BY ALL"
    ).to_pylist()
    return {
        system: {
            name: found
            for i, name in enumerate(metrics)
            if applies(name, system)
            if (found := tally((reason(name, **g["clues"]), g[f"n{i}"]) for g in groups if g["system"] == system))
        }
        for system in selection.systems or queries.store.manifest.systems
    }


def tally(counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The most frequent reason first."""
    totals: Counter[str] = Counter()
    for name, count in sorted(counts):
        totals[name] += count
    return dict((+totals).most_common())


def why(reasons: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in reasons.items())


def alike(found: LeftOut) -> list[tuple[str, int, str]]:
    """The metrics that leave out the same, with how many and why."""
    metrics: dict[tuple[int, str], list[str]] = {}
    for name, reasons in found.items():
        metrics.setdefault((sum(reasons.values()), why(reasons)), []).append(title(name))
    return [(", ".join(names), count, causes) for (count, causes), names in metrics.items()]


def sentences(found: LeftOut) -> list[str]:
    return [f"{metrics}: {count:,} left out ({causes})" for metrics, count, causes in alike(found)]
