import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress, filterfalse, pairwise

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.text.quantities import Quantity, find_quantities
from summlens.pipeline.text.tables import HeadedRow

Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]
Words = tuple[str, ...]

_IDLE_MARKS = frozenset({".", ",", "!", "。", "'", '"', "`", "''"})


@dataclass(frozen=True, eq=False)
class Text:
    """An analysed text with at least one word. Lists and arrays have an entry for each token, punctuation included."""

    raw: str
    prose: str  # `raw` with all that says nothing blanked. The same offsets hold in both.
    language: str
    tokens: Words
    lower: Words
    stems: Words
    starts: Ints
    ends: Ints
    is_word: Bools
    is_content: Bools
    bounds: Ints  # sentence i is tokens[bounds[i]:bounds[i + 1]], and holds a word
    rows: list[HeadedRow]  # of its tables' bodies
    in_name: Bools | None = None  # from a trained spaCy pipeline, like `vectors`
    vectors: Floats | None = None

    @cached_property
    def words(self) -> Ints:
        return self.is_word.nonzero()[0]

    @cached_property
    def content(self) -> Ints:
        return self.is_content.nonzero()[0]

    @cached_property
    def content_firsts(self) -> Ints:
        """Where each sentence begins among the content words. Each has one at least."""
        return self.content.searchsorted(self.bounds[:-1])

    @cached_property
    def word_stems(self) -> Words:
        return tuple(compress(self.stems, self.is_word.tolist()))

    @cached_property
    def sentences(self) -> list[slice]:
        return [slice(a, b) for a, b in pairwise(self.bounds.tolist())]

    @cached_property
    def sentence_of(self) -> Ints:
        return np.arange(len(self.bounds) - 1).repeat(self.bounds[1:] - self.bounds[:-1])

    @cached_property
    def sentence_spans(self) -> Ints:
        return np.array([self.starts[self.bounds[:-1]], self.ends[self.bounds[1:] - 1]]).T

    @cached_property
    def cells(self) -> dict[int, list[tuple[str, slice]]]:
        """For each sentence that is a row of a table: the header ("" if there is none) and the tokens of its cells."""
        cells = defaultdict(list)
        for header, span in chain.from_iterable(self.rows):
            tokens = self.tokens_in(*span)
            for i in np.unique(self.sentence_of[tokens]).tolist():  # several only in a row too long for one sentence
                sentence = self.sentences[i]
                cells[i].append((header, slice(max(tokens.start, sentence.start), min(tokens.stop, sentence.stop))))
        return dict(cells)

    @cached_property
    def sentence_keys(self) -> list[str]:
        """Each sentence without case, spacing, or the marks that change nothing in what it says."""
        return [" ".join(filterfalse(_IDLE_MARKS.__contains__, self.lower[s])) for s in self.sentences]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return find_quantities(self.prose, self.language)

    @cached_property
    def is_lower_cased(self) -> bool:
        return not any(token[0].isupper() and token.isalpha() and token != "UNK" for token in self.tokens)

    @cached_property
    def casing(self) -> dict[str, str]:
        """How each token is written most often, other than at the head of a sentence."""
        heads = set(self.words[self.words.searchsorted(self.bounds[:-1])].tolist())
        counts = Counter(token for i, token in enumerate(self.tokens) if i not in heads)
        return {token.lower(): token for token, _ in reversed(counts.most_common())}

    @cached_property
    def spellings(self) -> frozenset[str]:
        """Of its tokens, and of the parts of those with a hyphen."""
        tokens = set(self.lower)
        return frozenset(map(plain_spelling, {*tokens, *"-".join(tokens).split("-")}))

    @cached_property
    def acronyms(self) -> frozenset[str]:
        return frozenset(map(plain_spelling, filter(str.isupper, self.tokens)))

    @cached_property
    def initials(self) -> str:
        """The first letters of capitalised content words, with a gap for each other one: where acronyms are found."""
        return "".join(self.lower[i][0] if self.tokens[i][0].isupper() else " " for i in self.content.tolist())

    def written(self, tokens: slice) -> str:
        return self.prose[self.starts[tokens.start] : self.ends[tokens.stop - 1]]

    def tokens_in(self, start: int, end: int) -> slice:
        """The tokens that overlap a range of characters."""
        return slice(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end)))


@lru_cache(50_000)
def plain_spelling(word: str) -> str:
    """Without case, accents or dots."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.lower())))


def has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
