"""JSON lines, and JSON that holds its examples in a list, by id or by column."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.chats import turns_in
from summlens.pipeline.formats.reading.columns import id_column, names_a_role, names_a_text, sounds_like_id
from summlens.pipeline.formats.reading.decoding import format_of, text_lines
from summlens.pipeline.formats.reading.instructions import Reading, chosen
from summlens.pipeline.formats.reading.records import Number, Record, Table, numbered, too_deep, typed_json


def read_json(path: Path, how: Reading) -> Table:
    """JSON lines and JSON are each met under the other's name."""
    first, second, *_ = (*islice(filter(None, map(str.strip, text_lines(path, how))), 2), "", "")
    has_lines = first.startswith("{") and first.endswith("}") and second.startswith("{")
    if has_lines or (format_of(path) != ".json" and not first.startswith("[")):
        lines = enumerate(text_lines(path, how), 1)
        return Table(Record(f"{path}, line {number}", own) for number, line in lines if (own := line.strip()))
    text = "".join(text_lines(path, how))
    try:
        content = json.loads(text, strict=False, parse_int=Number, parse_float=Number, parse_constant=Number)
    except json.JSONDecodeError as error:
        raise SummLensError(f"{path} is not valid JSON: {error}.") from error
    except RecursionError:
        raise too_deep(str(path)) from None
    if isinstance(content, dict):
        content = _examples_in(path, content, how)
    rows = content if isinstance(content, list) and not _is_one_chat(content) else [content]
    if rows and all(isinstance(row, str | None) for row in rows):
        rows = [{"text": row} for row in rows]
    return Table(numbered(str(path), map(_as_example, rows), typed_json))


def _is_one_chat(content: list[Any]) -> bool:
    turns = turns_in(content)
    return bool(turns) and all(turn.role for turn in turns) and all(len(own) == 2 for own in content)


def _as_example(row: Any) -> Any:
    if turns_in(row):
        return {"messages": row}
    return {f"column {i}": cell for i, cell in enumerate(row, 1)} if isinstance(row, list) else row


def _examples_in(path: Path, content: dict[str, Any], how: Reading) -> list[Any]:
    if rows := _split_by_pandas(content) or _by_id(content, how):
        return rows
    roles = {key: own for key, own in content.items() if names_a_role(key, how)}
    has_text = any(isinstance(own, str) and " " in own and not sounds_like_id(key) for key, own in roles.items())
    has_chat = any(map(turns_in, roles.values()))
    lists = {key: own for key, own in content.items() if own and isinstance(own, list) and isinstance(own[0], dict)}
    has_text_columns = any(isinstance(own, list | dict) and key not in lists for key, own in roles.items())
    if (
        not has_chat
        and (has_text_columns or not (lists or roles))
        and (rows := _by_column(path, content, has_text, how))
    ):
        return rows
    if (has_text or has_chat) and not how.split:  # an example may have a list of its own, such as its ratings
        lists = {key: own for key, own in lists.items() if sum(names_a_text(name, how) for name in own[0]) > 1}
    return lists[chosen(path, "list", "--split", list(lists), how.split, how)] if lists else [content]


def _split_by_pandas(content: dict[str, Any]) -> list[Any]:
    names, rows = content.get("columns"), content.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)):
        return []
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return []
    examples = [dict(zip(map(str, names), row, strict=True)) for row in rows]
    index = content.get("index")
    if isinstance(index, list) and len(index) == len(rows):
        return list(map(_with_id, index, examples, strict=True))
    return examples


def _by_id(content: dict[str, Any], how: Reading) -> list[Any]:
    """Where no key names a column: an object or a text for each id."""
    if any(names_a_text(key, how) for key in content):
        return []
    values = [own for own in content.values() if own is not None]
    has_roles = any(names_a_role(key, how) and not any(map(str.isdecimal, key)) for key in content)
    if values and all(isinstance(own, dict) for own in values):
        inner = {key for own in values for key in own}
        are_numbered = all(any(map(str.isdecimal, key)) for key in inner) and not any(
            names_a_text(k, how) for k in inner
        )
        is_by_column = are_numbered and not all(any(map(str.isdecimal, key)) for key in content)
        if not has_roles and not is_by_column:
            return [_with_id(key, own or {}) for key, own in content.items()]
    elif values and not has_roles:
        if all(map(turns_in, values)):
            return [{"id": key, "messages": own} for key, own in content.items()]
        are_lists = all(isinstance(own, list) and all(isinstance(item, str) for item in own) for own in values)
        are_ids = all(any(map(str.isdecimal, key)) for key in content)
        are_texts = all(isinstance(own, str) for own in values)
        if (are_lists and are_ids) or (are_texts and (are_ids or not how.named_columns)):
            return [{"id": key, "text": own} for key, own in content.items()]
    return []


def _by_column(path: Path, content: dict[str, Any], has_text: bool, how: Reading) -> list[Any]:
    """Lists side by side, or objects with the same keys. What stands beside them holds for every example."""
    keyed = {name: own for name, own in content.items() if isinstance(own, dict) and own}
    lists = {name: own for name, own in content.items() if isinstance(own, list) and own}
    texts = {name: own for name, own in (keyed | lists).items() if names_a_role(name, how)}
    first = next(iter((texts or keyed or lists).values()), None)
    if first is None or (has_text and sum(len(own) == len(first) for own in texts.values()) < 2):
        return []  # one example, whose source or references are a list
    if isinstance(first, dict):
        if any(names_a_role(key, how) and not any(map(str.isdecimal, key)) for key in first):
            return []  # one example, with nested fields
        columns = {name: own for name, own in keyed.items() if not own.keys().isdisjoint(first)}
        ids = dict.fromkeys(key for own in columns.values() for key in own)
        return [_with_id(key, content | {name: own.get(key) for name, own in columns.items()}) for key in ids]
    if len({len(own) for own in (texts or lists).values()}) > 1:
        counts = ", ".join(f"{len(own):,} in {name}" for name, own in list((texts or lists).items())[:10])
        raise SummLensError(
            f"{path} is laid out by column, but the columns differ in length: {counts}.\n"
            "If it is one example, put it between [ and ]."
        )
    alike = {name: own for name, own in lists.items() if len(own) == len(first)}
    return [content | {name: own[i] for name, own in alike.items()} for i in range(len(first))]


def _with_id(key: Any, values: dict[str, Any]) -> dict[str, Any]:
    """An id of its own comes first. The key is then kept beside it, unless it only repeats or counts."""
    if not (own := id_column(list(values), None)):
        return {"id": key} | values
    return values if str(key) == str(values[own]) or str(key).isdecimal() else {"key": key} | values
