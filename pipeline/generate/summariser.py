"""What a baseline and a model have in common."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from summlens.pipeline.align.links import Records
from summlens.pipeline.basics.errors import SummLensError


@dataclass(frozen=True)
class Style:
    """None leaves a choice to the summariser."""

    headline: bool = False
    sentences: int | None = None
    prompt: str | None = None
    min_tokens: int | None = None
    max_tokens: int | None = None
    beams: int | None = None
    block_trigrams: bool | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"sentences": 1, "min_tokens": 0, "max_tokens": 1, "beams": 1}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise SummLensError(f"--{name.replace('_', '-')} must be {least} or more, not {value}.")
        if self.max_tokens and (self.min_tokens or 0) > self.max_tokens:
            raise SummLensError(f"--min-tokens {self.min_tokens} is more than --max-tokens {self.max_tokens}.")


class Request(NamedTuple):
    source: str
    references: list[str]


class Written(NamedTuple):
    text: str | None  # None where the source has no word, or the oracle no reference
    was_cut: bool = False  # only the start of the source was read
    attention: Callable[[], Records] | None = None


class Summariser(Protocol):
    key: str  # differs if the summaries would

    def load(self) -> None:
        """Does now what the first call would have to."""

    def __call__(self, requests: Sequence[Request], style: Style) -> Iterator[dict[int, Written]]:
        """A batch at a time, by the requests' places."""
