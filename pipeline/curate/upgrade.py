from contextlib import suppress
from pathlib import Path

from summlens.pipeline.curate.row_labels import RowLabels
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store.index import Index
from summlens.pipeline.store.store import Store


def anchor_old_labels(folder: Path) -> None:
    """To be called before a store's rows are replaced: only they can say which texts a label of format 1 is on."""
    with suppress(SummLensError):  # a damaged store must still be mended; its labels then go on by fingerprint
        RowLabels(Index(Store(folder))).anchor_old_labels()
