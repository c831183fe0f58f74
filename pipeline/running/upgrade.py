from contextlib import suppress
from pathlib import Path

from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.row_labels import RowLabels
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.reader import StoreReader


def anchor_old_labels(folder: Path) -> None:
    """To be called before a store's rows are replaced: only they can say which texts a label of format 1 is on."""
    with suppress(SummLensError):  # a damaged store must still be mended; its labels then go on by fingerprint
        RowLabels(Index(StoreReader(folder))).anchor_old_labels()
