"""The labels of the rows that a store holds now: reading, changing and undoing them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from summlens.pipeline.analysis.anchors import Anchors
from summlens.pipeline.analysis.holds import Holds
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.selection import Sql
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.labels import UNLABELLED, Change, Label, Log


class ConflictError(SummLensError):
    """The change would have replaced one that its maker has not seen."""


class RowLabels:
    def __init__(self, index: Index) -> None:
        self._index, self._labels = index, index.store.labels
        self.holds = Holds()
        size = len(index.store.manifest.systems)
        self._anchors = lru_cache(size)(lambda system, _shards: Anchors(index, system))
        self._placed = lru_cache(size)(lambda anchors, system, log: anchors.place(log.standing[system]))

    def anchors(self, system: str) -> Anchors:
        return self._anchors(system, self._index.refresh())

    def _keys(self, system: str, log: Log) -> dict[int, str]:
        return self._placed(self.anchors(system), system, log) if system in log.standing else {}

    def of(self, system: str) -> dict[int, tuple[str, Label]]:
        """The labelled rows, in order, each with its key."""
        log = self._labels.log()
        keys = sorted(self._keys(system, log).items())
        return {row: (key, log.labels[key]) for row, key in keys if key in log.labels}

    def judgements(self, system: str) -> dict[int, bool]:
        """The rows that a person has called faithful or not."""
        return {row: label.faithful for row, (_, label) in self.of(system).items() if label.faithful is not None}

    def at(self, row: int, system: str, log: Log) -> Label:
        return log.labels.get(self._keys(system, log).get(row, ""), UNLABELLED)

    def change(self, system: str, labels: Mapping[int, Label], seen: Label | None = None) -> range:
        """Only the fields that a label sets change, and with `seen`, only if they still hold what it says.

        Gives a number for each field's change, by which it can be undone.
        """
        self.anchor_old_labels()
        anchors, ids = self.anchors(system), self._ids(system, list(labels))
        fresh = anchors.of(labels)

        def decide(log: Log) -> Iterator[Change]:
            keys = self._keys(system, log)
            for row, label in labels.items():
                key, (fingerprint, name) = keys.get(row) or fresh[row].key, ids[row]
                for field, value in label.model_dump(exclude_unset=True).items():
                    stored = getattr(log.labels.get(key, UNLABELLED), field)
                    if seen and stored not in (getattr(seen, field), value):
                        raise ConflictError(f"Meanwhile, somebody else has {_done(field, stored)}.")
                    yield Change(fingerprint, name, system, field, value, key)

        return self._labels.append(decide)

    def undo(self, row: int, system: str, number: int) -> None:
        """Takes a change back, unless a later one stands on it."""

        def decide(log: Log) -> Iterator[Change]:
            key = self._keys(system, log).get(row, "")
            for field, changes in log.standing.get(system, {}).get(key, {}).items():
                if changes and changes[-1][0] == number:
                    earlier = changes[-2][1].value if len(changes) > 1 else None
                    yield changes[-1][1]._replace(value=earlier, undoes=number)
                elif number in dict(changes):
                    stored = getattr(log.labels.get(key, UNLABELLED), field)
                    raise ConflictError(f"Not undone: since then, somebody else has {_done(field, stored)}.")

        self._labels.append(decide)

    def anchor_old_labels(self) -> None:
        """Format 1 knew a summary by its fingerprint alone. Each row that has one gets the label as its own."""

        def decide(log: Log) -> Iterator[Change]:
            for system in self._index.store.manifest.systems:
                old = {row: key for row, key in self._keys(system, log).items() if ":" not in key}
                anchors = self.anchors(system).of(old) if old else {}
                for row, key in old.items():
                    for changes in log.standing[system][key].values():
                        yield changes[-1][1]._replace(anchor=anchors[row].key)
                for key in dict.fromkeys(old.values()):
                    for changes in log.standing[system][key].values():
                        yield changes[-1][1]._replace(value=None)

        if self._labels.log().began_in_format_1:
            self._labels.append(decide)

    def _ids(self, system: str, rows: list[int]) -> dict[int, tuple[int, str]]:
        sql = Sql(self._index)
        chosen = f"system = {sql.value(system)} AND row IN (SELECT unnest({sql.value(rows)}::BIGINT[]))"
        found = self._index.ask(f"SELECT row, fingerprint, id FROM scores WHERE {chosen}", sql).to_pylist()
        return {own["row"]: (own["fingerprint"], own["id"]) for own in found}


def _done(field: str, value: object) -> str:
    if value is None:
        return f"cleared its {'judgement' if field == 'faithful' else field}"
    if field == "correction":
        return f"corrected it to “{value}”"
    if field == "note":
        return f"written “{value}”"
    return f"labelled it {value if field == 'decision' else 'faithful' if value else 'unfaithful'}"
