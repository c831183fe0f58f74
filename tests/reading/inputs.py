"""One small dataset, and the examples that an input reads as."""

from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read

ROWS = [
    {"id": "007", "article": 'Zoë said "no", twice;\nthen she left the café.', "highlights": "Zoë refused – twice."},
    {"id": "1e5", "article": "Rain fell; roads closed, and it cost €5.", "highlights": "Rain closed roads."},
    {"id": "NA", "article": '"Hail," he said.', "highlights": None},
]
EXPECTED = [(row["id"], row["article"], {"reference": row["highlights"]}) for row in ROWS]
GOOD = '{"document": "Rain fell.", "summary:a": "Rain."}\n'


def examples(given, **how):
    return [(e.id, e.document, e.summaries) for e in read(given, Reading(**how))]
