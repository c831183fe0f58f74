"""A report in a few plain sentences: who is better, by how much, how sure, why, and what that rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from summlens.pipeline.analysis.compared import RATE, SHARES, title
from summlens.pipeline.analysis.intervals import standard_errors
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.shapes import Json

JUDGE_COMMAND = "summlens judge STORE --url URL --model NAME"
CAPTIONS = {
    RATE: "Estimated share of unfaithful summaries (lower is better)",
    "semantic": "Mean semantic, by the checker alone (higher is better)",
    "rouge1": "Mean rouge1 (higher is closer to the references)",
    "lexical": "Mean lexical (higher is more copied)",
}
_HEDGES = {RATE: "", "semantic": "By the checker, ", "rouge1": "By ROUGE-1, ", "lexical": "By wording, "}
_COMPARATIVES = {  # for the one that ranks higher, and lower
    RATE: ("is more faithful", "is less faithful"),
    "semantic": ("is better supported", "is less well supported"),
    "rouge1": ("is closer to the references", "is further from the references"),
    "lexical": ("copies more", "copies less"),
}
_CONTENT = {"completeness": "the source", "reference_recall": "the reference"}
_FEW = 10  # examples
_BEYOND_LUCK = 6  # so many tosses of a coin all show heads less than 2.5% of the time
_NOTABLE_SCORE = 0.03  # a smaller gap in a score from 0 to 1 explains nothing
_NOTABLE_LENGTH = 0.1  # of the longer one's words
_MOST_NAMED = 3


def estimate_of(row: Json, metric: str) -> Json | None:
    """From a system's row, or from a comparison."""
    holder = row if metric == RATE else row["means" if "means" in row else "differences"]
    found: Json | None = holder.get(metric)
    return found


def sign(difference: Json | None, tests: int = 1) -> int:
    """0 unless the whole interval lies on one side, even when it is widened for being one of several `tests`."""
    if not difference or difference["low"] is None:
        return 0
    mean, n = difference["mean"], difference["n"]
    if n < _BEYOND_LUCK and difference["high"] - difference["low"] < 1e-9:  # a few counts are easily all the same
        return 0
    widening = standard_errors(n, tests) / standard_errors(n)
    low, high = (mean + widening * (difference[end] - mean) for end in ("low", "high"))
    return 1 if low > 1e-9 else -1 if high < -1e-9 else 0


def written(value: float, metric: str, *, signed: bool = False, beside: float = 0) -> str:
    """`beside` is the largest number that it stands with, so that they have the same decimals."""
    plus, size = "+" if signed else "", max(abs(value), abs(beside))
    if metric in SHARES:
        return f"{100 * value:{plus}.1f}{'' if signed else '%'}"
    return f"{value:{plus},.1f}" if size >= 10 or metric == "summary_words" else f"{value:{plus}.3f}"


def mean_and_ends(estimate: Json, metric: str, *, signed: bool = False) -> tuple[str, str]:
    """A difference of shares is in percentage points. A single example has no ends."""
    known = [estimate[name] for name in ("mean", "low", "high") if estimate[name] is not None]
    mean, *ends = (written(value, metric, signed=signed, beside=max(map(abs, known))) for value in known)
    return f"{mean} points" if signed and metric in SHARES else mean, " to ".join(ends)


@dataclass(frozen=True)
class Ranking:
    metric: str  # the best evidence there is
    estimates: dict[str, Json]  # of the systems that have one, the best first
    apart: tuple[str, ...] = ()  # those that come last, as they share no example with one of the others

    @property
    def order(self) -> list[str]:
        """The reference is no candidate, unless the others are too few to compare."""
        ranked = [name for name in self.estimates if name not in self.apart]
        others = [name for name in ranked if name != REFERENCE]
        return others if len(others) > 1 else ranked


