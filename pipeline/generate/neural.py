"""Summaries by a Hugging Face model, and the source words that it attended to."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from summlens.pipeline.align.links import LINK, Records, records
from summlens.pipeline.generate.summariser import Request, Style, Written
from summlens.pipeline.models.generator import Decoding, Generator, Output
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import has_word

ATTENTION = np.dtype([*LINK.descr, ("weight", "f4")])

_ASK_SUMMARY = "Summarize the following text in a few sentences. Answer with the summary only."
_ASK_HEADLINE = "Write a headline for the following text. Answer with the headline only."
_HEADLINE_TOKENS = 48
_ATTENDED_WORDS = 8


class Neural:
    def __init__(self, name: str, analyse: Analyser, way_out: str) -> None:
        checkpoint = find_checkpoint(name, way_out)
        self._generator, self._analyse = Generator(checkpoint), analyse
        self.key = f"{checkpoint.fingerprint}-{analyse.language}"

    def load(self) -> None:
        _ = self._generator.model

    def __call__(self, requests: Sequence[Request], style: Style) -> Iterator[dict[int, Written]]:
        decoding = Decoding(style.prompt, style.min_tokens, style.max_tokens, style.beams, style.block_trigrams)
        if self._generator.is_chat and style.prompt is None:
            decoding = decoding._replace(prompt=_ASK_HEADLINE if style.headline else _ASK_SUMMARY)
        if style.headline:
            decoding = decoding._replace(
                min_tokens=style.min_tokens or 0, max_tokens=style.max_tokens or _HEADLINE_TOKENS
            )
        places = [i for i, request in enumerate(requests) if has_word(request.source)]
        if empty := set(range(len(requests))) - set(places):
            yield dict.fromkeys(empty, Written(None))
        sources = [requests[place].source for place in places]
        for batch in self._generator(sources, decoding, style.seed):
            yield {places[i]: self._written(sources[i], output, style) for i, output in batch.items()}

    def _written(self, source: str, output: Output, style: Style) -> Written:
        text = self._first_sentence(output.text) if style.headline else output.text
        return Written(text, output.prompt.was_cut, partial(self._attention, source, text, output))

    def _first_sentence(self, raw: str) -> str:
        """Few summarisers were taught headlines."""
        return raw[: text.sentence_spans[0, 1]] if (text := self._analyse(raw)) else raw

    def _attention(self, raw_source: str, raw: str, output: Output) -> Records:
        """For each word of the summary, the few source words with most of its attention to words, and their shares."""
        source, summary = self._analyse(raw_source), self._analyse(raw)
        if not source or not summary:
            return np.empty(0, ATTENTION)
        ends, weights = self._generator.attention(output)
        owners = source.ends.searchsorted(output.prompt.ends).clip(max=len(source.tokens) - 1)
        by_token = np.zeros((len(source.tokens), len(ends)))
        np.add.at(by_token, owners, weights.T)
        # A word is chosen with its first piece. Marks are left out: attention rests there when it has nothing to do.
        first_pieces = np.maximum.accumulate(ends).searchsorted(summary.starts[summary.words], "right")
        shares = by_token[source.words][:, first_pieces.clip(max=len(ends) - 1)].T
        shares /= shares.sum(axis=1, keepdims=True).clip(1e-12)
        top = np.argsort(-shares, axis=1, kind="stable")[:, :_ATTENDED_WORDS]
        own, theirs = summary.words.repeat(top.shape[1]), source.words[top.ravel()]
        places = summary.starts[own], summary.ends[own], source.starts[theirs], source.ends[theirs]
        return records(ATTENTION, *places, np.take_along_axis(shares, top, axis=1).ravel())
