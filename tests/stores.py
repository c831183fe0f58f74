"""Making stores, and reading their offsets back as text."""

import json
from dataclasses import dataclass

import summlens
from summlens.pipeline import DATA


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def demo_rows():
    return read_jsonl(DATA / "demo" / "articles.jsonl")


def scored(folder, rows, **options):
    return summlens.score(write_jsonl(folder / "rows.jsonl", rows), folder / "store", **options)


def pair(source, summary, reference=None):
    return {"document": source, "summary:reference": reference, "summary:model": summary}


@dataclass
class Result:
    """One summary of a store."""

    scores: object
    example: dict
    lists: dict

    def own(self, name):
        return [self.scores.summary[entry["start"] : entry["end"]] for entry in self.lists[name]]

    def in_source(self, name):
        return [self.example["document"][link["target_start"] : link["target_end"]] for link in self.lists[name]]

    @property
    def verdicts(self):
        return [claim["verdict"] for claim in self.lists["claims"]]


def results(store, system="model"):
    scores = store.scores()
    found = []
    for row in scores[scores.system == system].itertuples():
        example = store.example(row.row)
        found.append(Result(row, example, next(own for own in example["summaries"] if own["system"] == system)))
    return found
