"""Topics, found from the sources alone.

A topic is a list of words, and a source belongs to it if its opening has two of them. So a filter by topic means the
same in an address, in a recipe and after the store has grown, with no model to keep.
"""

import string
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from summlens.pipeline.store.reader import StoreReader

Words = tuple[str, ...]

OPENING = 600  # characters
WORDS_NEEDED = 2
_WORDS_A_TOPIC = 12
_MOST_TOPICS, _SOURCES_A_TOPIC = 16, 25
_SAMPLE, _SAMPLED_SHARDS = 3000, 30
_PUNCTUATION = string.punctuation + "“”„‘’«»…–—¿¡"
_BETWEEN_WORDS = r"[\p{Hiragana}、。，・「」（）]+"  # where a script has no spaces


class Sources(NamedTuple):
    """Both are by row of the store."""

    identity: NDArray[np.int64]  # equal for equal sources
    members: NDArray[np.bool_]  # a line for each topic


class Topics:
    """Reading the sources is the cost, so what each shard gave is kept."""

    def __init__(self, store: StoreReader) -> None:
        self._store, self._lock = store, threading.Lock()
        self._identities: dict[int, NDArray[np.int64]] = {}
        self._members = lru_cache(4 * _MOST_TOPICS)(lambda _topic: dict[int, NDArray[np.bool_]]())
        self._found = lru_cache(1)(self._find)

    def find(self, shards: Sequence[int]) -> list[Words]:
        """Each with its most telling word first."""
        places = np.linspace(0, len(shards) - 1, min(len(shards), _SAMPLED_SHARDS)).round().astype(int)
        with self._lock:
            return self._found(tuple(sorted(shards)[place] for place in places))

    def read(self, topics: Sequence[Words], shards: Sequence[int]) -> Sources:
        manifest = self._store.manifest
        sources = Sources(np.zeros(manifest.examples, np.int64), np.zeros((len(topics), manifest.examples), bool))
        with self._lock, ThreadPoolExecutor(pa.cpu_count()) as pool:
            known = [self._members(topic) for topic in topics]
            read = set(self._identities).intersection(*known)
            unread = [shard for shard in shards if shard not in read]
            for shard, found in zip(unread, pool.map(partial(self._read_shard, topics), unread), strict=True):
                self._identities[shard] = found.identity
                for own, members in zip(known, found.members, strict=True):
                    own[shard] = members
            for shard in shards:
                rows = manifest.rows_of(shard)
                sources.identity[rows.start : rows.stop] = self._identities[shard]
                for line, own in zip(sources.members, known, strict=True):
                    line[rows.start : rows.stop] = own[shard]
        return sources

    def _texts(self, shard: int) -> Any:
        return self._store.read("examples", shard, columns=["document"])["document"].combine_chunks().fill_null("")

    def _read_shard(self, topics: Sequence[Words], shard: int) -> Sources:
        texts = self._texts(shard)
        identity = np.fromiter(map(hash, texts.cast(pa.binary()).to_pylist()), np.int64, len(texts))
        vocabulary = sorted({word for topic in topics for word in topic})
        rows, words = _opening_words(texts)
        places = pc.index_in(words.dictionary, pa.array(vocabulary, pa.string())).fill_null(-1).to_numpy()
        has = np.zeros((len(vocabulary) + 1, len(texts)), bool)  # the last line takes every other word
        has[places[words.indices.to_numpy()], rows] = True
        counts = [has[[vocabulary.index(word) for word in set(topic)]].sum(axis=0) for topic in topics]
        return Sources(identity, np.reshape(counts, (len(topics), len(texts))) >= WORDS_NEEDED)

    def _find(self, shards: tuple[int, ...]) -> list[Words]:
        if not shards:
            return []
        texts = pc.unique(pa.concat_arrays([_opening(self._texts(shard)) for shard in shards]))
        chosen = np.random.RandomState(0).permutation(len(texts))[:_SAMPLE]
        rows, words = _opening_words(texts.take(chosen))
        bags: list[set[str]] = [set() for _ in chosen]
        for row, word in zip(rows.tolist(), words.dictionary_decode().to_pylist(), strict=True):
            bags[row].add(word)
        return _factorise(bags, is_english=self._store.manifest.signature.get("language", "en") == "en")


def _opening(texts: Any) -> Any:
    return pc.utf8_slice_codeunits(texts, 0, OPENING)


def _opening_words(texts: Any) -> tuple[NDArray[np.int64], Any]:
    """The place of each word's text, and the words as a dictionary array: each spelling is cleaned only once."""
    lists = pc.ascii_split_whitespace(pc.replace_substring_regex(_opening(texts), _BETWEEN_WORDS, " "))
    spellings = lists.flatten().dictionary_encode()
    words = pc.utf8_trim(pc.utf8_lower(spellings.dictionary), _PUNCTUATION)
    return pc.list_parent_indices(lists).to_numpy(), pa.DictionaryArray.from_arrays(spellings.indices, words)


def _factorise(bags: list[set[str]], *, is_english: bool) -> list[Words]:
    """Non-negative matrix factorisation of tf-idf."""
    if (count := min(len(bags) // _SOURCES_A_TOPIC, _MOST_TOPICS)) < 2:
        return []
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

    def content(bag: set[str]) -> list[str]:
        words = sorted(bag - ENGLISH_STOP_WORDS)
        return [word for word in words if word.isalpha() and len(word.encode()) > 2 and len(word) > 1]

    # Without a list of a language's function words, only their frequency gives them away.
    vectoriser = TfidfVectorizer(analyzer=content, min_df=3, max_df=0.5 if is_english else 0.12, max_features=5000)
    try:
        weights = vectoriser.fit_transform(bags)
    except ValueError:  # no word is left
        return []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the leading words settle early
        model = NMF(min(count, weights.shape[1]), init="nndsvd", max_iter=60, random_state=0).fit(weights)
    vocabulary = vectoriser.get_feature_names_out()
    topics = [
        tuple(str(vocabulary[i]) for i in np.argsort(-own, kind="stable")[:_WORDS_A_TOPIC] if own[i] > own.max() / 10)
        for own in model.components_
    ]
    distinct: list[Words] = []
    for topic in topics:
        if len(topic) >= WORDS_NEEDED and all(2 * len({*topic} & {*other}) < len(topic) for other in distinct):
            distinct.append(topic)
    return distinct
