"""How well the scores agree with people. Prints Markdown.

python -m benchmarks.quality LABELLED_FOLDER [--references FILE] [--preset P] [--exact] [--shipped | --save]
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import typer
from scipy.stats import kendalltau
from sklearn.metrics import roc_auc_score

from benchmarks.labelled import read_documents
from benchmarks.outcomes import Outcome, fit, fit_without, score_documents
from benchmarks.tables import print_table
from summlens.pipeline.presets import choose_models
from summlens.pipeline.quadrants import NAMES, SUPPORT
from summlens.pipeline.scorer import Scorer, Settings
from summlens.pipeline.store.tables import quadrants_of
from summlens.pipeline.support.calibration import CALIBRATIONS, UNCALIBRATED
from summlens.pipeline.support.signals import Values

Outcomes = Sequence[Outcome]
Sets = dict[str, list[Outcome]]
Figure = Callable[[Outcomes], float]

RESAMPLES = 300
SCORES = ("semantic", "lexical", "similarity")


def auc(outcomes: Outcomes, score: str = "semantic") -> float:
    labels = [o.faithful for o in outcomes]
    return float(roc_auc_score(labels, [getattr(o, score) for o in outcomes])) if len(set(labels)) == 2 else np.nan


def flagged(outcomes: Outcomes, score: str = "semantic") -> float:
    return float(np.mean([getattr(o, score) < SUPPORT[score] for o in outcomes])) if outcomes else np.nan


def unfaithful(outcomes: Outcomes) -> float:
    return float(np.mean([not o.faithful for o in outcomes])) if outcomes else np.nan


def balanced_accuracy(outcomes: Outcomes, score: str = "semantic") -> float:
    caught, false_alarms = (flagged([o for o in outcomes if o.faithful == label], score) for label in (False, True))
    return (caught + 1 - false_alarms) / 2


def word_auc(outcomes: Outcomes) -> float:
    marked = [(o.faithful_words, o.support.words) for o in outcomes if o.faithful_words is not None]
    return float(roc_auc_score(*map(np.concatenate, zip(*marked, strict=True)))) if marked else np.nan


def resampled(outcomes: Outcomes, figure: Figure) -> Values:
    """The figure, then its value on each seeded resample of the documents."""
    by_document = defaultdict(list)
    for outcome in outcomes:
        by_document[outcome.document].append(outcome)
    groups = list(by_document.values())
    draws = np.random.default_rng(len(outcomes)).integers(len(groups), size=(RESAMPLES, len(groups)))
    return np.array([figure(outcomes), *(figure([o for i in draw for o in groups[i]]) for draw in draws)])


def with_interval(values: Values) -> str:
    if np.isnan(values[0]):
        return ""
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return f"{values[0]:.3f} ({low:.2f}–{high:.2f})"


def report_sets(sets: Sets) -> None:
    figures = np.array([[resampled(s, f) for f in (auc, balanced_accuracy, word_auc)] for s in sets.values()])
    baselines = np.array([[auc(s, score) for score in SCORES[1:]] for s in sets.values()])
    rows = [
        [
            name,
            len(s),
            *map(with_interval, own),
            *(f"{v:.3f}" for v in plain),
            f"{flagged(s):.0%}",
            f"{unfaithful(s):.0%}",
        ]
        for (name, s), own, plain in zip(sets.items(), figures, baselines, strict=True)
    ]
    means = [*map(with_interval, np.nanmean(figures, axis=0)), *(f"{v:.3f}" for v in baselines.mean(axis=0))]
    others = [f"`{score}` AUC" for score in SCORES[1:]]
    head = ["set", "n", "AUC", "balanced accuracy", "word AUC", *others, "flagged", "labelled"]
    print_table(head, [*rows, ["**mean**", "", *means, "", ""]])
    gap = max(abs(flagged(s) - unfaithful(s)) for s in sets.values())
    print(f"Largest gap between flagged and labelled shares: {100 * gap:.1f} points.")
    plain = np.mean([balanced_accuracy(s, "similarity") for s in sets.values()])
    print(f"`similarity` has a balanced accuracy of {plain:.2f} at its line.\n")


def report_bands(sets: Sets) -> None:
    rows = []
    for low, high in ((0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1.01)):
        bands = [[o for o in s if low <= o.lexical < high] for s in sets.values()]
        bands = [band for band in bands if 10 <= sum(o.faithful for o in band) <= len(band) - 10]
        means = [f"{np.mean([auc(band, score) for band in bands]):.3f}" if bands else "" for score in SCORES]
        rows.append([f"{low} to {min(high, 1)}", len(bands), *means])
    print_table(["`lexical`", "sets", *(f"`{score}` AUC" for score in SCORES)], rows)


def report_lengths(sets: Sets) -> None:
    faithful = [o for s in sets.values() for o in s if o.faithful]
    bands = {"1": (1, 1), "2 to 3": (2, 3), "4 to 6": (4, 6), "7 or more": (7, np.inf)}
    own = {name: [o for o in faithful if low <= len(o.support.claims) <= high] for name, (low, high) in bands.items()}
    print_table(
        ["claims", "faithful summaries", "wrongly flagged"], [[n, len(s), f"{flagged(s):.0%}"] for n, s in own.items()]
    )


def report_systems(sets: Sets) -> None:
    rows = []
    for name, outcomes in sets.items():
        systems = [[o for o in outcomes if o.system == system] for system in sorted({o.system for o in outcomes})]
        if len(systems) >= 5 and min(map(len, systems)) >= 40:
            people = [1 - unfaithful(own) for own in systems]
            means = [[np.mean([getattr(o, score) for o in own]) for own in systems] for score in SCORES]
            rows.append([name, len(systems), *(f"{kendalltau(people, own).statistic:.2f}" for own in means)])
    print_table(["set", "systems", *(f"`{score}` τ" for score in SCORES)], rows)


def quadrant_agreement(sets: Sets) -> dict[str, float]:
    own: Sets = {name: [] for name in NAMES}
    outcomes = [o for s in sets.values() for o in s]
    scores = pa.table({name: [getattr(o, name) for o in outcomes] for name in SCORES})
    for outcome, name in zip(outcomes, quadrants_of(scores).to_pylist(), strict=True):
        own[name].append(outcome)
    agreement = {name: round(1 - unfaithful(s), 2) for name, s in own.items()}
    print_table(
        ["quadrant", "n", "judged faithful"], [[n, len(own[n]), f"{agreement[n]:.0%}"] for n in reversed(NAMES)]
    )
    return agreement


def report_references(references: Outcomes, sets: Sets) -> None:
    """The adapter was trained on some of these documents, but on none that a labelled set has."""
    known = {o.document for s in sets.values() for o in s}
    groups = {"unseen by the adapter": [o for o in references if o.document in known], "all": references}
    rows = [
        [name, len(own), with_interval(resampled(own, auc)), *(f"{auc(own, score):.3f}" for score in SCORES[1:])]
        for name, own in groups.items()
    ]
    print_table(["references", "n", *(f"`{score}` AUC" for score in SCORES)], rows)


def main(
    folder: Path,
    references: Annotated[Path | None, typer.Option(help="A labelled file in which people judged references.")] = None,
    preset: str = "default",
    spacy_model: str | None = None,
    exact: Annotated[bool, typer.Option(help="Run the models in fp32.")] = False,
    shipped: Annotated[bool, typer.Option(help="Judge by the shipped coefficients: for sets they never saw.")] = False,
    save: Annotated[bool, typer.Option(help="Fit on every set, and ship the result.")] = False,
) -> None:
    scorer = Scorer(Settings(replace(choose_models(preset, "en"), exact=exact), "en", spacy_model))
    if scorer.models and not shipped:
        scorer.models.calibration = UNCALIBRATED  # only the signals are needed, and they may have changed since the fit
    scored = {path.stem: score_documents(scorer, read_documents(path)) for path in sorted(folder.glob("*.jsonl"))}

    def left_out(outcomes: list[Outcome]) -> list[Outcome]:
        calibration = None if shipped else fit_without(scored, outcomes)
        return [outcome.under(calibration) for outcome in outcomes] if calibration else outcomes

    sets = {name: left_out(outcomes) for name, outcomes in scored.items()}
    for report in (report_sets, report_bands, report_lengths, report_systems):
        report(sets)
    agreement = quadrant_agreement(sets)
    if references:
        documents = (
            replace(d, summaries=[s for s in d.summaries if s.system == "reference"])
            for d in read_documents(references)
        )
        report_references(left_out(score_documents(scorer, documents)), sets)
    if save and scorer.models:
        calibrations = json.loads(CALIBRATIONS.read_text(encoding="utf-8"))
        calibration = replace(fit(scored.values()), agreement=agreement)
        calibrations[scorer.models.key] = {"models": scorer.models.names, **asdict(calibration)}
        CALIBRATIONS.write_text(json.dumps(calibrations, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
