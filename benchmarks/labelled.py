"""Reading a folder of labelled files: SummVis's JSONL, plus `labels: {system: {faithful, spans?}}`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Labelled:
    system: str
    summary: str
    faithful: bool | None
    spans: list[list[int]] | None  # its unfaithful characters


@dataclass(frozen=True)
class Document:
    text: str
    summaries: list[Labelled]

    @property
    def key(self) -> str:
        """The same for one article in two sets, which space and punctuate it differently."""
        return re.sub(r"[^a-z0-9]", "", self.text.lower())[:120]


def read_documents(path: Path, *, unlabelled: bool = False) -> Iterator[Document]:
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            summaries = []
            for column, summary in row.items():
                system = column.removeprefix("summary:")
                label = row.get("labels", {}).get(system)
                if column != system and summary and (label or unlabelled):
                    faithful = bool(label["faithful"]) if label else None
                    summaries.append(Labelled(system, summary, faithful, label and label.get("spans")))
            yield Document(row["document"], summaries)
