"""Labels into a store from a column of its input, and out of it as rows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from summlens.pipeline.analysis.anchors import Anchor, origin_of
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.cut import labels_by_row
from summlens.pipeline.formats.writing.outputs import Output, rows_output
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import DamagedError

COLUMNS = ("row", "id", "system", *Label.model_fields)
_MEANINGS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "faithful"], Label(faithful=True)),
    **dict.fromkeys(["0", "0.0", "false", "no", "unfaithful"], Label(faithful=False)),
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


def import_column(queries: Queries, column: str, system: str) -> int:
    """Says how many labels it took. A field that somebody has set already stays as it is."""
    cells = cells_of(queries.store, column, system)
    known, ids = labels_by_row(queries, system), queries.by_row(system, ["id"])["id"]
    changes = {}
    for row, cell in enumerate(cells):
        if not (word := (cell or "").strip().lower()):
            continue
        if word not in _MEANINGS:
            raise SummLensError(
                f"Example {ids[row]} has {word[:40]!r} in {column}, which is no label, so none was taken.\n"
                "Use 1 or 0, true or false, yes or no, faithful or unfaithful, keep or drop."
            )
        label = _MEANINGS[word]
        if all(getattr(known.get(row), field, None) is None for field in label.model_fields_set):
            changes[row] = label
    queries.labels.change(system, changes)
    return len(changes)


def cells_of(store: StoreReader, column: str, system: str) -> list[str | None]:
    """One for each example."""
    if column not in (names := [own.name for own in store.manifest.metadata]):
        raise SummLensError(f"The input has no further column {column!r}. It has: {', '.join(names) or 'none'}.")
    store.require_finished()
    return store.own_column(column)[store.manifest.place_of(system) :: len(store.manifest.systems)]
