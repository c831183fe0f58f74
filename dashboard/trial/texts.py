"""One text, scored as a store's own examples were, or summarised. Nothing is kept on disk."""

from functools import cached_property
from typing import Any

from summlens.pipeline.basics.example import Example
from summlens.pipeline.generate.choices import summariser_for
from summlens.pipeline.generate.summariser import Request, Style, Summariser, Written
from summlens.pipeline.metrics.findings import Encoded
from summlens.pipeline.scoring.rows import as_rows, tabulate
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.store.manifest import Manifest, differences
from summlens.pipeline.text.analyser import Analyser


class Trial:
    """Models are loaded when they are first used."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._language = manifest, manifest.settings.language
        self._last_source: dict[str | None, Encoded] = {}  # so that an edit costs only the summary
        self._summarisers: dict[str, Summariser] = {}

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer.from_settings(self._manifest.settings.for_scorer())

    def score(self, example: Example) -> list[dict[str, Any]]:
        [found] = self.scorer.examine([example], self._last_source)
        self._last_source = {example.document: source.target} if (source := found[0].source) else {}
        return as_rows(tabulate([example], [found]))

    def differences(self) -> list[str]:
        """The settings in which these scores are not the store's, as after an upgrade."""
        found = differences(self.scorer.description.signature, self._manifest.signature)
        return [key for key in found if key != "precision"]

    @cached_property
    def _analyse(self) -> Analyser:
        """Not the scorer's: a baseline needs no model, and writes while another text is scored."""
        return Analyser(self._language)

    def summariser(self, name: str) -> Summariser:
        if name not in self._summarisers:
            self._summarisers[name] = summariser_for(name, self._analyse)
        return self._summarisers[name]

    def write(self, name: str, request: Request, *, headline: bool) -> Written:
        return next(self.summariser(name)([request], Style(headline=headline)))[0]
