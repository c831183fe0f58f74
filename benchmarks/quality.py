"""How well the scores agree with labels that nothing was fitted on. Prints Markdown.

python -m benchmarks.quality DATA_FOLDER [--preset P] [--most N] [--exact] [--save]
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.stats import kendalltau
from sklearn.metrics import roc_auc_score

from benchmarks.fit.coefficients import save_calibration
from benchmarks.labelled import reported_sets, sampled
from benchmarks.outcomes import Outcome, score_documents
from benchmarks.tables import print_table
from summlens.pipeline.basics.quadrants import NAMES, SUPPORT, quadrant_of
from summlens.pipeline.scoring.presets import PRESETS
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import Settings
from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.signals import Values

Outcomes = Sequence[Outcome]
Sets = dict[str, list[Outcome]]
Figure = Callable[[Outcomes], float]

RESAMPLES = 300
SCORES = ("semantic", "lexical", "similarity")
TODAY = ("llm_news", "llm_hard", "faithbench", "dialsummeval")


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
        systems = [[o for o in outcomes if o.label.system == own] for own in sorted({o.label.system for o in outcomes})]
        if len(systems) >= 5 and np.median(list(map(len, systems))) >= 10:
            labelled = list(map(unfaithful, systems))
            shares = [[flagged(own) for own in systems], [-np.mean([o.lexical for o in own]) for own in systems]]
            rows.append([name, len(systems), *(f"{kendalltau(labelled, own).statistic:.2f}" for own in shares)])
    print_table(["set", "systems", "τ of the flagged share", "τ of `lexical`"], rows)


def report_presets(sets: Sets, calibration: Calibration) -> None:
    """From a `thorough` run, whose answers hold those of the quicker presets."""
    rows = []
    for name in ("fast", "default", "thorough"):
        doubt = PRESETS[name].doubt if len(PRESETS[name].checkers) > 1 else None
        own = {key: [o.under(calibration, doubt) for o in s] for key, s in sets.items()}
        aucs = {key: auc(s) for key, s in own.items() if key != "writers"}
        older = np.mean([value for key, value in aucs.items() if key not in TODAY])
        figures = [*(aucs[key] for key in TODAY), older, np.mean([*(aucs[key] for key in TODAY), older])]
        rows.append([f"`{name}`", *(f"{value:.3f}" for value in figures), f"{flagged(own['writers']):.0%}"])
    print_table(["preset", *TODAY, "six older sets", "mean of these", "writers flagged"], rows)


def quadrant_agreement(sets: Sets) -> dict[str, float]:
    own = {name: [o for s in sets.values() for o in s if quadrant_of(o.lexical, o.semantic) == name] for name in NAMES}
    agreement = {name: round(1 - unfaithful(s), 2) for name, s in own.items()}
    print_table(
        ["quadrant", "n", "judged faithful"], [[n, len(own[n]), f"{agreement[n]:.0%}"] for n in reversed(NAMES)]
    )
    return agreement


def report(sets: Sets) -> dict[str, float]:
    labelled = {name: own for name, own in sets.items() if name != "writers"}
    report_sets({name: labelled[name] for name in TODAY})
    print(f"Of {len(sets['writers'])} summaries by professional writers, {flagged(sets['writers']):.0%} are flagged.\n")
    report_sets({name: own for name, own in labelled.items() if name not in TODAY})
    for table in (report_bands, report_lengths, report_systems):
        table(labelled)
    return quadrant_agreement(labelled)


def main(
    data: Path,
    preset: str = "default",
    most: Annotated[
        int | None, typer.Option(help="Sample so many summaries a set, and twice as many of llm_news.")
    ] = None,
    exact: Annotated[bool, typer.Option(help="Run the models in fp32.")] = False,
    save: Annotated[bool, typer.Option(help="Ship each quadrant's share of faithful summaries, for the page.")] = False,
) -> None:
    scorer = Scorer.from_settings(Settings(replace(PRESETS[preset], exact=exact)))
    assert scorer.models
    sets = {
        name: score_documents(scorer, sampled(documents, most and most * (2 if name == "llm_news" else 1)))
        for name, documents in reported_sets(data).items()
    }
    agreement = report(sets)
    if preset == "thorough":
        report_presets(sets, scorer.models.calibration)
    if save:
        save_calibration(scorer.models.key, replace(scorer.models.calibration, agreement=agreement))


if __name__ == "__main__":
    typer.run(main)
