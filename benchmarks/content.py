"""How well `completeness` and `reference_recall` tell what a summary conveys, and what they cost."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import typer

from benchmarks.fit.salience import FITTED_ON
from benchmarks.tables import print_table
from summlens import Scorer
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.text.analyser import Analyser

app = typer.Typer(help=__doc__, add_completion=False)

Row = dict[str, Any]
_SCORES = ("summary_words", "rouge1", "completeness", "reference_recall")
_HALVES = {"development": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


@app.command()
def people(
    data: Path, half: Annotated[str, typer.Option(help=", ".join(_HALVES))] = "held-out", preset: str = "default"
) -> None:
    """Against the share of the reference's facts that people found in each summary of REALSumm."""
    rows, scorer = _read(data / "content" / "realsumm.jsonl")[_HALVES[half]], Scorer(preset)
    scores = [_scores(scorer, row, row["present"]) for row in rows]
    _print_agreement(scores, [[np.mean(found) for found in row["present"].values()] for row in rows], _SCORES)


@app.command()
def one_sentence(data: Path, articles: int = 100) -> None:
    """On one-sentence summaries by four systems. No one counted their facts, so `reference_recall` stands in."""
    rows, scorer = _read(data / "labelled-extra" / "xsumfaith.jsonl")[-articles:], Scorer("fast")
    scores = [_scores(scorer, row, _systems(row)) for row in rows]
    _print_agreement(scores, [own["reference_recall"] for own in scores], ("summary_words", "lexical", "completeness"))


@app.command()
def lead(data: Path, articles: int = 60) -> None:
    """GPT-4's summary against as many words from the source's opening, and against its last sentence."""
    scorer, analyse, table = Scorer("fast"), Analyser(), []
    for name, fitted_on in FITTED_ON.items():
        found = []
        for row in _read(data / "plain" / f"{name}.jsonl")[fitted_on:][-articles:]:
            source, size = analyse(row["document"]), len(row["summary:gpt4"].split())
            assert source
            copies = [" ".join(row["document"].split()[:size]), source.written(source.sentences[-1])]
            texts = dict(enumerate([row["summary:gpt4"], *copies]))
            made = {"document": row["document"]} | {f"summary:{i}": text for i, text in texts.items()}
            found.append(np.nan_to_num(_scores(scorer, made, map(str, texts))["completeness"]))
        own, opening, last = np.array(found).T
        means = [f"{scores.mean():.2f}" for scores in (own, opening, last)]
        table.append([name, *means, f"{np.mean(own > opening):.0%}", f"{np.mean(own > last):.0%}"])
    print_table(["set", "GPT-4", "opening", "last sentence", "beats the opening", "beats the last"], table)


@app.command()
def cost(data: Path, articles: int = 30, preset: str = "default") -> None:
    """The CPU time that the two add, on articles with a reference and four systems."""
    scorer, table, spent = Scorer(preset), [], Counter[str]()

    def timed(name: str, step: Callable[[Any], Any]) -> Callable[[Any], None]:
        def run(given: Any) -> None:
            start = time.thread_time_ns()
            step(given)
            spent[name] += time.thread_time_ns() - start

        return run

    steps = ("cover", "recall")
    with ExitStack() as patches:
        for step in steps:
            patches.enter_context(patch.object(scorer.models, step, timed(step, getattr(scorer.models, step))))
        for name in FITTED_ON:
            examples = [_example(row, [REFERENCE, *_systems(row)]) for row in _read(data / "plain" / f"{name}.jsonl")]
            scorer.tables(examples[:1])
            spent.clear()
            timed("all", scorer.tables)(examples[-articles:])
            rest = spent.pop("all") - spent.total()
            table.append([name, *(f"{spent[step] / rest:.1%}" for step in steps)])
    print_table(["set", "completeness", "reference_recall"], table)


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _systems(row: Row) -> list[str]:
    names = [column.removeprefix("summary:") for column in row if column.startswith("summary:")]
    return [name for name in names if name != REFERENCE]


def _example(row: Row, systems: Iterable[str]) -> Example:
    references = [row["summary:reference"]] if "summary:reference" in row else []
    return Example(0, "", row["document"], {name: row[f"summary:{name}"] for name in systems}, references, {})


def _scores(scorer: Scorer, row: Row, systems: Iterable[str]) -> dict[str, Any]:
    with patch.object(scorer.models, "check"):  # `semantic` plays no part here, and takes most of the time
        [found] = scorer.examine([_example(row, systems)])
    return {name: np.array([METRICS[name].measure(own) for own in found], float) for name in (*_SCORES, "lexical")}


def _print_agreement(scores: Sequence[dict[str, Any]], truths: Sequence[Any], names: Sequence[str]) -> None:
    """Pearson's r within each document; and the same with length held equal, as a partial correlation."""
    table = []
    for name in names:
        with np.errstate(all="ignore"):
            r = np.array([np.corrcoef([s[name], t, s["summary_words"]]) for s, t in zip(scores, truths, strict=True)])
            partial = (r[:, 0, 1] - r[:, 0, 2] * r[:, 1, 2]) / np.sqrt((1 - r[:, 0, 2] ** 2) * (1 - r[:, 1, 2] ** 2))
        table.append([name, _mean(r[:, 0, 1]), "" if name == "summary_words" else _mean(partial)])
    print_table(["score", "mean r", "at equal length"], table)


def _mean(values: Any) -> str:
    """With its 95% interval."""
    values = values[np.isfinite(values)]
    return f"{values.mean():.3f} ± {1.96 * values.std(ddof=1) / np.sqrt(len(values)):.3f}"


if __name__ == "__main__":
    app()
