"""Writes another summary into an example's records, in the form that they have."""

from collections.abc import Iterator, Mapping
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.cells import parts_or_cell
from summlens.pipeline.formats.reading.chats import turns_in
from summlens.pipeline.formats.reading.columns import PREFIX
from summlens.pipeline.formats.reading.examples import system_of
from summlens.pipeline.formats.reading.fields import WrittenList, WrittenObject, decoded, rows_in
from summlens.pipeline.formats.reading.records import AS_TYPED, clean, to_json, typed_json
from summlens.pipeline.formats.reading.texts import summary_in

_OF_TEXTS = frozenset({"content", "text", "value", "parts", "output_text", "completion", "response", "refusal"})


class _Placed(str):
    """A text that knows where it stands, as a path finds only values."""

    holder: Any
    key: str | int

    def become(self, value: Any) -> None:
        self.holder[self.key] = value


def with_summary(records: list[str], columns: Mapping[str, str], system: str, text: str) -> list[str]:
    """`columns` are the roles. Of several references, the first that is not blank is replaced."""
    wide = [name for role, name in columns.items() if role == PREFIX + system]
    if system == REFERENCE:
        wide += [name for role, name in columns.items() if role.startswith(f"{PREFIX}{REFERENCE} ")]
    rewritten = [_rewritten(record, columns, wide or [PREFIX + system], system, text) for record in records]
    if not any(rewritten):
        raise SummLensError(f"The example has no summary by {system} to replace.")
    return [new or old for new, old in zip(rewritten, records, strict=True)]


def _rewritten(record: str, columns: Mapping[str, str], wide: list[str], system: str, text: str) -> str | None:
    values = AS_TYPED.decode(record)
    written = {name: own for name, cell in values.items() if type(cell) is str and (own := decoded(cell)) is not cell}
    before = {name: typed_json(own) for name, own in written.items()}
    tree = _placed(values | written)
    rows = rows_in(tree, list(columns.values()), columns.get("system"), columns.get("summary"))
    cells = [(rows[0], name) for name in wide if name in tree or rows[0].get(name) is not None]
    if "system" in columns:
        cells += [(row, columns["summary"]) for row in rows if system_of(row, columns["system"]) == system]
    filled = [(row, name) for row, name in cells if "".join(summary_in(row.get(name), "", name)[0] or ()).strip()]
    for row, name in (filled or cells)[:1]:
        if not _replace(row.get(name), name, text, is_reference=system == REFERENCE):
            if name not in tree:
                return None
            tree[name] = text
        for column, own in written.items():  # a cell that held JSON as text still does
            if tree[column] is own:
                tree[column] = own.written if typed_json(own) == before[column] else typed_json(own)
        return typed_json(tree)
    return None


def _placed(value: Any) -> Any:
    if isinstance(value, dict | list):
        for key, own in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if type(own) is str:
                value[key] = placed = _Placed(own)
                placed.holder, placed.key = value, key
            else:
                _placed(own)
    return value


def _replace(cell: Any, column: str, text: str, *, is_reference: bool) -> bool:
    """False where the cell has no text whose place the new one could take."""
    old = summary_in(cell, "", column)[0] or []
    if isinstance(cell, _Placed):
        is_list = bool(old) and parts_or_cell(cell) != [cell]
        cell.become(to_json(_new_list(old, text, is_reference=is_reference)) if is_list else text)
        return True
    if isinstance(cell, WrittenObject | WrittenList) and old == [clean(cell.written)]:
        return False
    if isinstance(cell, list) and cell and all(isinstance(item, _Placed) for item in cell):
        new = _new_list(cell, text, is_reference=is_reference)
        if cell[0].holder is cell:
            cell[:] = new
        else:  # a path picked them from several objects
            for item, own in zip(cell, new if is_reference else [text], strict=False):
                item.become(str(own))
            for item in () if is_reference else cell[1:]:
                item.become("")
        return True
    whole = "\n".join(old)
    texts = [own for own in _texts(cell[-1] if turns_in(cell) else cell) if own.strip() and clean(own) in whole]
    copies = [own for own in texts if clean(own) == whole]
    for i, own in enumerate(copies or texts):
        own.become(text if copies or i == 0 else "")
    return bool(texts)


def _new_list(old: list[Any], text: str, *, is_reference: bool) -> list[Any]:
    if not is_reference:
        return text.split("\n")
    first = next((i for i, own in enumerate(old) if own.strip()), 0)
    return [*old[:first], text, *old[first + 1 :]]


def _texts(value: Any, key: str = "text") -> Iterator[_Placed]:
    if isinstance(value, _Placed) and key in _OF_TEXTS:
        yield value
    elif isinstance(value, dict):
        for name, own in value.items():
            yield from _texts(own, name)
    elif isinstance(value, list):
        for own in value:
            yield from _texts(own, key)
