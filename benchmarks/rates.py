"""How often the interval of a true rate covers the truth, and how many labels the scores save.

    python -m benchmarks.rates DATA --preset default    a folder of labelled sets, which it scores
    python -m benchmarks.rates STORE                    the summaries that have a label or a verdict

A set stands for a system, and its labels for the judge. Each draw makes a store of 1,000 summaries from the set, with
replacement, and checks a random sample of them.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import summlens
from benchmarks.tables import print_table
from summlens.pipeline.analysis.powered import Interval, change, share
from summlens.pipeline.analysis.rates import risks
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.basics.shapes import Numbers

SIZES = (100, 30)
LOW_RATES = (0.05, 0.02, 0.005)
_STORE = 1000
_LEAST_PAIRS = 25
_COLUMNS = ["set", "document", "system", "semantic", "faithful"]


class Case(NamedTuple):
    name: str
    answers: Numbers
    predicted: Numbers
    interval: Callable[[Numbers, Numbers, Numbers], Interval] = share
    weights: Numbers | None = None


def from_data(folder: Path, preset: str) -> pd.DataFrame:
    from benchmarks.labelled import reported_sets
    from summlens import Scorer

    scorer, rows = Scorer(preset=preset), []
    for name, documents in reported_sets(folder).items():
        own = [(document, one) for document in documents for one in document.summaries if one.faithful is not None]
        results = scorer.score_many([document.text for document, _ in own], [one.summary for _, one in own])
        for (document, one), result in zip(own, results, strict=True):
            score = result.lexical if preset == "lexical" else result.semantic
            rows.append((name, document.key, one.system, score, one.faithful))
    return pd.DataFrame(rows, columns=_COLUMNS).dropna()


def from_store(folder: Path) -> pd.DataFrame:
    queries, rows = summlens.open(folder).queries, []
    for system in queries.store.manifest.systems:
        scores = 1 - risks(queries, system)
        answers = {row: verdict.faithful for row, verdict in queries.verdicts.of(system).items()}
        for row, faithful in (answers | queries.labels.judgements(system)).items():
            rows.append((folder.name, row, system, scores[row], faithful))
    return pd.DataFrame(rows, columns=_COLUMNS).dropna()


def cases(scored: pd.DataFrame) -> Iterator[Case]:
    """Each set; the pair of its systems that shares most documents; and the largest set, reweighted to low rates."""
    scored = scored.assign(wrong=1 - scored["faithful"].astype(float), risk=1 - scored["semantic"].astype(float))
    sets = {str(name): own for name, own in scored.groupby("set")}
    for name, own in sets.items():
        yield Case(name, own["wrong"].to_numpy(), own["risk"].to_numpy())
    for name, own in sets.items():
        wrong, risk = (own.groupby(["document", "system"])[column].first().unstack() for column in ("wrong", "risk"))
        pair = wrong.count().nlargest(2).index
        if len(pair) == 2 and len(both := wrong[pair].dropna().index) >= _LEAST_PAIRS:
            answers, predicted = (np.diff(table.loc[both, pair].to_numpy()).ravel() for table in (wrong, risk))
            yield Case(f"{name}, {pair[1]} minus {pair[0]}", answers, predicted, change)
    name = max(sets, key=lambda name: len(sets[name]))
    answers = sets[name]["wrong"].to_numpy()
    for rate in LOW_RATES if 0 < answers.mean() < 1 else ():
        weights = np.where(answers > 0, rate / answers.sum(), (1 - rate) / (1 - answers).sum())
        yield Case(f"{name}, reweighted", answers, sets[name]["risk"].to_numpy(), share, weights)


def simulate(case: Case, size: int, draws: int) -> tuple[float, float]:
    """The coverage, and the mean width over that of the same interval from the sample alone."""
    truth, chance = np.average(case.answers, weights=case.weights), np.random.default_rng(0)
    covered, width, width_alone = 0, 0.0, 0.0
    for store in chance.choice(len(case.answers), (draws, _STORE), p=case.weights):
        answers, predicted = case.answers[store[:size]], case.predicted[store]
        found = case.interval(answers, predicted[:size], predicted[size:])
        alone = case.interval(answers, predicted[:size], predicted[:0])
        covered += bool(found.low <= truth <= found.high)
        width, width_alone = width + found.high - found.low, width_alone + alone.high - alone.low
    return covered / draws, width / width_alone


def report(scored: pd.DataFrame, draws: int) -> None:
    rows = []
    for case in cases(scored):
        row = [case.name, f"{np.average(case.answers, weights=case.weights):.1%}"]
        for size in SIZES:
            coverage, ratio = simulate(case, size, draws)
            row += [f"{coverage:.1%}", f"{ratio:.2f}", f"{1 - ratio**2:z.0%}"]  # a width falls with the root of n
        rows.append(row)
    head = [name for size in SIZES for name in (f"coverage at {size}", "width", "labels saved")]
    print_table(["set", "unfaithful", *head], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--draws", type=int, default=4000)
    asked = parser.parse_args()
    is_store = (asked.folder / MANIFEST).exists()
    scored = from_store(asked.folder) if is_store else from_data(asked.folder, asked.preset)
    if scored.empty:
        parser.error(f"No summary in {asked.folder} has a label or a verdict.")
    report(scored, asked.draws)


if __name__ == "__main__":
    main()
