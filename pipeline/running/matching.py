"""Which examples of an added input are in the store already, and which are new."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import starmap
from typing import NamedTuple

from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.running.joining import conflicts
from summlens.pipeline.store.described import InputInfo
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.stored import stored_examples

_SAME_WORDS, _ENOUGH_WORDS = 0.9, 20  # two sources that share so much of the shorter are versions of one


@dataclass(frozen=True)
class Matches:
    joined: dict[int, int] = field(default_factory=dict)  # from a row of the store to one of the input
    new: list[int] = field(default_factory=list)  # rows of the input
    notes: list[str] = field(default_factory=list)


class _Head(NamedTuple):
    row: int
    id: str
    source: int | None
    references: int


def match(store: StoreReader, given: Input, systems: list[str]) -> Matches:
    """By id where both examples have one, and otherwise by source. `systems` are those of the input."""
    roles, manifest = given.rows.columns.roles, store.manifest
    theirs = [_head(e.row, e.id, e.document, e.references) for e in given.rows]
    brings_a_system = not set(systems) <= set(manifest.systems)
    if "document" not in roles and "document" in manifest.columns:
        return _without_sources(store, given, theirs)
    found = _by_id(store, given, theirs, brings_a_system=brings_a_system) if "id" in roles else Matches()
    inputs = [own for own in manifest.inputs if own.examples and not ("id" in roles and "id" in own.columns)]
    rest = [theirs[row] for row in _rest(theirs, found.joined)]
    joined = found.joined | _by_source(store, given, inputs, rest, brings_a_system=brings_a_system)
    return Matches(joined, _rest(theirs, joined), found.notes)


def _by_source(
    store: StoreReader, given: Input, inputs: list[InputInfo], theirs: list[_Head], *, brings_a_system: bool
) -> dict[int, int]:
    """A source that comes again is a duplicate, unless the input is plainly about the same examples."""
    inputs = [own for own in inputs if brings_a_system or own.examples <= len(theirs)]
    heads = _heads(store) if inputs and theirs else []
    parts = [heads[own.first_row : own.first_row + own.examples] for own in inputs]
    keys: list[Callable[[_Head], Hashable]] = [lambda h: (h.source, h.references), lambda h: h.source]
    joined = _paired([head for part in parts for head in part], theirs, keys)
    if len(joined) == store.manifest.examples or (brings_a_system and 2 * len(joined) > len(theirs)):
        return joined

    joined = {}
    stored = lru_cache(1)(partial(stored_examples, store))

    def agrees(row: int, their_row: int) -> bool:
        shard = store.manifest.shard_of(row)
        return not conflicts(stored(shard)[row - store.manifest.shards[shard]], given.rows.example(their_row))

    for part in parts:  # all of an earlier input, as in a log that has grown since
        pairs = _paired(part, theirs, keys)
        if len(pairs) == len(part) and all(starmap(agrees, pairs.items())):
            joined |= pairs
            taken = set(pairs.values())
            theirs = [head for head in theirs if head.row not in taken]
    return joined


def _by_id(store: StoreReader, given: Input, theirs: list[_Head], *, brings_a_system: bool) -> Matches:
    ours = [head for head in _heads(store, {head.id for head in theirs}) if store.manifest.has_id(head.row)]
    joined = _paired(ours, theirs, [lambda h: (h.id, h.source, h.references), lambda h: (h.id, h.source)])
    joined = _paired(ours, [head for head in theirs if head.source is None], [lambda h: h.id], joined)
    new, free = _rest(theirs, joined), {head.id: head.row for head in ours if head.row not in joined}
    clashes = [row for row in new if theirs[row].id in free]
    if not clashes:
        return Matches(joined, new)
    first = given.rows.example(clashes[0])
    if brings_a_system and (joined or _are_versions(first.document, store.example(free[first.id])["document"])):
        raise SummLensError(
            f"For {counted(len(clashes), 'id')}, such as {first.id[:80]!r}, {given.name} has another source than the "
            "store. Nothing was added.\n"
            "To join by id alone, leave out its sources. To add these as new examples, give them new ids."
        )
    note = f"{counted(len(clashes), 'id')} of {given.name} came before with other sources, so those are new examples."
    return Matches(joined, new, [note])


def _without_sources(store: StoreReader, given: Input, theirs: list[_Head]) -> Matches:
    if "id" not in given.rows.columns.roles:
        raise SummLensError(
            f"{given.name} has neither a source column nor an id column. Name one with --document or --id.\n"
            "To pair its summaries with the store's examples in order, give it as --summary-file NAME=FILE."
        )
    ours = _heads(store, {head.id for head in theirs})
    held = Counter(head.id for head in ours)
    unknown = [head.id for head in theirs if head.id not in held]
    if unknown and not (store.manifest.has_more and held):
        raise SummLensError(
            f"{len(unknown):,} of the {len(theirs):,} ids in {given.name} are not in the store, such as "
            f"{unknown[0][:80]!r}.\nA new example needs its source: name that column with --document."
        )
    for name, count in Counter(head.id for head in theirs).items():
        sources = {head.source for head in ours if head.id == name} if held[name] > 1 else ()
        if name in held and (count != held[name] or len(sources) > 1):
            raise SummLensError(
                f"The id {name[:80]!r} names {counted(held[name], 'example')} in the store and {count:,} in "
                f"{given.name}, so they cannot be joined by id alone.\nGive {given.name} the sources too."
            )
    notes = [f"{counted(len(unknown), 'id')} of {given.name} are not among the store's, and were left out."]
    return Matches(_paired(ours, theirs, [lambda h: h.id]), [], notes if unknown else [])


def _paired(
    ours: list[_Head],
    theirs: list[_Head],
    keys: Iterable[Callable[[_Head], Hashable]],
    known: dict[int, int] | None = None,
) -> dict[int, int]:
    """By each key in turn. Rows that share a key are paired in order, and None pairs nothing."""
    joined = dict(known or {})
    for key in keys:
        waiting, taken = defaultdict[Hashable, deque[int]](deque), set(joined.values())
        for head in ours:
            if head.row not in joined and key(head) is not None:
                waiting[key(head)].append(head.row)
        for head in theirs:
            if head.row not in taken and (rows := waiting.get(key(head))):
                joined[rows.popleft()] = head.row
    return joined


def _rest(theirs: list[_Head], joined: dict[int, int]) -> list[int]:
    return sorted(set(range(len(theirs))).difference(joined.values()))


def _heads(store: StoreReader, ids: set[str] | None = None) -> list[_Head]:
    """Of the store's examples with these ids, or of all."""
    heads = []
    for shard in range(len(store.manifest.shards)):
        held = store.read("examples", shard, columns=["id"])["id"].to_pylist()
        if places := [place for place, name in enumerate(held) if ids is None or name in ids]:
            columns = store.read("examples", shard, columns=["row", "id", "document", "references"]).take(places)
            heads += [_head(*values) for values in zip(*columns.to_pydict().values(), strict=True)]
    return heads


def _head(row: int, name: str, source: str | None, references: list[str]) -> _Head:
    words = (source or "").split()
    return _Head(row, name, hash(" ".join(words)) if words else None, hash(tuple(" ".join(references).split())))


def _are_versions(one: str | None, other: str | None) -> bool:
    shorter, longer = sorted((set((text or "").lower().split()) for text in (one, other)), key=len)
    return len(shorter) >= _ENOUGH_WORDS and len(shorter & longer) >= _SAME_WORDS * len(shorter)
