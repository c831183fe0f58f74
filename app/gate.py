"""Whether a release is good enough: within its bounds, and no worse than the one before."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from summlens.pipeline.analysis.answer import JUDGE_COMMAND, estimate_of, mean_and_ends, sign
from summlens.pipeline.analysis.compared import RATE, SHARES, described, title
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.systems import Pairing
from summlens.pipeline.analysis.unscored import NOTHING_TO_COMPARE, why
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.store.described import MetricInfo
from summlens.pipeline.store.manifest import Manifest

Side = Literal["under", "over"]

_ROUNDING = 1e-9
_LEAST_COSINE = -1  # the built-in metrics whose range has no lower end are made of cosines


@dataclass(frozen=True)
class Bound:
    metric: MetricInfo
    side: Side  # the one that fails
    value: float

    @property
    def range(self) -> tuple[float, float]:
        low, high = self.metric.range
        least = _LEAST_COSINE if self.metric.origin == "built-in" else -math.inf
        return least if low is None else low, math.inf if high is None else high

    def breach(self, row: Json) -> str | None:
        """What is wrong with a system's row of a report. An output without a score counts as the worst there is."""
        name = title(self.metric.name)
        reasons = row["left_out"].get("summary_words" if name == RATE else self.metric.name, {})
        if not (scored := estimate_of(row, self.metric.name)):
            if name == RATE:
                return f"no {RATE}, as it has no checked random sample. To get one: {JUDGE_COMMAND}"
            return f"no score for {name}" + (f" ({why(reasons)})." if reasons else ".")
        # A rate from a sample is not known as a mean of scores is, so its whole interval must be within the bound.
        is_sampled = name == RATE and scored["n"] < scored["total"]
        mean, counting = scored["high" if is_sampled else "mean"], ""
        if against := {reason: count for reason, count in reasons.items() if reason not in NOTHING_TO_COMPARE}:
            known = scored["total" if name == RATE else "n"]
            count, worst = sum(against.values()), self.range[self.side == "over"]
            unscored = f"{count:,} of {count + known:,} outputs without a score ({why(against)})"
            if math.isinf(worst):
                end = "upper" if self.side == "over" else "lower"
                return f"{name} has no {end} end, so it cannot be held to {self.value:g} with {unscored}."
            mean = (mean * known + worst * count) / (known + count)
            counting = f", counting {unscored} as {worst:g}"
        margin = mean - self.value if self.side == "under" else self.value - mean
        if margin >= -_ROUNDING:
            return None
        if is_sampled:
            advice = " A larger sample would narrow it." if scored["mean"] < self.value else ""
            return (
                f"{RATE} is {scored['mean']:.3g} on {scored['n']:,} checked summaries, "
                f"and its 95% interval reaches {mean:.3g}, over {self.value:g}{counting}.{advice}"
            )
        return f"{name if name in SHARES else f'mean {name}'} {mean:.6g} is {self.side} {self.value:g}{counting}."


def parse_bounds(manifest: Manifest, under: Sequence[str], over: Sequence[str]) -> list[Bound]:
    return [*(_parse(manifest, text, "under") for text in under), *(_parse(manifest, text, "over") for text in over)]


def _of_summaries(manifest: Manifest, name: str) -> MetricInfo:
    if (metric := described(manifest, name)).origin == "example":
        raise SummLensError(f"{name} belongs to the example, so it is the same for every system.")
    return metric


def _parse(manifest: Manifest, text: str, side: Side) -> Bound:
    name, _, number = text.rpartition("=")
    try:
        value = float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        example = "rouge1=0.3" if side == "under" else "novel_names=0.3"
        raise SummLensError(f"--fail-{side} takes a metric and a number, such as {example}. Not {text}.")
    name = name or "semantic"
    bound = Bound(_of_summaries(manifest, name), side, value)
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


def breaches(systems: Json, bounds: Sequence[Bound], *, named: bool) -> list[str]:
    """The reference is no release, so it is held to the bounds only if it was named, or is all there is."""
    judged = [system for system in systems if named or system != REFERENCE] or list(systems)
    return [f"{system}: {found}" for system in judged for bound in bounds if (found := bound.breach(systems[system]))]


def parse_watched(queries: Queries, named: Sequence[str]) -> dict[str, bool]:
    """The metrics in which a regression fails, each with whether higher is better."""
    manifest, watched = queries.store.manifest, {"semantic": True} if queries.has_quadrants() else {}
    for text in named:
        name, _, better = text.rpartition("=") if text.endswith(("=higher", "=lower")) else (text, "", "")
        metric = _of_summaries(manifest, name)
        if not better and metric.better == "neither":
            raise SummLensError(
                f"The store does not say which way {name} is better.\n"
                f"Use --metric {name}=higher or --metric {name}=lower"
            )
        if better and metric.better not in (better, "neither"):
            raise SummLensError(f"For {name}, {metric.better} is better. Use --metric {name}")
        watched[metric.name] = (better or metric.better) == "higher"
    if not watched:
        raise SummLensError(
            "This store has no semantic scores, so there is nothing to test for a regression.\n"
            "Name a metric, for example: --metric rouge1"
        )
    return watched


def regressions(pairing: Pairing, compared: Json, watched: dict[str, bool]) -> dict[str, str]:
    """By metric. A checked sample is better evidence than the checker, so it is always tested where there is one."""
    watched = {RATE: False} | watched if RATE in compared else watched
    return {
        name: f"{pairing.second}: {found}"
        for name, higher_is_better in watched.items()
        if (found := next(_faults(pairing, compared, name, higher_is_better), None))
    }


def _faults(pairing: Pairing, compared: Json, metric: str, higher_is_better: bool) -> Iterator[str]:
    name, shared = title(metric), estimate_of(compared, metric)
    if not shared or shared["low"] is None:
        lack = "no checked random sample" if metric == RATE else "fewer than two scored examples"
        yield f"{name} cannot be compared with {pairing.first}'s: they share {lack}."
        return
    tests = {"": shared}
    if metric != RATE and (filled := pairing.with_failures(metric, higher_is_better=higher_is_better)):
        tests[", counting each output without a score as the worst"] = filled.figures
    for counting, difference in tests.items():
        if sign(difference) == (-1 if higher_is_better else 1):
            mean, ends = mean_and_ends(difference, metric, signed=True)
            yield f"significantly worse than {pairing.first} in {name}{counting} ({mean}, 95% interval {ends})."
