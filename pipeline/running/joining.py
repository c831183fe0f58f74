"""One example of a store with what an added input has for it. Nothing that the store holds is overwritten."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.formats.reading.columns import PREFIX, grows_by_rows
from summlens.pipeline.formats.reading.examples import system_of
from summlens.pipeline.formats.reading.fields import flattened
from summlens.pipeline.formats.reading.records import AS_TYPED, Record, typed_json

Roles = dict[str, str]
Cells = dict[str, str | None]


@dataclass(frozen=True)
class Side:
    """An example, and the input that it came from."""

    example: Example
    name: str
    roles: Roles

    def record_of(self, system: str) -> int:
        """The place among its records of the one with this system's summary."""
        if "system" not in self.roles:
            return 0
        systems = [
            system_of(flattened(Record("", text).values()), self.roles["system"]) for text in self.example.records
        ]
        return systems.index(system) if system in systems else 0

    def as_given(self, system: str, name: str | None, otherwise: Any) -> Any:
        """A cell with the type and form that it has in the input."""
        values = AS_TYPED.decode(self.example.records[self.record_of(system)])
        return otherwise if name not in values or name == self.roles.get("document") else values[name]

    def summary_as_given(self, system: str) -> Any:
        references = self.example.references
        if system == REFERENCE and len(references) > 1:
            return references
        column = self.roles.get(PREFIX + system) or self.roles.get("summary")
        text = self.example.summaries[system]
        given = self.as_given(system, column, text)
        is_plain = isinstance(given, str) or (isinstance(given, list) and all(isinstance(part, str) for part in given))
        return given if is_plain and text is not None else text


def joined(ours: Side, theirs: Side, per_summary: Set[str]) -> Example:
    """The store's own example, if the input has nothing new for it. `per_summary` are the columns known to be so."""
    old, new = ours.example, theirs.example
    taken = [system for system in new.summaries if _is_news(old, theirs, system)]
    flags = old.flags | {system: source_flags(old, ours.roles) or new.flags.get(system, []) for system in taken}
    metadata, by_system = _own_columns(ours, theirs, taken, per_summary)
    example = replace(
        old,
        summaries=old.summaries | {system: new.summaries[system] for system in taken},
        references=new.references if REFERENCE in taken else old.references,
        flags=flags,
        metadata=metadata,
        summary_metadata=by_system,
    )
    if example == old:
        return old
    is_alike = theirs.roles == ours.roles and "[" not in ours.roles.get("system", "[")  # such as a chat for each system
    write = _with_long_records if grows_by_rows(ours.roles) or is_alike else _with_wide_record
    cells = {system: _new_cells(example, old, theirs, system, per_summary) for system in new.summaries}
    return write(replace(ours, example=example), old, theirs, taken, cells)


def source_flags(example: Example, roles: Roles) -> list[str]:
    """What any further summary of this example is flagged with."""
    lacks_source = "document" in roles and example.document is None
    return ["unreadable"] if lacks_source and all("unreadable" in own for own in example.flags.values()) else []


def _is_news(old: Example, theirs: Side, system: str) -> bool:
    new = theirs.example
    if system not in old.summaries:
        return new.summaries[system] is not None or bool(new.flags.get(system)) or "system" not in theirs.roles
    if _differs(old, new, system):
        what = "another reference" if system == REFERENCE else f"another summary by {system}"
        raise SummLensError(
            f"The store has {what} for the example {old.id[:80]!r} than {theirs.name} has. Nothing was added.\n"
            "To add these summaries as a system of their own, name it: --summary-file NAME=FILE\n"
            "To replace summaries, score a file of all that the store is to hold with --rescore, or give a new -o."
        )
    return bool(_texts(new, system)) and not _texts(old, system)


def conflicts(old: Example, new: Example) -> bool:
    """Whether joining them would replace a summary."""
    return any(_differs(old, new, system) for system in new.summaries if system in old.summaries)


def _differs(old: Example, new: Example, system: str) -> bool:
    return bool(held := _texts(old, system)) and not _texts(new, system) <= held


def _texts(example: Example, system: str) -> set[str]:
    texts = example.references if system == REFERENCE else [example.summaries[system] or ""]
    return {" ".join(text.split()) for text in texts} - {""}


