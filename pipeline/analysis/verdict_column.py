"""A column of the input that says which summaries are faithful, as labels and verdicts both read it."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError

Meaning = Literal["faithful", "unfaithful"]

_YES_OR_NO = dict.fromkeys(["1", "1.0", "true", "yes"], True) | dict.fromkeys(["0", "0.0", "false", "no"], False)
_GOOD = ("faithful", "supported", "consistent")
_BAD = ("unfaithful", "unsupported", "inconsistent", "hallucinated", "hallucination", "contradicted", "absent")
_WORDS = dict.fromkeys(_GOOD, "faithful") | dict.fromkeys(_BAD, "unfaithful")

_VIRTUE = r"faithful|supported|consisten|factual|grounded|accura|entail|correct(?:ness)?\b|valid\b"
_FAULT = r"hallucinat|contradict|fabricat|error|mistake|wrong|\bbad\b|\bfail|\bflagged|\babsent"
_TELLING = re.compile(
    r"(?P<denied>\b(?:not|no|non|without) ?)?"
    rf"(?:(?P<fault>(?:(?:{_VIRTUE})\w* )?(?:{_FAULT}|(?:un|in)(?:{_VIRTUE})))|{_VIRTUE}|\b(?:ok|good|pass|passed)\b)"
    r"\w*?(?P<free> ?free)?\b"
)


class VerdictColumn(NamedTuple):
    words: dict[str, dict[int, str]]  # by system and row: faithful, unfaithful, or one of the further words
    remark: str | None  # what 1 was taken for


def meanings_in(name: str) -> set[Meaning]:
    """What a column's name says that 1 means: `isHallucinated` and `factual_error` mark the unfaithful."""
    words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    return {
        "unfaithful" if bool(own["fault"]) != bool(own["denied"] or own["free"]) else "faithful"
        for own in _TELLING.finditer(words)
    }


def read_verdicts(
    queries: Queries,
    column: str,
    systems: Sequence[str],
    one_means: Meaning | None,
    *,
    if_unsaid: Meaning | None = None,
    further: Collection[str] = (),
) -> VerdictColumn:
    """`if_unsaid` is what 1 means under a name that says nothing. It raises unless every cell can be read."""
    store = queries.store
    if one_means not in (None, "faithful", "unfaithful"):
        raise SummLensError(f"--one-means is faithful or unfaithful, not {one_means}.")
    if column not in (names := [own.name for own in store.manifest.metadata]):
        raise SummLensError(f"The input has no further column {column!r}. It has: {', '.join(names) or 'none'}.")
    store.require_finished()
    named = meanings_in(column) or ({if_unsaid} if if_unsaid else set())
    one = one_means or (named.pop() if len(named) == 1 else None)
    zero = "unfaithful" if one == "faithful" else "faithful"
    known = _WORDS | {word: word for word in further}

    cells, remark = store.own_column(column), None
    words: dict[str, dict[int, str]] = {system: {} for system in systems}
    for system in systems:
        for row, cell in enumerate(cells[store.manifest.place_of(system) :: len(store.manifest.systems)]):
            if (word := (cell or "").strip().lower()) in known:
                words[system][row] = known[word]
            elif word in _YES_OR_NO:
                if not one:
                    raise SummLensError(
                        f"The name {column} does not say whether 1, true or yes means faithful, so nothing was taken.\n"
                        "Add --one-means faithful or --one-means unfaithful."
                    )
                words[system][row] = one if _YES_OR_NO[word] else zero
                remark = f"In {column}, 1, true and yes were taken for {one}."
            elif word:
                allowed = ", ".join(["faithful", "unfaithful", *further])
                raise SummLensError(
                    f"Example {queries.by_row(system, ['id'])['id'][row]} has {word[:40]!r} in {column}, so nothing "
                    f"was taken.\nUse {allowed}, 1 or 0, true or false, yes or no."
                )
    return VerdictColumn(words, remark)
