"""What people run today. Each gives its documents a second, with its models loaded before the clock starts."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import spacy
import torch
from rouge_score.rouge_scorer import RougeScorer
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from summlens.pipeline.models.bertscore import bertscore_model

ROBERTA_LARGE = bertscore_model("roberta-large")

Rows = Sequence[dict[str, str]]


def pace(count: int, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def summaries_of(row: dict[str, str]) -> list[str]:
    return [text for name, text in row.items() if name.startswith("summary:")]


def bert_score(rows: Rows) -> float:
    """Its default model. Batches of 16 pad a few documents as little as its usual 64 would pad a whole dataset."""
    from bert_score import BERTScorer

    scorer = BERTScorer(model_type=ROBERTA_LARGE.name, num_layers=ROBERTA_LARGE.layer)
    summaries, sources = zip(*((own, row["document"]) for row in rows for own in summaries_of(row)), strict=True)
    return pace(len(rows), lambda: scorer.score(list(summaries), list(sources), batch_size=16))


def summvis(rows: Rows) -> float:
    """Only the encoding of its alignments: a text at a time, in unsorted, padded batches of 32 sentences."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    tokenizer: Any = AutoTokenizer.from_pretrained(ROBERTA_LARGE.name)
    model = AutoModel.from_pretrained(ROBERTA_LARGE.name, num_hidden_layers=ROBERTA_LARGE.layer).eval()

    @torch.inference_mode()
    def encode() -> None:
        for text in (text for row in rows for text in (row["document"], *summaries_of(row))):
            sentences = [sentence.text for sentence in nlp(text).sents]
            for first in range(0, len(sentences), 32):
                model(**tokenizer(sentences[first : first + 32], padding=True, truncation=True, return_tensors="pt"))

    return pace(len(rows), encode)


def transformers_loop(rows: Rows, name: str) -> float:
    """Writes a summary at a time, with the model's own settings."""
    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSeq2SeqLM.from_pretrained(name)
    settings = dict(model.config.task_specific_params["summarization"])
    prefix, window = settings.pop("prefix", ""), min(1024, tokenizer.model_max_length)
    options = {"truncation": True, "max_length": window, "return_tensors": "pt"}
    inputs = (tokenizer(prefix + row["document"], **options) for row in rows)
    return pace(len(rows), lambda: [model.generate(**own, **settings) for own in inputs])


def rouge_score(pairs: Sequence[tuple[str, str]], *kinds: str) -> float:
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", *kinds], use_stemmer=True)
    return pace(len(pairs), lambda: [scorer.score(*pair) for pair in pairs])
