"""A look at an input before it is scored: its first rows, and the roles that its columns would get."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import LABEL_SAMPLE, Columns
from summlens.pipeline.formats.reading.decoding import guesses
from summlens.pipeline.formats.reading.fields import cell_text
from summlens.pipeline.formats.reading.hints import flags_of, settled, unscored_notes
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.origins import open_origin
from summlens.pipeline.formats.reading.read import arranged, records_of, take
from summlens.pipeline.formats.reading.records import Spool
from summlens.pipeline.formats.reading.sample import Sample

_CELL_LENGTH = 300


@dataclass(frozen=True)
class Preview:
    name: str
    columns: list[str]  # names and paths
    rows: list[dict[str, str | None]]
    roles: dict[str, Any]  # as the options of `summlens.score`
    problem: str | None = None  # why no roles work
    flags: list[str] = field(default_factory=list)  # what the command needs for these roles
    notes: list[str] = field(default_factory=list)
    systems: list[str] = field(default_factory=list)  # those of the first rows
    # For the whole input, estimated from its first rows and its number of rows.
    examples: int = 0
    source_characters: int = 0
    summary_characters: int = 0


def preview(given: Any, how: Reading | None = None, count: int = 5) -> Preview:
    """What `how` leaves open is guessed: by the names, or else by the values."""
    how = replace(how or Reading(), notes=[], heeded=set())
    origin = open_origin(given, how)
    records, spool, sample = records_of(origin, how), Spool(), Sample(Path(origin.name).name)
    take(records, LABEL_SAMPLE, spool, sample)
    if how.by_names:
        how = how.by_names(how, sample.names + sample.item_names)
    names = [name for name in sample.names if name not in sample.objects or sample[name].holds_answers]
    how = settled(sample, how) or how
    try:
        rows = arranged(spool, sample, how)
        examples = list(rows)
    except SummLensError as error:
        names += sample.item_names
        nothing = Columns(how.document, list(how.references), {}, how.system_column, None, how.id, [], names)
        roles = _options(nothing) | {"summary": list(how.summaries)}
        return Preview(sample.name, names, _cells(sample, names, count), roles, str(error))
    names = list(dict.fromkeys([*names, *sample.item_names, *rows.columns.roles.values()]))
    scale = (len(spool) + sum(1 for _ in records)) / len(spool)
    return Preview(
        name=sample.name,
        columns=names,
        rows=_cells(sample, names, count),
        roles=_options(rows.columns),
        flags=flags_of(how),
        notes=guesses(how) + how.notes + unscored_notes(sample, rows.columns, how),
        systems=rows.systems,
        examples=round(scale * len(examples)),
        source_characters=round(scale * sum(len(own.document or "") for own in examples)),
        summary_characters=round(scale * sum(len(text or "") for own in examples for text in own.summaries.values())),
    )


def _options(columns: Columns) -> dict[str, Any]:
    return {
        "document": columns.document,
        "reference": columns.references,
        "summary": columns.summaries,
        "system_column": columns.system,
        "id": columns.id,
    }


def _cells(sample: Sample, names: list[str], count: int) -> list[dict[str, str | None]]:
    def cell(name: str, row: int) -> str | None:
        text = sample[name].texts[row] or cell_text(sample[name].cells[row])
        return text[: _CELL_LENGTH - 1] + "…" if text and len(text) > _CELL_LENGTH else text

    return [{name: cell(name, row) for name in names} for row in range(min(count, len(sample.rows)))]
