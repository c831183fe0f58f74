from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import MANIFEST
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
        self._known_stamp = self._stamp()
        self.manifest = load_manifest(folder)
        self.labels = Labels(folder)
        self._checked: set[int] = set()

    def __repr__(self) -> str:
        return f"<Store {self.folder}: {self.manifest.examples:,} examples, systems {self.manifest.systems}>"

    def scores(self) -> "pd.DataFrame":
        """A row for each example and system, in the input's order."""
        self.require_finished()
        shards = [self.read("scores", shard) for shard in finished_shards(self.folder)]
        frame: pd.DataFrame = pa.concat_tables(shards).to_pandas()
        return frame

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

    def require_unchanged(self) -> None:
        """What was read of a store before it was scored anew must not be mixed with what is there now."""
        if (stamp := self._stamp()) != self._known_stamp and load_manifest(self.folder) != self.manifest:
            raise SummLensError(f"The store {self.folder} has been scored anew. Open or serve it again.")
        self._known_stamp = stamp

    def _stamp(self) -> int | None:
        settle(self.folder)
        path = self.folder / MANIFEST
        return path.stat().st_mtime_ns if path.exists() else None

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
        return example | {"metadata": dict(example["metadata"]), "summaries": summaries}

    def read(self, table: str, shard: int, rows: range | None = None, columns: list[str] | None = None) -> Any:
        self.require_unchanged()
        return read_shard(self.folder, self.manifest, table, shard, rows, columns)
