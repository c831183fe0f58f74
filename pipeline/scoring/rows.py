"""The three tables of a shard."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from summlens.pipeline.align.links import Records
from summlens.pipeline.basics.example import Example
from summlens.pipeline.basics.quadrants import quadrant_of
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.metrics.findings import Findings
from summlens.pipeline.scoring.highlights import LISTS, highlights, novel_phrases, shown_reference

_TEXTS = pa.list_(pa.string())
_PART = pa.struct({"kind": pa.string(), "start": pa.int32(), "body": pa.int32(), "end": pa.int32()})
EXAMPLES = pa.schema(
    {
        "row": pa.int64(),
        "id": pa.string(),
        "document": pa.string(),
        "parts": pa.list_(_PART),
        "instruction": pa.string(),
        "references": _TEXTS,
        "metadata": pa.map_(pa.string(), pa.string()),
        "summary_metadata": pa.map_(pa.string(), pa.map_(pa.string(), pa.string())),
        "records": _TEXTS,
        "record_numbers": pa.list_(pa.int64()),
    }
)
SCORES = pa.schema(
    {
        "row": pa.int64(),
        "id": pa.string(),
        "system": pa.string(),
        "quadrant": pa.string(),
        **{name: pa.int32() if metric.is_count else pa.float64() for name, metric in METRICS.items()},
        "flags": _TEXTS,
        "twin": pa.int64(),
        "fault": pa.string(),
        "fingerprint": pa.int64(),
        "summary": pa.string(),
        "novel_name_list": _TEXTS,
        "novel_phrase_list": _TEXTS,
    }
)

Tables = dict[str, Any]


def tabulate(
    examples: Sequence[Example], found: Sequence[Sequence[Findings]], faults: Mapping[str, str] = {}
) -> Tables:
    """`faults` says, by system, why the scoring failed."""
    pairs = [(example, findings) for example, own in zip(examples, found, strict=True) for findings in own]
    references = [shown_reference(findings) for _, findings in pairs]
    lists = [highlights(findings, reference) for (_, findings), reference in zip(pairs, references, strict=True)]
    alignments = {
        "row": pa.array([example.row for example, _ in pairs], pa.int64()),
        "system": pa.array([findings.system for _, findings in pairs], pa.string()),
        "reference": pa.array(references, pa.int32()),
        **{name: _list_column([own.get(name) for own in lists], dtype) for name, dtype in LISTS.items()},
    }
    return {
        "examples": pa.Table.from_pylist([vars(example) for example in examples], EXAMPLES),
        "alignments": pa.table(alignments),
        "scores": pa.Table.from_pylist(
            [_scores(*pair) | {"fault": faults.get(pair[1].system)} for pair in pairs], SCORES
        ),
    }


def as_rows(tables: Tables) -> list[dict[str, Any]]:
    """For each summary, its rows of `alignments` and of `scores`, in one."""
    return [a | b for a, b in zip(tables["alignments"].to_pylist(), tables["scores"].to_pylist(), strict=True)]


def _scores(example: Example, findings: Findings) -> dict[str, Any]:
    row: dict[str, Any] = {name: metric.measure(findings) for name, metric in METRICS.items()}
    supports = [("a claim's support", claim.support) for claim in findings.support.claims] if findings.support else []
    for name, value in [*row.items(), *supports]:  # the least of several numbers can hide a NaN among them
        if value is not None and not math.isfinite(value):
            raise FloatingPointError(f"{name} is {value}")
    row |= {"row": example.row, "id": example.id, "system": findings.system, "twin": example.twin}
    row["quadrant"] = quadrant_of(row["lexical"], row["semantic"])
    row |= {"flags": findings.flags, "summary": findings.raw, "fingerprint": example.fingerprint(findings.system)}
    if source := findings.source:
        names = [source.summary.text.written(fact.tokens) for fact in source.names or [] if fact.novel]
        row |= {"novel_name_list": list(dict.fromkeys(names)), "novel_phrase_list": novel_phrases(source)}
    return row


def _list_column(lists: Sequence[Records | None], dtype: np.dtype[Any]) -> Any:
    flat = np.frombuffer(b"".join([rows.tobytes() for rows in lists if rows is not None]), dtype)
    fields = [_field(np.ascontiguousarray(flat[name])) for name in dtype.names or ()]
    offsets = np.cumsum([0, *(0 if rows is None else len(rows) for rows in lists)], dtype=np.int32)
    missing = pa.array([rows is None for rows in lists], pa.bool_())
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, dtype.names), mask=missing)


def _field(values: Records) -> Any:
    """NumPy has no null, so NaN and "" have stood in for it."""
    return pa.array(values, mask=values == "" if values.dtype.kind == "U" else ~np.isfinite(values))
