"""Labels into a store from a column of its input, and out of it as rows."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from summlens.pipeline.analysis.anchors import Anchor, origin_of
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.curate.cut import labels_by_row
from summlens.pipeline.formats.writing.outputs import Output, rows_output
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import DamagedError

COLUMNS = ("row", "id", "system", *Label.model_fields)
_LABELS = {
    "faithful": Label(faithful=True),
    "unfaithful": Label(faithful=False),
    "keep": Label(decision="keep"),
    "drop": Label(decision="drop"),
}


def label_rows(queries: Queries) -> list[dict[str, Any]]:
    """The labels on summaries that the store now holds, in the input's order."""
    store = queries.store
    rows = None
    with suppress(DamagedError):
        rows = list(_placed(queries)) if store.examples_done() == store.manifest.examples else None
    return sorted(_logged(store) if rows is None else rows, key=lambda row: (row["row"] is None, row["row"]))


def _placed(queries: Queries) -> Iterator[dict[str, Any]]:
    for system in queries.store.manifest.systems:
        ids = queries.by_row(system, ["id"])["id"]
        for row, label in labels_by_row(queries, system).items():
            yield {"row": row, "id": ids[row], "system": system, **label.model_dump()}


def _logged(store: StoreReader) -> Iterator[dict[str, Any]]:
    """Without the shards, which can be made again as labels cannot. Those given on another input get no row."""
    log = store.labels.log()
    for system, keys in log.standing.items():
        for key in filter(log.labels.__contains__, keys):
            _, change = max(own for changes in keys[key].values() for own in changes)
            anchor = Anchor.parse(key) if ":" in key else None
            stays = anchor and anchor.origin == origin_of(store.manifest.input, anchor.row, change.fingerprint)
            row = anchor.row if anchor and stays else None
            yield {"row": row, "id": change.id, "system": system, **log.labels[key].model_dump()}


def labels_output(queries: Queries, path: Path) -> Output:
    records = [json.dumps(row, ensure_ascii=False) for row in label_rows(queries)]
    return rows_output(path, [records], Dataset(lambda: [records, [json.dumps(dict.fromkeys(COLUMNS))]]))


def import_labels(queries: Queries, system: str, words: Mapping[int, str]) -> int:
    """`words` are by row. Says how many labels it took. A field that somebody has set already stays as it is."""
    known = labels_by_row(queries, system)
    changes = {
        row: _LABELS[word]
        for row, word in words.items()
        if all(getattr(known.get(row), field, None) is None for field in _LABELS[word].model_fields_set)
    }
    queries.labels.change(system, changes)
    return len(changes)
