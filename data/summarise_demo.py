"""Adds four systems' outputs to the demo's articles. `make demo-outputs` runs it."""

import json

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from summlens.pipeline import DATA
from summlens.pipeline.text.analyser import Analyser

MODELS = {
    "bart-large-cnn": ("facebook/bart-large-cnn", "", {"min_length": 25, "max_length": 110}),
    "t5-small": ("google-t5/t5-small", "summarize: ", {"min_length": 20, "max_length": 110}),
    "flan-t5-base": ("google/flan-t5-base", "Summarize this article in one sentence:\n\n", {"max_length": 70}),
}


def lead(document: str, analyse: Analyser) -> str:
    text = analyse(document)
    return document[: text.sentence_spans[:3][-1, 1]] if text else ""


def generate(documents: list[str], name: str, prefix: str, lengths: dict[str, int]) -> list[str]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    summaries = []
    for document in documents:
        inputs = tokenizer(prefix + document, return_tensors="pt")
        output = model.generate(**inputs, **lengths, num_beams=4, no_repeat_ngram_size=3, do_sample=False)
        summaries.append(str(tokenizer.decode(output[0], skip_special_tokens=True)).strip())
    return summaries


def main() -> None:
    path = DATA / "demo" / "articles.jsonl"
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    documents = [row["document"] for row in rows]
    analyse = Analyser()
    outputs = {system: generate(documents, *recipe) for system, recipe in MODELS.items()}
    outputs["lead-3"] = [lead(document, analyse) for document in documents]
    for system, summaries in outputs.items():
        for row, summary in zip(rows, summaries, strict=True):
            row[f"summary:{system}"] = summary
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
