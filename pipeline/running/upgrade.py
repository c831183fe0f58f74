"""Keeps labels and verdicts on their summaries when a store's rows are replaced."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from summlens.pipeline.analysis.anchors import Anchor, Anchors
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.row_labels import RowLabels
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.aliases import add_aliases
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.verdicts import Verdicts


def keep_labels(folder: Path, successor: Path) -> None:
    """To be called before the rows are replaced: only they can say which texts a label is on."""
    with suppress(SummLensError):  # a damaged store must still be mended; its labels then go on as they are
        old, new = StoreReader(folder), StoreReader(successor)
        labels = RowLabels(Index(old))
        labels.anchor_old_labels()
        is_one_input = len(new.manifest.inputs) == 1  # an addition leaves the sources as they are
        is_same_column = old.manifest.columns.get("document") == new.manifest.columns.get("document")
        if is_one_input and is_same_column and (pairs := list(_aliases(old, new, labels))):
            add_aliases(folder, pairs)


def _aliases(old: StoreReader, new: StoreReader, labels: RowLabels) -> Iterator[tuple[str, str]]:
    """For summaries whose records are unchanged, but now give another source: without its instruction, say."""
    standing, judged = old.labels.log().standing, Verdicts(old.folder).log()
    if not (standing or judged.verdicts or judged.draws) or not (moves := _read_otherwise(old, new)):
        return
    index = Index(new, columns=["summary", "fingerprint"])
    index.refresh()
    for system in filter(new.manifest.systems.__contains__, old.manifest.systems):
        then, now = labels.anchors(system), Anchors(index, system)
        of_judge = [own[1] for own in judged.verdicts.get(system, ())] + [
            own[0] for own in judged.draws.get(system, ())
        ]
        placed = [*then.place(standing.get(system, ())).items(), *then.place(dict.fromkeys(of_judge)).items()]
        anchors = {(row, Anchor.parse(key)) for row, key in placed if row in moves and ":" in key}
        later = now.of({moves[row] for row, _ in anchors})
        for row, anchor in sorted(anchors):
            if later[moves[row]].summary == anchor.summary:
                yield anchor.texts, later[moves[row]].texts
                yield str(then.fingerprint(row)), str(now.fingerprint(moves[row]))  # recipes of format 1 hold these


def _read_otherwise(old: StoreReader, new: StoreReader) -> dict[int, int]:
    """From old rows to new ones."""
    now = {records: (row, source) for row, records, source in _hashes(new)}
    return {
        row: now[records][0] for row, records, source in _hashes(old) if records in now and now[records][1] != source
    }


def _hashes(store: StoreReader) -> Iterator[tuple[int, int, int]]:
    """Each row, with a hash of its records and one of its source."""
    for shard in range(len(store.manifest.shards)):
        for own in store.read("examples", shard, columns=["row", "records", "document"]).to_pylist():
            yield own["row"], hash(tuple(own["records"])), hash(own["document"])
