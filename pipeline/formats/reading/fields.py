"""A record's fields at any depth, by name (`input.text`) or by a JMESPath path (`responses[].response`)."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.records import AS_TYPED, MAX_DEPTH, Number, clean

Fields = dict[str, Any]

EACH = "[]"
_OBJECTS = re.compile(r"""\[?\s*\{\s*["']""")
_KEY = re.compile(r"[^.\[\]]+(?![^\[]*\])")


class WrittenObject(dict[str, Any]):
    """An object that a cell holds as text. It may be meant as text, as when the source is data."""

    written: str


class WrittenList(list[Any]):
    """Likewise, a list of objects."""

    written: str


def flattened(values: Fields, prefix: str = "") -> Fields:
    """The values, and after each object its own fields. A column that has a dotted name itself comes first."""
    fields: Fields = {}
    for name, value in values.items():
        if isinstance(value, str) and value.startswith(("{", "[")):
            value = decoded(value)
        fields[prefix + name] = value
        if isinstance(value, dict):
            _add_nested(fields, f"{prefix}{name}.", value, 1)
    return fields


def _add_nested(fields: Fields, prefix: str, values: Fields, depth: int) -> None:
    for key, value in values.items():
        name = prefix + clean(str(key))
        fields.setdefault(name, value)
        if isinstance(value, dict) and depth < MAX_DEPTH:
            _add_nested(fields, name + ".", value, depth + 1)


def decoded(cell: str) -> Any:
    """A table holds objects as JSON, or as Python or NumPy prints them. Any other text stays as it is."""
    value = None
    if _OBJECTS.match(cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            try:
                value = AS_TYPED.decode(cell)
            except ValueError:
                with warnings.catch_warnings(action="ignore"):
                    value = AS_TYPED.decode(json.dumps(ast.literal_eval(cell.replace("}\n {", "}, {"))))
    if not isinstance(value, dict | list):
        return cell
    found = WrittenObject(value) if isinstance(value, dict) else WrittenList(value)
    found.written = cell
    return found


@lru_cache(256)
def _compiled(path: str) -> ParsedResult | None:
    """Keys such as gpt-4 need no quotes."""
    for spelling in (path, _KEY.sub(lambda key: json.dumps(key[0]), path)):
        with suppress(JMESPathError):
            return jmespath.compile(spelling)
    return None


def as_path(typed: str) -> str:
    """Also takes the spellings of jq, JSONPath and lodash."""
    path = typed.removeprefix("$").removeprefix(".").replace("[*]", EACH)
    return re.sub(r"\.(-?\d+)(?=\.|$)", r"[\1]", path)


def value_at(fields: Fields, path: str) -> Any:
    if path in fields or (compiled := _compiled(path)) is None:
        return fields.get(path)
    try:
        return compiled.search(_with_numbers(fields) if "`" in path or "(" in path else fields)
    except (JMESPathError, TypeError) as error:
        raise SummLensError(f"The path {path} cannot be followed: {str(error)[:200]}") from None


def _with_numbers(value: Any) -> Any:
    """Numbers are read as text, to stay as typed, but a path's comparisons and functions need their values."""
    if isinstance(value, dict):
        return {key: _with_numbers(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    if isinstance(value, Number):
        return json.loads(value)
    return value


def list_of(path: str | None) -> str | None:
    """`responses[]` for `responses[].model`."""
    head, mark, _ = (path or "").partition(EACH)
    return head + mark if mark else None


def rows_in(values: Fields, paths: Iterable[str], system: str | None, summary: str | None) -> list[Fields]:
    """A record as rows: one, or one for each system where it lists several."""
    fields = flattened(values)
    each = list_of(system) if list_of(system) == list_of(summary) else None
    inner = [path for path in paths if each and path.startswith(each)]
    fields |= {path: value_at(fields, path) for path in paths if path not in inner}
    if not system or not summary:
        return [fields]
    if each:
        items = value_at(fields, each.removesuffix(EACH))
        numbered = enumerate(items, 1) if isinstance(items, list) else ()
        rows = [fields | _item(item, number, each, inner) for number, item in numbered]
    elif isinstance(systems := fields.get(system), list):
        texts = fields.get(summary)
        if not isinstance(texts, list) or len(texts) != len(systems):
            raise SummLensError(f"The lists in {system} and {summary} differ in length.")
        rows = [fields | {system: name, summary: text} for name, text in zip(systems, texts, strict=True)]
    else:
        return [fields]
    counts: dict[str, int] = {}
    for row in rows:  # several samples of one model
        if name := str(row.get(system) or ""):
            counts[name] = counts.get(name, 0) + 1
            if counts[name] > 1:
                row[system] = f"{name} ({counts[name]})"
    return rows or [fields]


def _item(item: Any, number: int, each: str, paths: list[str]) -> Fields:
    """The list's own path names an item by its place, for lists that name no systems."""
    fields = flattened(item, each + ".") if isinstance(item, dict) else {}
    for path in paths:
        if path not in fields and isinstance(item, dict):
            fields[path] = value_at(item, path.removeprefix(each + "."))
    return fields | {each: f"{each.removesuffix(EACH)} {number}"}


def cell_text(value: Any) -> str | None:
    """Any value, as a table would show it."""
    if value is None:
        return None
    if isinstance(value, WrittenObject | WrittenList):
        value = value.written
    return clean(str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
