"""What a `Scorer` finds in one summary."""

from dataclasses import asdict, dataclass
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property
from typing import Any

from summlens.pipeline.basics.example import Part
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.scoring.claim_texts import Claim, ReferenceClaim, claims_in, missed_in, reference_claims_in

_COLUMNS = ("summary", "quadrant", *METRICS, "flags")
_MAIN = ("lexical", "semantic", "completeness", "reference_recall")


def rounded_down(score: float, digits: int) -> str:
    """So that a score under a decision line is never printed as the line itself."""
    return str(Decimal(repr(score)).quantize(Decimal(10) ** -digits, ROUND_FLOOR))


@dataclass(frozen=True, repr=False)
class Result:
    """Every column of a store's `scores` that is a metric is an attribute too. One that was not computed is None."""

    source: str | None
    parts: list[Part]  # where its passages or turns lie, if it was a list
    references: list[str]
    preset: str
    _row: dict[str, Any]  # as it would stand in `scores` and `alignments`

    def __getattr__(self, name: str) -> Any:
        if name in _COLUMNS:
            return self._row[name]
        raise AttributeError(f"A result has no {name!r}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_COLUMNS]

    @cached_property
    def claims(self) -> list[Claim]:
        return claims_in(self._row, self.summary, self.source, self.parts)

    @property
    def missed(self) -> list[str]:
        """The key sentences of the source that the summary leaves out."""
        return missed_in(self._row, self.source)

    @property
    def reference_claims(self) -> list[ReferenceClaim]:
        return reference_claims_in(self._row, self.references)

    def to_dict(self) -> dict[str, Any]:
        """Plain values that JSON takes."""
        columns = {name: self._row[name] for name in _COLUMNS}
        return columns | {
            "claims": list(map(asdict, self.claims)),
            "missed": self.missed,
            "reference_claims": list(map(asdict, self.reference_claims)),
        }

    @property
    def score_line(self) -> str:
        """The quadrant and the main scores."""
        scores = [f"{name} {rounded_down(value, 3)}" for name in _MAIN if (value := self._row[name]) is not None]
        return ", ".join(filter(None, [self.quadrant, *scores]))

    def __repr__(self) -> str:
        """With the flagged claims, so that a failed assertion names them."""
        flagged = [f"; {own.verdict}: {own.text!r}" for own in self.claims if own.verdict not in (None, "supported")]
        return f"<Result {', '.join(filter(None, [self.score_line, *self.flags]))}{''.join(flagged)}>"

    def _repr_html_(self) -> str:
        from summlens.dashboard.standalone import inline_frame, text_page

        return inline_frame(text_page(self.source, self.references, self._row, self.preset, self.parts), 360)
