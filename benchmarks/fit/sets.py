"""The labelled documents to fit on. The adapters are trained on most, and the coefficients are fitted on the rest."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled import Document, Labelled, Seen, Span, read_documents, reported_sets

TRAINING = Path(__file__).parents[2] / "data" / "training"
_FILES = {
    "fit": ("llm_news", "llm_passages", "fib_xsum", "diasumfact"),
    "labelled": ("ragtruth",),
    "labelled-extra": ("bump",),
}
# One document in so many. New examples belong in a file that sorts last, or others would be kept back than before.
_KEPT_BACK = {"llm_news": 5, "diasumfact": 4, "llm_passages": 12, "fib_xsum": 6, "written": 10, "read": 8}
_TWINS = re.compile(r"([CA]) ([^{}]*)\{([^{}|]*)\|([^{}|]*)\}([^{}]*)")

Sets = dict[str, list[Document]]


class Split(NamedTuple):
    training: Sets
    calibration: Sets


def split_sets(data: Path) -> Split:
    reported = Seen(document for documents in reported_sets(data).values() for document in documents)
    sets = {"written": [document for path in sorted(TRAINING.glob("written/*.txt")) for document in _written(path)]}
    for folder, names in _FILES.items():
        for name in names:
            documents = read_documents(data / folder / f"{name}.jsonl")
            sets[name] = sorted((d for d in documents if d not in reported), key=lambda document: document.key)
    sets["read"] = [d for path in sorted(TRAINING.glob("read/*.txt")) for d in _read(path, data) if d not in reported]
    sets["llm_news"] = _with_read_spans(sets["llm_news"])
    sets["bump"] = list(map(_with_edited_spans, sets["bump"]))
    calibration = {name: sets[name][::step] for name, step in _KEPT_BACK.items()}
    kept_back = Seen(document for documents in calibration.values() for document in documents)
    return Split({name: [d for d in documents if d not in kept_back] for name, documents in sets.items()}, calibration)


def is_written(own: Labelled) -> bool:
    """A claim that a model wrote for training, and no system's summary."""
    return own.system.startswith(("right ", "wrong "))


def _written(path: Path) -> Iterator[Document]:
    """data/README.md has the format."""
    for block in re.split(r"^# \w+\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        source, claims = block.split("\n---\n")
        yield Document(source.strip(), list(_claims(filter(None, claims.splitlines()))))


def _claims(lines: Iterable[str]) -> Iterator[Labelled]:
    for i, line in enumerate(lines):
        if twins := _TWINS.fullmatch(line):
            kind, before, right, wrong, after = twins.groups()
            # Where words were dropped, the next one has become wrong.
            span = Span(len(before), len(before) + (len(wrong) or 2), kind == "C")
            yield Labelled(f"right {i}", before + right + after, True, [])
            yield Labelled(f"wrong {i}", before + wrong + after, False, [span])
        elif line.startswith("S ") and "{" not in line:
            yield Labelled(f"right {i}", line[2:], True, [])
        else:
            raise ValueError(f"This line is no claim: {line}")


def _read(path: Path, data: Path) -> Iterator[Document]:
    """The documents of an unlabelled set that a model read: with its labels, and with claims that it wrote."""
    origin = data / "plain" / f"{path.stem.partition('-')[2]}.jsonl"
    documents = {_hash(d.text): d for d in read_documents(origin, unlabelled=True)}
    for block in re.split(r"^# ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        key, *lines = block.splitlines()
        written = [line for line in lines if line.startswith(("C ", "A ", "S "))]
        marks = [line.split() for line in lines if line not in written]
        labelled = []
        for own in documents[key].summaries:
            if [own.system, "?"] not in marks:
                spans = [Span(int(m[2]), int(m[3]), m[1] == "C") for m in marks if m[0] == own.system]
                labelled.append(replace(own, faithful=not spans, spans=spans))
        yield Document(documents[key].text, [*labelled, *_claims(written)])


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _with_read_spans(documents: list[Document]) -> list[Document]:
    """With the spans that a model read from the judge's reasons."""
    rows = map(json.loads, (TRAINING / "llm_news_spans.jsonl").read_text(encoding="utf-8").splitlines())
    spans = {row["summary"]: [Span(a, b, kind == "contradicted") for a, b, kind in row["spans"]] for row in rows}

    def marked(own: Labelled) -> Labelled:
        return replace(own, spans=[] if own.faithful else spans[_hash(own.summary)])

    return [replace(document, summaries=list(map(marked, document.summaries))) for document in documents]


def _with_edited_spans(document: Document) -> Document:
    """In a minimal pair, what is wrong is what differs from the faithful twin."""
    twin = next((own.summary for own in document.summaries if own.faithful), "").split()

    def marked(own: Labelled) -> Labelled:
        words = list(re.finditer(r"\S+", own.summary))
        steps = SequenceMatcher(None, twin, [word[0] for word in words], autojunk=False).get_opcodes()
        changed = [word for step, _, _, a, b in steps if step != "equal" for word in words[max(0, a - (a == b)) : b]]
        return replace(own, spans=[] if own.faithful else [Span(*word.span()) for word in changed])

    return replace(document, summaries=list(map(marked, document.summaries)))
