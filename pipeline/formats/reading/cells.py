"""The texts that one cell holds."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

# What pandas, R, databases and spreadsheets write in place of a value.
_NOTHING = frozenset(
    {"NaN", "nan", "None", "null", "NULL", "NA", "N/A", "n/a", "<NA>", "NaT", r"\N", "undefined"}
    | {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#NULL!", "#NUM!", "#DIV/0!", "#ERROR!"}
)
_LITERAL = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM = re.compile(rf"({_LITERAL})|np\.str_\(({_LITERAL})\)|(None|nan|<NA>)|\.\.\.")
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})(?:,\s*+|\s++|(?=\])))++\]")


class AbridgedError(ValueError):
    """NumPy prints only the ends of a long array."""


def is_nothing(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip() in _NOTHING)


def parts_of(value: Any) -> list[Any]:
    """Empty where the text is missing. What is no text is left for the caller to see."""
    if isinstance(value, str) and value.startswith("[") and value.rstrip().endswith("]"):
        value = _listed(value)
    if isinstance(value, list):
        return [part for part in value if part is not None]
    return [] if is_nothing(value) else [value]


def parts_or_cell(value: Any) -> list[Any]:
    """For a first look, which refuses nothing."""
    try:
        return parts_of(value)
    except AbridgedError:
        return [value]


def _listed(cell: str) -> list[str | None] | str:
    """A table holds a list as JSON, as Python prints it, or as NumPy does, which is without commas."""
    with suppress(ValueError, RecursionError):
        parts: list[Any] = json.loads(cell, strict=False, parse_constant=lambda _: None)
        return parts if all(isinstance(part, str | None) for part in parts) else cell
    if not _PRINTED_LIST.fullmatch(cell.rstrip()):
        return cell
    items = _ITEM.findall(cell)
    if not all(map(any, items)):
        if [any(item) for item in items] == [True] * 3 + [False] + [True] * 3:
            raise AbridgedError
        return cell
    with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return [ast.literal_eval(plain or wrapped) for plain, wrapped, nothing in items if not nothing]
    return cell
