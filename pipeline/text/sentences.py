import re

import numpy as np
import regex

from summlens.pipeline.text.text import Bools, Ints, Words

MAX_SENTENCE_TOKENS = 120  # longer runs are cut into parts, so that a model's window never hides a word
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}]+")
_LINE_BREAK = re.compile(r"[\n\r\u2028\u2029]\s*")
_OPENERS = frozenset("\"'“‘„«([{「『¿¡$£€#@")
_RUNS_ON = frozenset(
    {",", "the", "a", "an", "of", "and", "or", "by", "from", "with", "to", "in", "at", "for", "on", "that", "as"}
)


def sentence_bounds(prose: str, tokens: Words, starts: Ints, ends: Ints, is_word: Bools) -> Ints:
    """The first token of each sentence, then the number of tokens."""
    cuts = {_next_start(i, tokens, starts, ends, is_word) for i in _terminals(tokens, is_word)}
    for line_break in _LINE_BREAK.finditer(prose):
        after = int(starts.searchsorted(line_break.end()))
        if 0 < after < len(tokens) and not _is_wrapped(line_break[0], tokens[after - 1], tokens[after]):
            cuts.add(after)

    words_before = np.concatenate([[0], np.cumsum(is_word)]).tolist()
    bounds = [0]
    for cut in sorted(cuts | {len(tokens)}):
        first = bounds[-1]
        parts = -(-(cut - first) // MAX_SENTENCE_TOKENS)
        for part in range(1, parts + 1):
            bound = first + (cut - first) * part // parts
            if words_before[bounds[-1]] < words_before[bound] < words_before[-1]:
                bounds.append(bound)
    return np.array([*bounds, len(tokens)])


def _terminals(tokens: Words, is_word: Bools) -> list[int]:
    return [i for i in np.flatnonzero(~is_word).tolist() if _TERMINAL.fullmatch(tokens[i]) and tokens[i][:2] != ".."]


def _next_start(terminal: int, tokens: Words, starts: Ints, ends: Ints, is_word: Bools) -> int:
    """Closing marks stay with the sentence that they close; a mark that leans on the next word opens the next one."""
    for i in range(terminal + 1, len(tokens)):
        if is_word[i]:
            return i
        if _TERMINAL.fullmatch(tokens[i]):  # that one decides
            break
        stands_after_space = starts[i] > ends[i - 1]
        leans_forward = i + 1 < len(tokens) and starts[i + 1] == ends[i]
        if tokens[i] in _OPENERS and (tokens[i] in "「『" or (stands_after_space and leans_forward)):
            return i
    return len(tokens)


def _is_wrapped(gap: str, before: str, after: str) -> bool:
    """Whether a line break only wraps a sentence. A blank line, or the blank that a list mark left, always ends one."""
    return gap in ("\n", "\r\n") and (after[0].islower() or before in _RUNS_ON)
