"""From records to examples: one record each in wide form, and one for each system in long form."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.formats.reading.chats import Turn, is_length_limit, last_answer, text_of, turns_in
from summlens.pipeline.formats.reading.columns import PASSAGES, SYSTEM_PROMPT, Columns, is_like
from summlens.pipeline.formats.reading.fields import Fields, cell_text, rows_in
from summlens.pipeline.formats.reading.instructions import EarlierRecords
from summlens.pipeline.formats.reading.prompts import Template
from summlens.pipeline.formats.reading.records import Record, Spool, clean
from summlens.pipeline.formats.reading.roles import is_prompt
from summlens.pipeline.formats.reading.sample import Sample
from summlens.pipeline.formats.reading.sources import Source
from summlens.pipeline.formats.reading.texts import MAX_SOURCE, check_size, source_in, summary_in

MAX_SYSTEMS = 1000
_TEMPLATE_SAMPLE = 200  # records, from all over the input
_MOST_SHORT_PASSAGES = 5  # a longer list of single sentences is one text


class ExampleMaker:
    def __init__(self, columns: Columns, sample: Sample, spool: Spool, earlier: EarlierRecords | None) -> None:
        self.columns = columns
        document = columns.document or ""
        self._system_prompts = [
            name for name in columns.instructions if is_like(sample.keys_of(name)[-1], SYSTEM_PROMPT)
        ]
        self._requests = [name for name in columns.instructions if name not in self._system_prompts]
        self._are_sentences = bool(document) and _holds_sentences(sample, document)
        self._template: Template | None = None
        self._ends_in_summary = False
        if document:
            summaries = (*columns.summaries, *columns.references)
            holds_summary = any(name == document or name.startswith(document + "[") for name in summaries)
            wraps_source = is_prompt(sample, document) or holds_summary
            self._ends_in_summary = wraps_source
            if wraps_source or sample[document].chats:
                spread = range(0, len(spool), max(1, len(spool) // _TEMPLATE_SAMPLE))
                is_chat = bool(sample[document].chats) or holds_summary or "[" in document
                learn = partial(Template, is_conversation=not wraps_source, is_chat=is_chat)
                self._template = learn(self._prompt(self.rows_of(spool[i])[0]) for i in spread)
                for records in earlier(document) if earlier else ():
                    with suppress(SummLensError):  # they may not fit this input's other columns
                        self._template.adopt(learn(self._prompt(self.rows_of(Record("", own))[0]) for own in records))

    def rows_of(self, record: Record) -> list[Fields]:
        columns = self.columns
        values = record.values()
        try:
            return rows_in(values, columns.paths, columns.system, columns.summary)
        except SummLensError as error:
            raise SummLensError(f"{record.place}: {error}") from None

    def source_of(self, row: Fields, place: str) -> Source | None:
        """None where it is no text."""
        column = self.columns.document
        requests = [text_of(row.get(name)) for name in self._requests]
        if self._template and (prompt := self._prompt(row)):
            source = self._template.split(prompt)
            check_size(len(source.text or ""), MAX_SOURCE, place, column)
            if not row.get(column or ""):  # the request itself holds the source
                return source
            requests.insert(0, source.instruction or "")
        elif found := source_in(row.get(column or ""), place, column):
            source = replace(found, parts=[]) if self._are_sentences else found
            requests[:0] = [text_of(row.get(name)) for name in self._system_prompts]
        else:
            return None
        if not any(requests):
            return source
        return Source(source.text, source.parts, clean("\n\n".join(filter(None, requests))))

    def _prompt(self, row: Fields) -> list[Turn]:
        """What the model was given. Empty where the source is neither a chat nor one text."""
        value = row.get(self.columns.document or "")
        if not value and self._requests and self._ends_in_summary:
            value = row.get(self._requests[0])
        if turns := turns_in(value):
            turns = turns[: last_answer(turns)] if self._ends_in_summary else turns
        elif isinstance(value, str) and (source := source_in(value, "", None, limit=None)) and not source.parts:
            turns = [Turn("user", source.text)] if source.text else []
        system = [Turn("system", text) for name in self._system_prompts if (text := text_of(row.get(name)))]
        return system + turns if turns else []

    def example(self, number: int, records: Sequence[Record], places: Sequence[int], systems: list[str]) -> Example:
        """`places` are those of the records in the input."""
        columns, place = self.columns, records[0].place
        rows = [row for record in records for row in self.rows_of(record)]
        flags: dict[str, list[str]] = {system: [] for system in systems}

        def texts(system: str, row: Fields, column: str) -> list[str]:
            found, is_truncated = summary_in(row.get(column), place, column)
            if found is None and "unreadable" not in flags[system]:
                flags[system].append("unreadable")
            if is_truncated or is_length_limit(row.get(columns.finish_reasons.get(column, ""))):
                flags[system].append("truncated")
            return found or []

        cells = self._cells(rows)
        outputs = {system: texts(system, row, column) for system, (row, column) in cells.items()}
        references = [text for column in columns.references for text in texts(REFERENCE, rows[0], column)]
        references += outputs.get(REFERENCE, [])
        outputs[REFERENCE] = [text for text in references if text.strip()][:1] or references[:1]
        if (source := self.source_of(rows[0], place)) is None:
            source, flags = Source(None), {system: ["unreadable"] for system in systems}
        return Example(
            row=number,
            id=(cell_text(rows[0].get(columns.id or "")) or "").strip() or str(places[0]),
            document=source.text,
            summaries={system: joined(outputs.get(system, [])) for system in systems},
            references=references,
            metadata=_common_values(rows, columns.metadata),
            records=[record.text for record in records],
            record_numbers=list(places),
            flags=flags,
            summary_metadata=self._summary_metadata(rows[0], cells),
            parts=source.parts,
            instruction=source.instruction,
        )

    def _cells(self, rows: list[Fields]) -> dict[str, tuple[Fields, str]]:
        """For each system, the row and the column of its summary."""
        columns = self.columns
        cells = {}
        if columns.system and columns.summary:
            cells = {system: (row, columns.summary) for row in rows if (system := system_of(row, columns.system))}
        for system, column in columns.outputs.items():
            cells[system] = next((row for row in rows if row.get(column) is not None), rows[0]), column
        return cells

    def _summary_metadata(self, first: Fields, cells: dict[str, tuple[Fields, str]]) -> dict[str, dict[str, Any]]:
        columns = self.columns
        found = {
            system: {name: cell_text(first.get(column)) for name, column in named.items()}
            for system, named in columns.summary_metadata.items()
            if system in cells or columns.references
        }
        for system, (row, column) in cells.items():
            if column == columns.summary:
                found[system] = {name: cell_text(row.get(name)) for name in columns.metadata}
        return found


def _common_values(rows: list[Fields], names: list[str]) -> dict[str, str | None]:
    """In long form, a column that differs between an example's systems says nothing of the example."""
    if len(rows) == 1:
        return {name: cell_text(rows[0].get(name)) for name in names}
    described = [row for row in rows if any(row.get(name) is not None for name in names)]
    values = {name: {cell_text(row.get(name)) for row in described} for name in names}
    return {name: own.pop() if len(own) == 1 else None for name, own in values.items()}


def _holds_sentences(sample: Sample, column: str) -> bool:
    """Whether its lists of strings are the sentences of one text, rather than passages."""
    key = sample.keys_of(column)[-1]
    sources = [own for cell in sample[column].values if (own := source_in(cell, "", None, limit=None)) and own.parts]
    has_objects = any(isinstance(cell, list) and not isinstance(cell[0], str) for cell in sample[column].values)
    if not sources or has_objects or sample[column].chats or is_like(key, PASSAGES):
        return False
    items = [(own.text or "")[part["start"] : part["end"]] for own in sources for part in own.parts]
    are_single = 3 * sum(". " in item.strip() for item in items) < len(items)
    return "sent" in key.lower() or (are_single and len(items) > _MOST_SHORT_PASSAGES * len(sources))


def system_of(values: Fields, column: str) -> str:
    return (cell_text(values.get(column)) or "").strip()


def joined(sentences: list[str]) -> str | None:
    return "\n".join(sentences) if sentences else None