def ranking(systems: Json) -> Ranking:
    """By the first metric that two systems have, or else by the first that one has."""
    known = {
        metric: {name: own for name, row in systems.items() if (own := estimate_of(row, metric))} for metric in CAPTIONS
    }
    metric = max(known, key=lambda name: min(len(known[name]), 2))
    estimates = known[metric]
    strangers = {name: estimates.keys() & systems[name].get("shares_nothing_with", ()) for name in estimates}
    ranked: set[str] = set()
    for name in sorted(estimates, key=lambda name: (name == REFERENCE, len(strangers[name]))):
        if not strangers[name] & ranked:
            ranked.add(name)
    better = 1 if metric == RATE else -1
    order = sorted(estimates, key=lambda name: (name not in ranked, better * estimates[name]["mean"]))
    return Ranking(metric, {name: estimates[name] for name in order}, tuple(order[len(ranked) :]))


def best_first(systems: Json) -> Json:
    return {name: systems[name] for name in (*ranking(systems).estimates, *systems)}


def answer(report: Json, directions: dict[str, str], obstacle: str | None, *, pair_first: bool) -> list[str]:
    """`directions` are those of the user's own metrics. `obstacle` says why a sample that was begun gives no rate."""
    systems, compared = report["systems"], report.get("comparison")
    ranked = ranking(systems)
    if not ranked.estimates:
        return ["No summary here has a score to compare."]
    metric = next((name for name in CAPTIONS if compared and estimate_of(compared, name)), None)
    standing = [] if metric and len(ranked.order) < 3 else [_standing(ranked)]
    said = []
    if compared and metric:
        said.append(_verdict(compared, metric, systems))
        if metric != "lexical":
            said += _copying_or_length(compared, metric)
        said += [*_own_metrics(compared, directions), *_worse_groups(report, metric)]
    elif compared:
        said.append(f"{compared['first']} and {compared['second']} share no scored example.")
    said = [*said, *standing] if pair_first else [*standing, *said]
    if ranked.apart:
        said.append(f"The ranking leaves out {_some(ranked.apart)}, whose summaries are of other examples.")
    return [*said, *_missing(systems), *_grounds(systems, ranked, compared, metric, obstacle)]


def _interval(estimate: Json, metric: str, *, signed: bool = False) -> str:
    mean, ends = mean_and_ends(estimate, metric, signed=signed)
    if not ends:
        return f"{mean}, with no interval from one example"
    return f"{mean} on every example" if estimate["low"] == estimate["high"] else f"{mean}, 95% interval {ends}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _some(parts: Sequence[str]) -> str:
    rest = len(parts) - _MOST_NAMED
    return _listed([*parts[:_MOST_NAMED], f"{rest} more"] if rest > 1 else parts)


def _standing(ranked: Ranking) -> str:
    metric, (leader, *others) = ranked.metric, ranked.order
    best, hedge = ranked.estimates[leader], _HEDGES[metric]
    what = "estimated share of unfaithful summaries" if metric == RATE else f"mean {metric}"
    if not others:
        return f"{hedge}{'the' if hedge else 'The'} {what} of {leader} is {_interval(best, metric)}."
    first, last = ("lowest", "highest") if metric == RATE else ("highest", "lowest")
    worst = ranked.estimates[others[-1]]
    if worst["mean"] == best["mean"]:
        return f"All {len(ranked.order)} systems have the same {what}: {written(best['mean'], metric)}."
    close = sum(_overlap(best, ranked.estimates[name]) for name in others)
    doubt = f" The leader's interval overlaps {close} of the other {len(others)}." if close else ""
    among = f"{len(ranked.order)} systems"
    if len(ranked.order) + len(ranked.apart) < len(ranked.estimates):
        among += " other than the reference"
    return (
        f"{hedge}{leader} has the {first} {what} of {among} ({_interval(best, metric)}), "
        f"and {others[-1]} the {last} ({written(worst['mean'], metric)}).{doubt}"
    )


