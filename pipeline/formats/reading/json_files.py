"""JSON lines, and JSON in the layouts that hold a list of examples."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import names_a_text
from summlens.pipeline.formats.reading.decoding import format_of, text_lines
from summlens.pipeline.formats.reading.instructions import Reading, chosen
from summlens.pipeline.formats.reading.records import Number, Record, Table, numbered, too_deep, typed_json


def read_json(path: Path, how: Reading) -> Table:
    """JSON lines, a list of examples, or an object with one such list. Each is met under the other's name."""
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
    return Table(numbered(str(path), content if isinstance(content, list) else [content], typed_json))


def _examples_in(path: Path, content: dict[str, Any], how: Reading) -> Any:
    lists = {key: own for key, own in content.items() if own and isinstance(own, list) and isinstance(own[0], dict)}
    texts = [own for key, own in content.items() if key not in lists and names_a_text(key, how)]
    lengths = Counter(len(own) for own in texts if own and isinstance(own, list | dict))
    has_text = any(isinstance(own, str) and " " in own for own in texts)
    has_parts = any(isinstance(own, list | dict) for own in content.values())
    is_plain = any(isinstance(own, str) for own in texts) and not lengths
    if max(lengths.values(), default=0) > 1 or (has_parts and not (lists or has_text or is_plain)):
        raise SummLensError(
            f"{path} is laid out by column or by id. Save a list of examples, as pandas does with "
            'orient="records".\nIf it is one example, put it between [ and ].'
        )
    if has_text and not how.split:  # an example may have a list of its own, such as its ratings
        lists = {key: rows for key, rows in lists.items() if sum(names_a_text(name, how) for name in rows[0]) > 1}
    return lists[chosen(path, "list", "--split", list(lists), how.split, how)] if lists else content
