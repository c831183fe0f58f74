"""Reading a folder of labelled files: SummVis's JSONL, plus `labels: {system: {faithful, spans?}}`."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

_RUN = 10  # words


class Span(NamedTuple):
    """Unfaithful characters of a summary."""

    start: int
    end: int
    contradicts: bool | None = None  # false where the source is merely silent


@dataclass(frozen=True)
class Labelled:
    system: str
    summary: str
    faithful: bool | None
    spans: list[Span] | None


@dataclass(frozen=True)
class Document:
    text: str
    summaries: list[Labelled]

    @property
    def key(self) -> str:
        """The same for one article in two sets, which space and punctuate it differently."""
        return re.sub(r"[^a-z0-9]", "", self.text.lower())[:120]


class Seen:
    """Knows documents again, also with a byline added or an end cut off."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._runs = {run for document in documents for run in _runs(document)}

    def __contains__(self, document: Document) -> bool:
        runs = _runs(document)
        return len(runs & self._runs) > len(runs) / 5


def _runs(document: Document) -> set[int]:
    words = re.findall(r"[a-z0-9]+", document.text.lower())
    return {hash(tuple(words[at : at + _RUN])) for at in range(max(1, len(words) - _RUN))}


def read_documents(path: Path, *, unlabelled: bool = False) -> Iterator[Document]:
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            summaries = []
            for column, summary in row.items():
                system = column.removeprefix("summary:")
                label = row.get("labels", {}).get(system, {})
                if column != system and summary and (label or unlabelled):
                    spans = [Span(*span) for span in label["spans"]] if "spans" in label else None
                    summaries.append(Labelled(system, summary, bool(label["faithful"]) if label else None, spans))
            text = row["document"]
            yield Document(text if isinstance(text, str) else "\n\n".join(text), summaries)


def reported_sets(data: Path) -> dict[str, list[Document]]:
    """What accuracy is reported on. Nothing is fitted on any of these documents.

    `llm_news` and `ragtruth` have the same articles: a third of them is for reporting, and the rest for fitting.
    """
    paths = [
        data / "fit" / "llm_news.jsonl",
        *sorted(data.glob("today/*.jsonl")),
        *sorted(data.glob("labelled/*.jsonl")),
    ]
    sets = {path.stem: list(read_documents(path, unlabelled=path.stem == "writers")) for path in paths}
    for name in ("llm_news", "ragtruth"):
        sets[name] = sorted(sets[name], key=lambda document: document.key)[::3]
    return sets


def sampled(documents: list[Document], most: int | None) -> list[Document]:
    """With a seeded sample of at most so many summaries."""
    places = [(i, own.system) for i, document in enumerate(documents) for own in document.summaries]
    taken = set(random.Random(0).sample(places, len(places))[:most])
    thinned = (
        replace(d, summaries=[s for s in d.summaries if (i, s.system) in taken]) for i, d in enumerate(documents)
    )
    return [document for document in thinned if document.summaries]