def _overlap(one: Json, other: Json) -> bool:
    return None in (one["low"], other["low"]) or (one["low"] <= other["high"] and other["low"] <= one["high"])


def _gain(compared: Json, metric: str, tests: int = 1) -> int:
    """1 if the second clearly ranks higher, and -1 if the first does."""
    found = sign(estimate_of(compared, metric), tests)
    return -found if metric == RATE else found


def _against(difference: Json, metric: str, side: int = 1) -> str:
    """The second's mean against the first's, or the other way round."""
    means = [difference["first_mean"] + difference["mean"], difference["first_mean"]][::side]
    return " against ".join(written(mean, metric, beside=max(map(abs, means))) for mean in means)


def _verdict(compared: Json, metric: str, systems: Json) -> str:
    first, second, gain = compared["first"], compared["second"], _gain(compared, metric)
    difference = estimate_of(compared, metric) or {}
    if gain:
        said = f"{_HEDGES[metric]}{second} {_COMPARATIVES[metric][gain < 0]} than {first}"
    elif metric == RATE:
        said = f"The checked sample shows no clear difference in faithfulness between {second} and {first}"
    else:
        said = f"{_HEDGES[metric]}there is no clear difference between {second} and {first}"
    gap = f"difference {_interval(difference, metric, signed=True)}"
    if metric != RATE:
        on = counted(difference["n"], "shared example")
        rough = " So few examples give only a rough interval." if 1 < difference["n"] < _FEW else ""
        return f"{said}: {metric} is {_against(difference, metric)} on {on} ({gap}).{rough}"
    rates = [written(own["mean"], RATE) for name in (second, first) if (own := systems.get(name, {}).get(RATE))]
    levels = f": an estimated {' against '.join(rates)} of their summaries are unfaithful" if len(rates) == 2 else ""
    dissent = " The checker alone ranks them the other way round." if gain * _gain(compared, "semantic") < 0 else ""
    return f"{said}{levels} ({gap}).{dissent}"


def _copying_or_length(compared: Json, metric: str) -> Iterator[str]:
    """Copying more and saying less are the two cheap ways to be faithful."""
    gain, differences = _gain(compared, metric), compared["differences"]
    side = gain or 1  # the sentence is about the leader, or else about the second

    def trend(name: str, at: str = "mean") -> int:
        if not (own := differences.get(name)):
            return 0
        longer = own["first_mean"] + max(own["mean"], 0)
        notable = _NOTABLE_LENGTH * longer if name == "summary_words" else _NOTABLE_SCORE
        return 0 if abs(own[at]) <= notable else side if own[at] > 0 else -side

    def may_be(name: str, direction: int) -> bool:
        """Whether the interval leaves room for a notable trend that way."""
        if not (own := differences.get(name)):
            return False
        return own["low"] is None or direction in (trend(name, "low"), trend(name, "high"))

    def trait(name: str, verb: str, rest: str = "") -> str:
        amount = {1: "more", 0: "about as much", -1: "less"}[trend(name)]
        levels = _against(differences[name], name, side)
        return f"{verb} {amount}{rest} ({f'{levels} words' if name == 'summary_words' else f'{name} {levels}'})"

    habits = {"lexical": "copies", "summary_words": "writes"}
    traits = [trait(name, verb) for name, verb in habits.items() if name in differences]
    traits += [trait(name, "covers", f" of {what}") for name, what in _CONTENT.items() if name in differences]
    if not traits:
        return
    said = [f"{compared['second' if side > 0 else 'first']} {_listed(traits)}."]
    if gain and metric in (RATE, "semantic"):
        if may_be("lexical", 1):
            said.append(_controlled(compared, gain, "at_equal_copying", "copy", "copying"))
        if may_be("summary_words", -1):
            said.append(_controlled(compared, gain, "at_equal_length", "write", "saying less"))
        elif any(may_be(name, -1) for name in _CONTENT):
            said.append("Some of its lead may come from saying less.")
        if len(said) == 1:
            said.append("So its lead does not come from copying more or saying less.")
    yield " ".join(said)


