"""Scoring speed, as ratios to peers that are timed in the same run. Prints Markdown.

    python -m benchmarks.speed DATA [PART ...]

The parts are the keys of `PARTS`. Each is sized for under two minutes on two cores, once its models are converted.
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
from summlens.pipeline.text.language import stemmer

SMALL = 32
_XSUM = ("plain/xsum_llms", "labelled/defacto", "labelled-extra/defacto_train", "labelled-extra/xsumfaith")

Line = list[str]


def last_rows(path: Path, count: int, columns: list[str] | None = None) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [{name: row[name] for name in columns or row} for row in map(json.loads, list(lines)[-count:])]


def _forget_stems() -> None:
    stemmer.cache_clear()
    rouge.word_stemmer.cache_clear()


def ours(rows: peers.Rows, preset: str, *, no_source: bool = False) -> list[float]:
    """Documents a second, through the command and through the API."""
    frame = pd.DataFrame(list(rows))
    with tempfile.TemporaryDirectory() as scratch:
        folder, flags = Path(scratch), ["--preset", preset, *(["--no-source"] if no_source else [])]
        frame.to_json(folder / "in.jsonl", orient="records", lines=True)
        summlens.score(frame[:1], folder / "first", preset=preset, no_source=no_source)  # converts the models
        command = len(rows) / seconds_of("score", folder / "in.jsonl", "-o", folder / "cli", *flags)
        _forget_stems()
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


def xsum(data: Path, preset: str) -> Iterator[Line]:
    rows = last_rows(data / "plain/xsum_llms.jsonl", 500, ["document", "summary:reference"])
    theirs = peers.bert_score(rows[:16])
    yield from small_and_large(f"`{preset}`, XSum, one summary", rows, preset, "`bert_score`", theirs)


def cnndm(data: Path, preset: str) -> Iterator[Line]:
    rows = last_rows(data / "plain/cnndm_llms.jsonl", 60)
    theirs = peers.bert_score(rows[:4])  # twenty summaries; it encodes each source once
    yield line(f"`{preset}`, CNN/DailyMail, five summaries", len(rows), "`bert_score`", theirs, ours(rows, preset))


def paper(data: Path) -> Iterator[Line]:
    rows = last_rows(data / "plain/xsum_llms.jsonl", 16, ["document", "summary:reference"])
    yield line("`paper`, XSum, one summary", len(rows), "SummVis's way", peers.summvis(rows), ours(rows, "paper"))


def _all_xsum(data: Path) -> tuple[peers.Rows, float]:
    """With the pace of `rouge_score`."""
    documents = {d.key: d for name in _XSUM for d in read_documents(data / f"{name}.jsonl", unlabelled=True)}
    rows = [{"document": d.text, "summary:reference": d.summaries[0].summary} for d in documents.values()]
    return rows, peers.rouge_score([(row["document"], row["summary:reference"]) for row in rows])


def lexical(data: Path) -> Iterator[Line]:
    rows, theirs = _all_xsum(data)
    yield from small_and_large("`lexical`, XSum, one summary", rows, "lexical", "`rouge_score`", theirs)


def copied(data: Path) -> Iterator[Line]:
    rows, theirs = _all_xsum(data)
    more = list(islice(copies(rows), 30_000))
    yield line("`lexical`, XSum in respelt copies", len(more), "`rouge_score`", theirs, ours(more, "lexical"))


def rouge_alone(data: Path) -> Iterator[Line]:
    names = ("gold-test-sentences.txt", "lead-test-output.txt")
    references, leads = ((data / "oracles/xsum_test" / name).read_text("utf-8").splitlines() for name in names)
    pairs = list(zip(references, leads, strict=True))
    theirs = peers.rouge_score(pairs, "rougeLsum")
    _forget_stems()
    pace = peers.pace(len(pairs), lambda: summlens.rouge(leads, references))
    yield line("`summlens.rouge`", len(pairs), "`rouge_score`", theirs, [None, pace])
    rows = [{"summary:reference": reference, "summary:lead": lead} for reference, lead in pairs]
    paces = ours(rows, "lexical", no_source=True)
    yield line("`--no-source`: ROUGE, METEOR and highlights", len(rows), "`rouge_score`", theirs, paces)


def generate(data: Path, name: str, count: int) -> Iterator[Line]:
    rows = last_rows(data / "plain/cnndm_llms.jsonl", count, ["document"])
    theirs, frame = peers.transformers_loop(rows, SHORT_NAMES[name]), pd.DataFrame(rows)
    with tempfile.TemporaryDirectory() as scratch:
        frame.to_json(source := Path(scratch) / "in.jsonl", orient="records", lines=True)
        command = count / seconds_of("generate", source, "-o", Path(scratch) / "cli.jsonl", "--model", name)
        api = peers.pace(count, partial(summlens.generate, frame, Path(scratch) / "api.jsonl", name))
    yield line(f"`generate`, `{name}`, CNN/DailyMail", count, "a transformers loop", theirs, [command, api])


def start(data: Path) -> Iterator[Line]:
    """The median over five examples, each scored alone. One before them fills the caches of files."""
    rows = last_rows(data / "plain/xsum_llms.jsonl", 6, ["document", "summary:reference"])
    yield ["`summlens --help`", "", "", f"{median(seconds_of('--help') for _ in range(9)):.2f} s", ""]
    for preset in ("lexical", "fast", "default"):
        seconds = []
        for row in rows:
            with tempfile.TemporaryDirectory() as scratch:
                (source := Path(scratch) / "in.jsonl").write_text(json.dumps(row))
                seconds.append(seconds_of("score", source, "-o", Path(scratch) / "store", "--preset", preset))
        yield [f"`{preset}`, one example", "1", "", f"{median(seconds[1:]):.2f} s", ""]


PARTS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "start": start,
    "xsum-fast": partial(xsum, preset="fast"),
    "xsum-default": partial(xsum, preset="default"),
    "cnndm-fast": partial(cnndm, preset="fast"),
    "cnndm-default": partial(cnndm, preset="default"),
    "paper": paper,
    "lexical": lexical,
    "copies": copied,
    "rouge": rouge_alone,
    "generate-t5": partial(generate, name="t5-small", count=16),
    "generate-bart": partial(generate, name="bart-large-cnn", count=2),
}


def main(data: Path, parts: list[str]) -> None:
    if unknown := set(parts) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from: {' '.join(PARTS)}")
    lines = (own for name in parts for own in PARTS[name](data))
    print_table(["work", "documents", "peer, a second", "command", "API"], lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(PARTS))
