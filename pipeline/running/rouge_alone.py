"""ROUGE without the rest of a run."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import pandas as pd

from summlens.pipeline.basics.cores import cores
from summlens.pipeline.metrics.rouge import RougeText, rouge_l, rouge_lsum, rouge_n
from summlens.pipeline.running.forks import can_fork, forked
from summlens.pipeline.scoring.arguments import Texts, pairs_of
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.prose import summary_prose
from summlens.pipeline.text.sentences import is_one_sentence
from summlens.pipeline.text.text import has_word

if TYPE_CHECKING:
    from summlens.pipeline.text.analyser import Analyser

_NAMES = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
_PAIRS_A_WORKER, _PAIRS_A_CALL = 1000, 250


def rouge_table(summaries: Iterable[str | None], references: Iterable[Texts], language: str) -> pd.DataFrame:
    pairs = pairs_of(summaries, references)

    def score_from(first: int) -> list[list[float | None]]:
        return [_scores(*pair, language) for pair in pairs[first : first + _PAIRS_A_CALL]]

    firsts = range(0, len(pairs), _PAIRS_A_CALL)
    if can_fork() and (workers := min(cores(), len(pairs) // _PAIRS_A_WORKER)) > 1:
        _analyser(language), stemmer(language)  # once for all
        with forked(score_from, workers) as in_worker, ThreadPoolExecutor(workers) as pool:
            parts = list(pool.map(in_worker, firsts))
    else:
        parts = list(map(score_from, firsts))
    index = summaries.index if isinstance(summaries, pd.Series) else None
    return pd.DataFrame(list(chain.from_iterable(parts)), index, _NAMES, dtype=float)


def _scores(summary: str | None, references: list[str], language: str) -> list[float | None]:
    own, targets = _read(summary, language), filter(None, (_read(raw, language) for raw in references))
    each = [(rouge_n(own, t, 1), rouge_n(own, t, 2), rouge_l(own, t), rouge_lsum(own, t)) for t in targets if own]
    return list(map(max, zip(*each, strict=True))) if each else [None] * len(_NAMES)


def _read(raw: str | None, language: str) -> RougeText | None:
    """English needs a tokenizer only to find where its sentences end."""
    if not raw or not has_word((prose := summary_prose(raw)).text):
        return None
    if language == "en" and ("\n" in prose.text.strip() or (is_one_sentence(prose.text) and not prose.rows)):
        return RougeText.of_parts(prose.text.split("\n"), language)
    text = _analyser(language).analyse(raw, prose)
    return RougeText.of(text) if text else None


@cache
def _analyser(language: str) -> Analyser:
    from summlens.pipeline.text.analyser import Analyser

    return Analyser(language)
