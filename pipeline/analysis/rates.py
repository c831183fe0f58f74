"""How often a system is really unfaithful: a random sample of checked summaries, joined with the scores of all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis import powered
from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.sampling import MOST_UNTRIED, sample_size
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.shapes import Numbers
from summlens.pipeline.text.text import Bools

_ENOUGH = 10  # answers: fewer say less than the checker does, whose place a rate takes in a report


@dataclass(frozen=True)
class Rate:
    """A share of unfaithful summaries, or the difference of two, with its 95% interval and what it rests on."""

    mean: float
    low: float
    high: float
    n: int  # members of the sample that have an answer
    total: int
    labels: int  # answers from a person; a pair has two answers
    verdicts: dict[str, int]  # answers from each judge
    unanswered: int  # the interval allows for any answer to these

    @property
    def basis(self) -> str:
        who = [f"{count:,} judged by {model}" for model, count in self.verdicts.items()]
        if self.labels:
            who.append(f"{self.labels:,} labelled by a person")
        is_paired = self.labels + sum(self.verdicts.values()) > self.n
        whole = counted(self.total, "pair") if is_paired else f"{self.total:,} summaries"
        size = self.n + self.unanswered
        part = "all" if size == self.total else f"a random sample of {size:,} of"
        gap = f"; {self.unanswered:,} without an answer, for which the interval allows any"
        return f"{part} {whole} ({', '.join(who)}{gap if self.unanswered else ''})"


@dataclass(frozen=True)
class Agreement:
    n: int
    agreed: int
    kappa: float | None
    missed: int  # unfaithful to the person, and faithful to the judge
    false_alarms: int

    @property
    def sentence(self) -> str:
        kappa = "" if self.kappa is None else f", Cohen's kappa {self.kappa:.2f}"
        share = f"{self.agreed / self.n:.0%}{kappa}"
        overall = f"The judge agrees with a person on {self.agreed:,} of {self.n:,} ({share})."
        if self.agreed == self.n:
            return overall
        return (
            f"{overall} It passed {self.missed:,} that the person found unfaithful, "
            f"and failed {self.false_alarms:,} that the person found faithful."
        )


class _Checked:
    """One system, with an entry for each example."""

    def __init__(self, queries: Queries, system: str) -> None:
        size, verdicts = queries.store.manifest.examples, queries.verdicts
        self.unfaithful, self.tried = np.full(size, np.nan), np.zeros(size, bool)
        self.drawn, self.drawn_elsewhere = np.zeros(size, bool), np.zeros(size, bool)
        self.judges: dict[int, str | None] = {}  # None for a person
        for row, verdict in verdicts.of(system).items():
            self.tried[row] = True
            if verdict.faithful is not None:
                self.unfaithful[row], self.judges[row] = not verdict.faithful, verdict.model
        for row, faithful in queries.labels.judgements(system).items():
            self.tried[row], self.unfaithful[row], self.judges[row] = True, not faithful, None
        self.drawn[list(verdicts.drawn(system, "judge", "person"))] = True
        self.drawn_elsewhere[list(verdicts.drawn(system, "elsewhere"))] = True
        self.unseen, self.unseen_elsewhere = verdicts.unseen_of_order(system), verdicts.unseen_of_import(system)

    @property
    def was_sampled(self) -> Bools:
        return (self.drawn | self.drawn_elsewhere) & self.tried


def risks(queries: Queries, system: str) -> Numbers:
    """For each example, how doubtful the scores find this system's summary; NaN without a summary or a source."""
    score = "semantic" if queries.store.manifest.has_quadrants else "lexical"
    rows, doubt = arrays(
        queries.answer(
            lambda q: (
                f"SELECT row, 1 - coalesce({score}, avg({score}) OVER (), 0) FROM scores "
                f"WHERE system = {q.value(system)} AND lexical IS NOT NULL"
            ),
            large=True,
        )
    )
    found = np.full(queries.store.manifest.examples, np.nan)
    found[rows] = doubt
    return found


def rate(queries: Queries, system: str, selection: Selection = EVERYTHING) -> Rate | None:
    """None unless a random sample has been checked."""
    return _estimate(queries, [system], selection)


def rate_difference(queries: Queries, first: str, second: str, selection: Selection = EVERYTHING) -> Rate | None:
    """The second's rate minus the first's, on the examples that both have, and where either is in the selection."""
    return _estimate(queries, [first, second], selection)


