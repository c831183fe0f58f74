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


DOCUMENTS = [
    "The harbour board approved a new pier on Monday. Work starts in May, and it should be ready within two years.",
    "Heavy snow closed both schools in Aldwick. The pupils will return on Friday, once the roads have been cleared.",
    "Ines Okafor won the city marathon in record time. Afterwards she thanked her coach, her club and her family.",
]
SUMMARIES = ["The board approved a new pier.", "Snow closed both schools in Aldwick.", "Okafor won the city marathon."]
OTHERS = ["Work on a pier starts in May.", "The pupils will return on Friday.", "Ines Okafor thanked her coach."]
ASK = "Summarise this report in one sentence:"


def rows_of(make):
    """`make` takes a source, its summary and another summary."""
    return list(map(make, DOCUMENTS, SUMMARIES, OTHERS, strict=True))


def message(role, content, **more):
    return {"role": role, "content": content, **more}


def completion(text, reason="stop"):
    """As OpenAI's chat API answers."""
    choice = {"index": 0, "message": message("assistant", text, refusal=None), "finish_reason": reason}
    return {"id": "c-1", "model": "mini-0718", "choices": [choice], "usage": {"total_tokens": len(text)}}
