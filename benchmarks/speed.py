"""Scoring speed, as ratios to peers that are timed in the same run. Prints Markdown.

    python -m benchmarks.speed DATA [xsum cnndm paper lexical rouge generate help]

No source occurs twice in an input. The command is timed whole, from a cold process. The API is timed in this process,
where the libraries are imported already; each call loads its own models, and starts with empty caches.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

import summlens
from benchmarks import peers
from benchmarks.commands import seconds_of
from benchmarks.labelled import read_documents
from benchmarks.scale import copies
from benchmarks.tables import print_table
from summlens.pipeline.generate.choices import SHORT_NAMES
from summlens.pipeline.metrics import rouge
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.language import stemmer

SMALL = 32
_XSUM = ("plain/xsum_llms", "labelled/defacto", "labelled-extra/defacto_train", "labelled-extra/xsumfaith")

Line = list[str]


def last_rows(path: Path, count: int, columns: list[str] | None = None) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [{name: row[name] for name in columns or row} for row in map(json.loads, list(lines)[-count:])]


def ours(rows: peers.Rows, preset: str, *, no_source: bool = False) -> list[float]:
    """Documents a second, through the command and through the API."""
    frame = pd.DataFrame(list(rows))
    with tempfile.TemporaryDirectory() as scratch:
        folder, flags = Path(scratch), ["--preset", preset, *["--no-source"] * no_source]
        frame.to_json(folder / "in.jsonl", orient="records", lines=True)
        summlens.score(frame[:1], folder / "first", preset=preset, no_source=no_source)  # converts the models
        command = len(rows) / seconds_of("score", folder / "in.jsonl", "-o", folder / "cli", *flags)
        stemmer.cache_clear()
        api = peers.pace(len(rows), lambda: summlens.score(frame, folder / "api", preset=preset, no_source=no_source))
    return [command, api]


def line(work: str, count: int, peer: str, theirs: float, paces: list[float | None] | list[float]) -> Line:
    own = ["" if pace is None else f"{_rate(pace)} (**{pace / theirs:.1f}×**)" for pace in paces]
    return [work, f"{count:,}", f"{peer}: {_rate(theirs)}", *own]


def _rate(pace: float) -> str:
    return f"{pace:,.0f}" if pace >= 100 else f"{pace:.3g}"


def small_and_large(work: str, rows: peers.Rows, preset: str, peer: str, theirs: float) -> Iterator[Line]:
    for own in (rows[:SMALL], rows):
        yield line(work, len(own), peer, theirs, ours(own, preset))


def xsum(data: Path) -> Iterator[Line]:
    rows = last_rows(data / "plain/xsum_llms.jsonl", 500, ["document", "summary:reference"])
    theirs = peers.bert_score(rows[:SMALL])
    for preset in ("fast", "default"):
        yield from small_and_large(f"`{preset}`, XSum, one summary", rows, preset, "`bert_score`", theirs)


def cnndm(data: Path) -> Iterator[Line]:
    rows = last_rows(data / "plain/cnndm_llms.jsonl", 60)
    theirs = peers.bert_score(rows[:SMALL])
    for preset in ("fast", "default"):
        yield line(f"`{preset}`, CNN/DailyMail, five summaries", len(rows), "`bert_score`", theirs, ours(rows, preset))


def paper(data: Path) -> Iterator[Line]:
    rows = last_rows(data / "plain/xsum_llms.jsonl", 48, ["document", "summary:reference"])
    yield line("`paper`, XSum, one summary", len(rows), "SummVis's way", peers.summvis(rows), ours(rows, "paper"))


def lexical(data: Path) -> Iterator[Line]:
    documents = {d.key: d for name in _XSUM for d in read_documents(data / f"{name}.jsonl", unlabelled=True)}
    rows = [{"document": d.text, "summary:reference": d.summaries[0].summary} for d in documents.values()]
    theirs = peers.rouge_score([(row["document"], row["summary:reference"]) for row in rows])
    yield from small_and_large("`lexical`, XSum, one summary", rows, "lexical", "`rouge_score`", theirs)
    more = list(islice(copies(rows), 30_000))
    yield line("the same, in respelt copies", len(more), "`rouge_score`", theirs, ours(more, "lexical"))


def rouge_alone(data: Path) -> Iterator[Line]:
    """The ROUGE step tokenises and stems for itself. It takes only the sentence breaks from the analysis."""
    names = ("gold-test-sentences.txt", "lead-test-output.txt")
    references, leads = ((data / "oracles/xsum_test" / name).read_text("utf-8").splitlines() for name in names)
    pairs, analyse = list(zip(references, leads, strict=True)), Analyser()
    theirs = peers.rouge_score(pairs, "rougeLsum")
    texts = [(own, target) for a, b in pairs if (target := analyse.summary(a)) and (own := analyse.summary(b))]
    stemmer.cache_clear()

    def step() -> None:
        for own, target in texts:
            both = rouge.RougeText(own), rouge.RougeText(target)
            _ = rouge.rouge_n(*both, 1), rouge.rouge_n(*both, 2), rouge.rouge_l(*both), rouge.rouge_lsum(*both)

    yield line(
        "the ROUGE step alone, one core", len(texts), "`rouge_score`", theirs, [None, peers.pace(len(texts), step)]
    )
    rows = [{"summary:reference": reference, "summary:lead": lead} for reference, lead in pairs]
    paces = ours(rows, "lexical", no_source=True)
    yield line("`--no-source`: ROUGE, METEOR and highlights", len(rows), "`rouge_score`", theirs, paces)


def generate(data: Path) -> Iterator[Line]:
    for name, count in {"t5-small": 32, "bart-large-cnn": 8}.items():
        rows = last_rows(data / "plain/cnndm_llms.jsonl", count, ["document"])
        theirs, frame = peers.transformers_loop(rows, SHORT_NAMES[name]), pd.DataFrame(rows)
        with tempfile.TemporaryDirectory() as scratch:
            frame.to_json(source := Path(scratch) / "in.jsonl", orient="records", lines=True)
            command = count / seconds_of("generate", source, "-o", Path(scratch) / "cli.jsonl", "--model", name)
            api = peers.pace(count, partial(summlens.generate, frame, Path(scratch) / "api.jsonl", name))
        yield line(f"`generate`, `{name}`, CNN/DailyMail", count, "a transformers loop", theirs, [command, api])


PARTS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "xsum": xsum,
    "cnndm": cnndm,
    "paper": paper,
    "lexical": lexical,
    "rouge": rouge_alone,
    "generate": generate,
}


def main(data: Path, parts: list[str]) -> None:
    lines = [own for name, part in PARTS.items() if name in parts for own in part(data)]
    print_table(["work", "documents", "peer, a second", "command", "API"], lines)
    if "help" in parts:
        print(f"`summlens --help`: {median(seconds_of('--help') for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or [*PARTS, "help"])
