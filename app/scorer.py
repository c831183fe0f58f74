"""Scoring strings, without a store. Imports wait until they are needed, as in `api`."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.pipeline.basics.example import Example
    from summlens.result import Result

Texts = str | Sequence[str] | None

_SYSTEM = "summary"
_GROUP = 8  # examples that a thread scores in one go


class Scorer:
    """Loads its models once, and gives the scores that a store would hold. Safe to call from several threads."""

    def __init__(
        self,
        preset: str = "default",
        *,
        language: str = "en",
        encoder: str | None = None,
        checker: str | None = None,
        spacy_model: str | None = None,
    ) -> None:
        from summlens.pipeline.scoring.examiner import Examiner, Settings
        from summlens.pipeline.scoring.presets import choose_models

        self.preset = preset
        self._examine = Examiner(Settings(choose_models(preset, language, encoder, checker), language, spacy_model))

    def __repr__(self) -> str:
        return f"<Scorer {self.preset}>"

    def score(self, source: Texts, summary: str | None, reference: Texts = None) -> "Result":
        """Score one summary. A source may be a list of passages, and there may be several references."""
        return self._score([_example(source, summary, reference)])[0]

    def score_many(
        self, sources: Iterable[Texts], summaries: Iterable[str | None], references: Iterable[Texts] | None = None
    ) -> list["Result"]:
        """Score summaries against the sources in the same places, on every core."""
        from joblib import cpu_count
        from threadpoolctl import threadpool_limits

        given = {"sources": sources, "summaries": summaries, "references": references}
        if strings := [name for name, own in given.items() if isinstance(own, str)]:
            raise SummLensError(
                f"score_many takes a list of {strings[0]}, not one string. For one summary, call score."
            )
        lists = {name: list(own) for name, own in given.items() if own is not None}
        if len(set(map(len, lists.values()))) > 1:
            raise SummLensError(f"The lists differ in length: {', '.join(f'{len(v)} {k}' for k, v in lists.items())}.")
        examples = [_example(*texts) for texts in zip(*lists.values(), strict=True)]
        groups = [examples[at : at + _GROUP] for at in range(0, len(examples), _GROUP)]
        with threadpool_limits(1), ThreadPoolExecutor(cpu_count()) as pool:
            return [result for own in pool.map(self._score, groups) for result in own]

    def _score(self, examples: list["Example"]) -> list["Result"]:
        from summlens.pipeline.scoring.rows import as_rows
        from summlens.result import Result

        rows = as_rows(examples, self._examine(examples))
        return [Result(e.document, e.references, self.preset, row) for e, row in zip(examples, rows, strict=True)]


def _example(source: Texts, summary: Texts, reference: Texts = None) -> "Example":
    from summlens.pipeline.basics.example import Example
    from summlens.pipeline.formats.reading.examples import MAX_SOURCE, MAX_SUMMARY, joined

    own = joined(_texts("summary", summary, MAX_SUMMARY))
    document, references = joined(_texts("source", source, MAX_SOURCE)), _texts("reference", reference, MAX_SUMMARY)
    return Example(0, "", document, {_SYSTEM: own}, references, {})


def _texts(role: str, given: object, limit: int) -> list[str]:
    from summlens.pipeline.formats.reading.cells import is_nothing
    from summlens.pipeline.formats.reading.records import clean

    if isinstance(given, Iterable) and not isinstance(given, str | bytes | dict):
        parts = list(given)
    else:
        parts = [] if is_nothing(given) or given != given else [given]  # pandas has NaN for a missing text
    if strange := [type(part).__name__ for part in parts if not isinstance(part, str)]:
        raise SummLensError(f"A {role} must be a string or a list of strings, not {strange[0]}.")
    if (size := sum(map(len, parts))) > limit:
        raise SummLensError(f"A {role} has {size:,} characters, and the limit is {limit:,}.")
    return list(map(clean, parts))