def why_no_rate(queries: Queries, system: str, selection: Selection = EVERYTHING) -> str | None:
    """Where a sample was begun, and gives no rate."""
    own = _Checked(queries, system)
    if not (tried := int(own.was_sampled.sum())) or rate(queries, system, selection):
        return None
    if 2 * (failed := int(np.isnan(own.unfaithful[own.was_sampled]).sum())) > tried:
        return f"{system} has no rate: the judge gave no usable answer for {failed:,} of the {tried:,} in its sample."
    is_whole = not (own.unseen or own.unseen_elsewhere)
    if (is_whole and tried - failed < _ENOUGH) or selection.without("systems").filters_anything:
        return f"{system} has no rate: too few summaries of the random sample are checked. It takes {_ENOUGH}."
    return (
        f"{system} has no rate: its sample does not stand for all the summaries that the store has now. "
        "Run `summlens judge` again, or go on labelling. What is checked already is not asked for twice."
    )


def _estimate(queries: Queries, systems: Sequence[str], selection: Selection) -> Rate | None:
    sides = [_Checked(queries, system) for system in systems]
    if not all(side.judges for side in sides):
        return None
    signs = np.array([1] if len(sides) == 1 else [-1, 1])
    predicted = signs @ np.array([risks(queries, system) for system in systems])
    outcomes = np.array([side.unfaithful for side in sides])
    # A filter on the verdicts would choose summaries by their answers.
    passing = queries.rows_passing(selection.model_copy(update={"systems": tuple(systems), "verdicts": ()}))
    order = queries.verdicts.order()
    exists = ~np.isnan(predicted)
    rows = order[(passing & exists)[order]]

    sample, unseen = _sample(sides, rows)
    has_answer = ~np.isnan(signs @ outcomes[:, sample])
    answered, unanswered = sample[has_answer], int((~has_answer).sum()) + unseen
    if len(answered) < max(_ENOUGH, unanswered) or unseen > MOST_UNTRIED * (len(sample) + unseen):
        return None

    def interval(members: NDArray[np.intp], answers: Numbers) -> powered.Interval:
        others = predicted[np.setdiff1d(rows, members, assume_unique=True)]
        return (powered.share if len(sides) == 1 else powered.change)(answers, predicted[members], others)

    mean, low, high = interval(answered, signs @ outcomes[:, answered])
    if unanswered:  # a judge may well fail on just the summaries that are hard, so they could be anything
        at_least, at_most = (
            signs @ np.where(np.isnan(outcomes[:, sample]), ends[:, None], outcomes[:, sample])
            for ends in (signs < 0, signs > 0)
        )
        seen = len(sample) / (len(sample) + unseen)
        low = min(low, seen * interval(sample, at_least).low + (1 - seen) * signs.min(initial=0))
        high = max(high, seen * interval(sample, at_most).high + (1 - seen))
    judges = Counter(side.judges[row] for side in sides for row in answered.tolist())
    verdicts = {model: count for model, count in judges.most_common() if model is not None}
    return Rate(mean, float(low), high, len(answered), len(rows), judges[None], verdicts, unanswered)


def _sample(sides: Sequence[_Checked], rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], int]:
    """Its rows, and how many more it should have. Any of those could be among `rows`."""
    drawn = np.all([side.drawn[rows] for side in sides], axis=0)
    tried = np.all([side.tried[rows] for side in sides], axis=0)
    answered = np.all([~np.isnan(side.unfaithful[rows]) for side in sides], axis=0)
    sample, unseen = rows[: sample_size(drawn, tried, answered)], max(side.unseen for side in sides)
    given = rows[np.all([side.drawn_elsewhere[rows] for side in sides], axis=0)]
    if len(given) > len(sample):
        sample, unseen = given, sum(side.unseen_elsewhere for side in sides)
    return sample, min(unseen, len(rows) - len(sample))


def agreement(queries: Queries, systems: Sequence[str] = ()) -> Agreement | None:
    """On every summary that has both a verdict and a person's label."""
    counts = Counter[tuple[bool, bool]]()  # by the person's answer and the judge's
    for system in systems or queries.store.manifest.systems:
        labelled = queries.labels.judgements(system)
        for row, verdict in queries.verdicts.of(system).items():
            if row in labelled and verdict.faithful is not None:
                counts[labelled[row], verdict.faithful] += 1
    if not (n := counts.total()):
        return None
    agreed = counts[True, True] + counts[False, False]
    person, judge = (counts[True, True] + counts[True, False]) / n, (counts[True, True] + counts[False, True]) / n
    chance = person * judge + (1 - person) * (1 - judge)
    kappa = (agreed / n - chance) / (1 - chance) if chance < 1 else None
    return Agreement(n, agreed, kappa, counts[False, True], counts[True, False])
