from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.store.described import OWN
from summlens.pipeline.store.folder import settle
from summlens.pipeline.store.labels import Labels
from summlens.pipeline.store.manifest import finished_shards, load_manifest, shard_path
from summlens.pipeline.store.shards import check_endings, read_shard

if TYPE_CHECKING:
    import pandas as pd


class StoreReader:
    """A scored dataset on disk. Reading it loads no model."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.labels = Labels(folder)
        self._open()

    def _open(self) -> None:
        self._known_stamp = self._stamp()
        self.manifest = load_manifest(self.folder)
        self._checked: set[int] = set()

    def __repr__(self) -> str:
        return f"<Store {self.folder}: {self.manifest.examples:,} examples, systems {self.manifest.systems}>"

    def scores(self) -> "pd.DataFrame":
        """A row for each example and system, in the input's order."""
        import pandas as pd

        self.require_finished()
        shards = [self.read("scores", shard) for shard in finished_shards(self.folder)]
        frame: pd.DataFrame = pa.concat_tables(shards).to_pandas()
        for own in self.manifest.metadata:
            if own.per_summary:
                cells = pd.Series(self.own_column(own.name), dtype="str")
                name = OWN + own.name if own.name in frame else own.name
                frame[name] = pd.to_numeric(cells, errors="coerce").astype(float) if own.numeric else cells
        if facet := self.manifest.input_facet:
            frame[facet.removeprefix(OWN)] = self.input_names(frame["row"].to_numpy()).to_pandas()
        return frame

    def own_column(self, name: str) -> list[str | None]:
        """One of the input's own columns as text, with a cell for each example and system."""
        shards = finished_shards(self.folder)
        return [cell for shard in shards for cell in self.own_cells(shard, [name])[name].to_pylist()]

    def own_cells(self, shard: int, names: list[str], rows: range | None = None) -> dict[str, Any]:
        """The same for one shard, in Arrow. Where no summary has a cell of its own, outputs have their example's."""
        systems = self.manifest.systems
        per_summary = {own.name for own in self.manifest.metadata if own.per_summary}.intersection(names)
        examples = self.read("examples", shard, rows, ["metadata", "summary_metadata"] if per_summary else ["metadata"])
        places = np.arange(len(examples) * len(systems)).reshape(len(systems), -1).T.ravel()
        found = {}
        for name in names:
            shared = pc.map_lookup(examples["metadata"], name, "first")
            if name in per_summary:
                by_system = [pc.map_lookup(examples["summary_metadata"], system, "first") for system in systems]
                cells = [pc.map_lookup(own, name, "first") for own in by_system]
                is_handed_down = pc.and_(pc.coalesce(*cells).is_null(), shared.is_valid()).to_numpy()
                if is_handed_down.any():
                    heirs = self._writers(shard, rows) & is_handed_down
                    cells = [pc.if_else(is_heir, shared, own) for is_heir, own in zip(heirs, cells, strict=True)]
                found[name] = pa.concat_arrays([own.combine_chunks() for own in cells]).take(places)
            else:
                found[name] = shared.take(places % len(examples))
        return found

    def _writers(self, shard: int, rows: range | None) -> NDArray[np.bool_]:
        """By system and example: who has a summary. The reference counts only where nobody else has."""
        systems = np.array(self.manifest.systems)
        summaries = self.read("scores", shard, columns=["summary"])["summary"]
        has = summaries.is_valid().to_numpy().reshape(-1, len(systems))[slice(None) if rows is None else rows].T
        has[systems == REFERENCE] &= ~has[systems != REFERENCE].any(axis=0)
        return np.asarray(has, bool)

    def input_names(self, rows: Any) -> Any:
        """The input that brought each of these rows."""
        inputs = [own for own in self.manifest.inputs if own.examples]
        places = np.searchsorted([own.first_row for own in inputs], rows, side="right") - 1
        return pa.array([own.name for own in inputs]).take(places)

    def require_finished(self) -> None:
        if (done := self.examples_done()) < self.manifest.examples:
            raise SummLensError(
                f"The store {self.folder} has {done:,} of its {self.manifest.examples:,} examples.\n"
                "Wait for the scoring, or run the same `summlens score` command again to finish it."
            )
        self.require_undamaged()

    def require_undamaged(self) -> None:
        for shard in sorted(set(finished_shards(self.folder)) - self._checked):
            check_endings(self.folder, shard)
            self._checked.add(shard)

    def require_quadrants(self) -> None:
        if not self.manifest.has_quadrants:
            raise SummLensError(
                f"The store {self.folder} has no semantic scores, so it has no quadrants and no best-supported share.\n"
                "Filter it by a range or a flag, or score it with a checker."
            )

    def is_stale(self) -> bool:
        """The store has been added to or scored anew since it was opened."""
        if (stamp := self._stamp()) != self._known_stamp and load_manifest(self.folder) != self.manifest:
            return True
        self._known_stamp = stamp
        return False

    def require_unchanged(self) -> None:
        """What was read of a store before it changed must not be mixed with what is there now."""
        if self.is_stale():
            raise SummLensError(f"The store {self.folder} has been scored anew or added to. Open it again.")

    def _stamp(self) -> tuple[int, int] | None:
        settle(self.folder)
        path = self.folder / MANIFEST
        return ((found := path.stat()).st_mtime_ns, found.st_ino) if path.exists() else None

    def examples_done(self) -> int:
        self.require_unchanged()
        return sum(len(self.manifest.rows_of(shard)) for shard in finished_shards(self.folder))

    def example(self, row: int) -> dict[str, Any]:
        """The texts of one input row, with the alignments of each of its summaries under `summaries`."""
        shard = self.manifest.shard_of(row)
        if not 0 <= row < self.manifest.examples or not shard_path(self.folder, "scores", shard).exists():
            raise SummLensError(f"Row {row} is not among the scored examples of {self.manifest.name}.")
        place, systems = row - self.manifest.shards[shard], len(self.manifest.systems)
        example: dict[str, Any] = self.read("examples", shard, range(place, place + 1)).to_pylist()[0]
        summaries = self.read("alignments", shard, range(place * systems, (place + 1) * systems)).to_pylist()
        del example["summary_metadata"]
        per_summary = [own.name for own in self.manifest.metadata if own.per_summary]
        cells = self.own_cells(shard, per_summary, range(place, place + 1)) if per_summary else {}
        for i, own in enumerate(summaries):
            own["metadata"] = {name: column[i].as_py() for name, column in cells.items()}
        shared = {name: cell for name, cell in example["metadata"] if name not in per_summary}
        return example | {"metadata": shared, "summaries": summaries}

    def read(self, table: str, shard: int, rows: range | None = None, columns: list[str] | None = None) -> Any:
        try:
            return read_shard(self.folder, self.manifest, table, shard, rows, columns)
        finally:
            self.require_unchanged()  # afterwards, since the files may be replaced in the middle