def _own_columns(ours: Side, theirs: Side, taken: list[str], per_summary: Set[str]) -> tuple[Cells, dict[str, Cells]]:
    """A column describes the example while its summaries agree in it, and each summary once they differ.

    Who had which cell is always written down, since the column may prove to be per summary in another example.
    """
    old, new = ours.example, theirs.example
    metadata, by_system = dict(old.metadata), {system: dict(own) for system, own in old.summary_metadata.items()}
    only_of_outputs = "system" in theirs.roles or "document" not in theirs.roles
    newcomers = set(taken) - {REFERENCE}
    for name in dict.fromkeys(
        name for own in (old.metadata, new.metadata, *new.summary_metadata.values()) for name in own
    ):
        shared, held, given = old.metadata.get(name), _by_system(old, name), _by_system(new, name)
        is_of_example = not only_of_outputs and name not in per_summary and new.metadata.get(name) is not None
        if shared is None and not held and is_of_example:
            metadata[name] = new.metadata[name]
            continue
        given = {
            system: cell for system, cell in given.items() if system in taken or (shared is None and system not in held)
        }
        if not given and not (newcomers and held):
            continue
        for system, cell in (held | given).items():
            by_system.setdefault(system, {})[name] = cell
        # In long form a cell is its row's, unless the rows of several systems agree in it.
        is_of_summaries = name in per_summary or ("system" in ours.roles and len(held) == 1)
        if set(given.values()) - {shared} or (is_of_summaries and newcomers - given.keys()):
            metadata[name] = None
    return metadata, by_system


def _by_system(example: Example, name: str) -> dict[str, str]:
    """Each summary's own cell, or else the example's for each system that has a summary."""
    own = {system: cell for system, cells in example.summary_metadata.items() if (cell := cells.get(name)) is not None}
    if own or (shared := example.metadata.get(name)) is None:
        return own
    writers = [system for system, text in example.summaries.items() if text is not None and system != REFERENCE]
    return dict.fromkeys(writers or [REFERENCE], shared)


def _new_cells(example: Example, old: Example, theirs: Side, system: str, per_summary: Set[str]) -> dict[str, Any]:
    """Those of one summary that the input has brought."""
    return {
        name: theirs.as_given(system, name, cell)
        for name, cell in example.summary_metadata.get(system, {}).items()
        if cell is not None and system not in _by_system(old, name)
        if name in per_summary or cell != old.metadata.get(name)
    }


def _with_wide_record(
    ours: Side, old: Example, theirs: Side, taken: list[str], by_system: dict[str, dict[str, Any]]
) -> Example:
    example = ours.example
    more = {ours.roles.get(PREFIX + system, PREFIX + system): theirs.summary_as_given(system) for system in taken}
    for name, cell in example.metadata.items():
        if cell is not None and old.metadata.get(name) is None:
            more[name] = theirs.as_given("", name, cell)
    for system, cells in by_system.items():
        more |= {f"{name}:{system}": cell for name, cell in cells.items()}
    return replace(example, records=[_filled(old.records[0], more), *old.records[1:]])


def _with_long_records(
    ours: Side, old: Example, theirs: Side, taken: list[str], by_system: dict[str, dict[str, Any]]
) -> Example:
    example, roles, new = ours.example, ours.roles, theirs.example
    records, numbers = list(old.records), list(old.record_numbers)
    of_summaries = {name for own in old.summary_metadata.values() for name in own if example.metadata.get(name) is None}
    of_summaries |= {name.partition(".")[0] for name in of_summaries} - set(roles.values())  # as in `judge.verdict`
    template = {name: value for name, value in AS_TYPED.decode(records[0]).items() if name not in of_summaries}
    for system, cells in by_system.items():
        place = theirs.record_of(system)
        if system not in taken:
            if cells:
                own = ours.record_of(system)
                records[own] = _filled(records[own], cells)
        elif system == REFERENCE and (column := roles.get(PREFIX + REFERENCE)):
            records = [_filled(record, {column: theirs.summary_as_given(system)}) for record in records]
        elif new.summaries[system] is not None or "system" in theirs.roles:
            summary = {roles["system"]: system, roles["summary"]: theirs.summary_as_given(system)}
            records.append(new.records[place] if theirs.roles == roles else typed_json(template | summary | cells))
            numbers.append(new.record_numbers[place])
    return replace(example, records=records, record_numbers=numbers)


def _filled(record: str, more: dict[str, Any]) -> str:
    """What the record holds stays, character for character unless one of its empty cells is filled."""
    values = AS_TYPED.decode(record)
    blank = {name: more[name] for name in more.keys() & values.keys() if not str(values[name] or "").strip()}
    head = (typed_json(values | blank) if blank else record)[:-1].rstrip()
    if not (added := {name: value for name, value in more.items() if name not in values}):
        return typed_json(values | blank) if blank else record
    return f"{head}{'' if head == '{' else ', '}{typed_json(added)[1:]}"
