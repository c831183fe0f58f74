"""A store's pages and claims in a notebook."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from summlens.api import Names, several
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.recipe import default_system
from summlens.pipeline.scoring.claim_texts import Claim, claims_in
from summlens.store.opened import Opened

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Frame:
    """Shows itself in a notebook."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


class Showing(Opened):
    def claims(self) -> "pd.DataFrame":
        """A row for each claim, with its verdict, its unsupported words and its evidence as text."""
        import pandas as pd

        self.require_finished()
        rows = []
        for shard in range(len(self.manifest.shards)):
            examples = {
                own["row"]: own
                for own in self.read("examples", shard, columns=["row", "document", "parts"]).to_pylist()
            }
            scores = self.read("scores", shard, columns=["row", "id", "system", "summary"]).to_pylist()
            lists = self.read("alignments", shard, columns=["claims", "words", "evidence"]).to_pylist()
            for own, offsets in zip(scores, lists, strict=True):
                example = examples[own["row"]]
                claims = claims_in(offsets, own["summary"], example["document"], example["parts"])
                rows += [own | vars(claim) for claim in claims]
        return pd.DataFrame(rows, columns=["row", "id", "system", *(field.name for field in fields(Claim))])

    def show(self, height: int = 860, model: Names = ()) -> Frame:
        """The dashboard, in a notebook whose kernel runs on the same machine as the browser."""
        from summlens.dashboard.server import Server
        from summlens.dashboard.standalone import frame

        if (models := several(model)) not in self._urls:
            self._urls[models] = Server(0, models=models).start(self.queries)
        return Frame(frame(f'src="{self._urls[models]}"', height))

    def comparison(self, id: str, system: str | None = None, height: int = 480) -> Frame:
        """One example's comparison, in a notebook. It is saved with the notebook, and needs no server."""
        from summlens.dashboard.standalone import comparison_page, inline_frame

        system = system or default_system(self.manifest)
        self.require_finished()
        rows = np.flatnonzero(self.queries.by_row(system, ["id"])["id"] == str(id))
        if not len(rows):
            raise SummLensError(f"No example has the id {id!r}.")
        page = comparison_page(self.queries, int(rows[0]), system)
        return Frame(inline_frame(page, height))

    @cached_property
    def _urls(self) -> dict[tuple[str, ...], str]:
        return {}