def _controlled(compared: Json, gain: int, control: str, verb: str, cause: str) -> str:
    alike = compared[control]
    if _gain(compared, "semantic") != gain:  # only the checker has enough examples for the control
        return f"Some of its lead may come from {cause}."
    if not alike or alike["n"] < _FEW:
        return f"The two {verb} about as much on too few examples to tell whether its lead is only {cause}."
    where = f"On the {alike['n']:,} examples where the two {verb} about as much"
    gap = f"semantic {_interval(alike, 'semantic', signed=True)}"
    if sign(alike) == gain:
        return f"{where}, it still leads ({gap}), so that is not only {cause}."
    return f"{where}, it has no clear lead ({gap}), so that may be only {cause}."


def _own_metrics(compared: Json, directions: dict[str, str]) -> Iterator[str]:
    parts = []
    for name, better in directions.items():
        if change := sign(own := compared["differences"].get(name), len(directions)):
            moved = "higher" if change > 0 else "lower"
            word = moved if better == "neither" else "better" if moved == better else "worse"
            parts.append(f"{word} in {title(name)} ({_against(own, name)})")
    if parts:
        yield f"{compared['second']} is clearly {_some(parts)}."


def _worse_groups(report: Json, metric: str) -> Iterator[str]:
    groups = {name: group["comparison"] for name, group in report.get("groups", {}).items() if "comparison" in group}
    if worse := [name for name, compared in groups.items() if _gain(compared, metric, len(groups)) < 0]:
        yield (
            f"By {report['by']}, {report['comparison']['second']} {_COMPARATIVES[metric][1]} in "
            f"{len(worse)} of {counted(len(groups), 'group')}: {_some(worse)}."
        )


def _missing(systems: Json) -> Iterator[str]:
    lacking = sorted(
        ((name, row) for name, row in systems.items() if row["missing"] and name != REFERENCE),
        key=lambda item: -item[1]["missing"],
    )
    if lacking:
        parts = [f"{name} ({row['missing']:,} of {row['summaries']:,})" for name, row in lacking]
        yield f"These figures leave out missing or unusable outputs of {_some(parts)}."


def _basis(rate: Json) -> str:
    return f"{rate['basis']}{', and on the scores of the rest' if rate['n'] < rate['total'] else ''}"


def _grounds(
    systems: Json, ranked: Ranking, compared: Json | None, metric: str | None, obstacle: str | None
) -> Iterator[str]:
    """`metric` is what the pair was compared by."""
    is_checked = RATE in (ranked.metric, metric)
    if compared and metric == RATE:
        yield f"The difference rests on {_basis(compared[RATE])}."
    elif is_checked:
        leader = ranked.order[0]
        yield f"The rate of {leader} rests on {_basis(systems[leader][RATE])}."
    unchecked = [name for name, row in systems.items() if RATE not in row and name != REFERENCE]
    if is_checked and not unchecked and metric in (RATE, None):
        return
    if is_checked and metric not in (RATE, None):
        limit = "is the checker's alone" if metric == "semantic" else "says nothing about faithfulness"
        doubt = f"The pair's comparison {limit}: the two have no checked sample in common."
    elif is_checked:
        doubt = f"Without a checked sample, there is no rate for {_some(unchecked)}."
    elif ranked.metric == "semantic":
        what = "ranking" if len(ranked.order) > 1 else "score"
        doubt = f"This {what} is the checker's alone: it makes errors, and these intervals do not allow for them."
    else:
        doubt = "This says nothing about faithfulness: no checker has scored these summaries against a source."
    step = f"To settle it, label a random sample on the Systems page, or have a judge check one: {JUDGE_COMMAND}"
    yield " ".join(filter(None, [doubt, obstacle, step]))
