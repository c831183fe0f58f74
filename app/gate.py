"""`--fail-under` and `--fail-over`: whether a release's scores are good enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from summlens.pipeline.analysis.unscored import NOTHING_TO_COMPARE, why
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.metrics.catalogue import METRICS, Metric

Side = Literal["under", "over"]

_ROUNDING = 1e-9
_LEAST_COSINE = -1  # the metrics whose range has no lower end are made of cosines


@dataclass(frozen=True)
class Bound:
    metric: Metric
    side: Side  # the one that fails
    value: float

    @property
    def range(self) -> tuple[float, float]:
        low, high = self.metric.range
        return _LEAST_COSINE if low is None else low, math.inf if high is None else high

    def breach(self, row: dict[str, Any]) -> str | None:
        """What is wrong with a system's row of a report. An output without a score counts as the worst there is."""
        name, reasons = self.metric.name, row["left_out"].get(self.metric.name, {})
        if not (scored := row["means"].get(name)):
            return f"no score for {name}" + (f" ({why(reasons)})." if reasons else ".")
        mean, counting = scored["mean"], ""
        if against := {reason: count for reason, count in reasons.items() if reason not in NOTHING_TO_COMPARE}:
            count, worst = sum(against.values()), self.range[self.side == "over"]
            unscored = f"{count:,} of {count + scored['n']:,} outputs without a score ({why(against)})"
            if math.isinf(worst):
                return f"{name} has no upper end, so it cannot be held to {self.value:g} with {unscored}."
            mean = (mean * scored["n"] + worst * count) / (scored["n"] + count)
            counting = f", counting {unscored} as {worst:g}"
        margin = mean - self.value if self.side == "under" else self.value - mean
        return None if margin >= -_ROUNDING else f"mean {name} {mean:.6g} is {self.side} {self.value:g}{counting}."


def parse_bounds(under: Sequence[str], over: Sequence[str]) -> list[Bound]:
    return [*(_parse(text, "under") for text in under), *(_parse(text, "over") for text in over)]


def _parse(text: str, side: Side) -> Bound:
    name, _, number = text.rpartition("=")
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        example = "rouge1=0.3" if side == "under" else "novel_names=0.3"
        raise SummLensError(f"--fail-{side} takes a metric and a number, such as {example}. Not {text}.")
    if (name := name or "semantic") not in METRICS:
        raise SummLensError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
    bound = Bound(METRICS[name], side, value)
    better, other_side = ("lower", "over") if side == "under" else ("higher", "under")
    if bound.metric.better == better:
        raise SummLensError(
            f"For {name}, {better} is better, so --fail-{side} would fail the better system.\n"
            f"Use --fail-{other_side} {name}={number}"
        )
    low, high = bound.range
    if not low <= value <= high:
        raise SummLensError(f"{name} goes from {low:g} to {high:g}, so a bound of {number} tests nothing.")
    return bound


def breaches(systems: dict[str, Any], bounds: Sequence[Bound], *, named: bool) -> list[str]:
    """The reference is no release, so it is held to the bounds only if it was named, or is all there is."""
    judged = [system for system in systems if named or system != REFERENCE] or list(systems)
    return [f"{system}: {found}" for system in judged for bound in bounds if (found := bound.breach(systems[system]))]
