"""Scores mended summaries as the store scored its own. The scores are kept in memory, and the store is not changed."""

import threading
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.curate.trimming import without_unsupported
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.manifest import differences
from summlens.pipeline.store.reader import StoreReader

if TYPE_CHECKING:
    from summlens.pipeline.scoring.scorer import Scorer


class Draft(NamedTuple):
    """A mended summary that needs scores."""

    row: int
    system: str
    correction: str | None = None  # without one, the summary is trimmed


class Rescored(NamedTuple):
    text: str | None  # None where nothing could be trimmed
    scores: NDArray[np.float64]  # in the order of `METRICS`


UNSCORED = np.full(len(METRICS), np.nan)


class Rescorer:
    """Loads the models when it is first given work."""

    def __init__(self) -> None:
        self.known: dict[Draft, Rescored] = {}
        self.differences: list[str] = []  # the settings in which these scores are not the store's
        self._scorer: Scorer | None = None
        self._lock = threading.Lock()

    def score(self, store: StoreReader, drafts: Sequence[Draft]) -> None:
        with self._lock:
            found = list(_texts(store, sorted(set(drafts).difference(self.known), key=lambda draft: draft.row)))
            self.known.update({draft: Rescored(None, UNSCORED) for draft, _, text, _ in found if text is None})
            if not (found := [own for own in found if own[2] is not None]):
                return
            drafts, sources, texts, references = zip(*found, strict=True)
            results = self._loaded(store).score_many(sources, texts, references)
            for draft, text, result in zip(drafts, texts, results, strict=True):
                self.known[draft] = Rescored(text, np.array([getattr(result, name) for name in METRICS], float))

    def _loaded(self, store: StoreReader) -> Scorer:
        if self._scorer is None:
            from summlens.pipeline.scoring.scorer import Scorer  # spaCy and torch: a plain filter runs without them

            self._scorer = Scorer.from_settings(store.manifest.settings.for_scorer())
            found = differences(self._scorer.description.signature, store.manifest.signature)
            self.differences = [key for key in found if key != "precision"]
        return self._scorer


_RESCORERS = WeakKeyDictionary[StoreReader, Rescorer]()


def rescorer_of(store: StoreReader) -> Rescorer:
    return _RESCORERS.setdefault(store, Rescorer())


def _texts(store: StoreReader, drafts: list[Draft]) -> Iterator[tuple[Draft, str | None, str | None, list[str]]]:
    """For drafts in the order of their rows: each with its source, its text and its references."""
    manifest, systems = store.manifest, len(store.manifest.systems)
    for shard, in_shard in groupby(drafts, lambda draft: manifest.shard_of(draft.row)):
        own = list(in_shard)
        places = range(own[0].row - manifest.shards[shard], own[-1].row - manifest.shards[shard] + 1)
        keys = range(places.start * systems, places.stop * systems)
        examples = store.read("examples", shard, places, ["document", "references"])
        summaries = store.read("scores", shard, keys, ["summary"])["summary"]
        claims = store.read("alignments", shard, keys, ["claims"])["claims"]
        for draft in own:
            place = draft.row - own[0].row
            key = place * systems + manifest.place_of(draft.system)
            text = draft.correction or without_unsupported(summaries[key].as_py(), claims[key].as_py() or [])
            references = [] if draft.system == REFERENCE else examples["references"][place].as_py()
            yield draft, examples["document"][place].as_py(), text, references
