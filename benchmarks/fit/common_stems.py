"""Writes the list by which names are told from common words where capitals cannot.

RoBERTa's vocabulary is in order of frequency, so it shows which words are seldom seen without a capital.
"""

from transformers import AutoTokenizer

from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.names import COMMON_STEMS


def main() -> None:
    vocabulary = AutoTokenizer.from_pretrained("FacebookAI/roberta-base").get_vocab()
    ranks = {piece[1:]: rank for piece, rank in vocabulary.items() if piece[0] == "Ġ" and piece[1:].isascii()}
    common = [
        word
        for word, rank in ranks.items()
        if word.isalpha() and word.islower() and rank < 2.5 * ranks.get(word.capitalize(), len(vocabulary))
    ]
    COMMON_STEMS.write_text("\n".join(sorted(set(map(stemmer("en"), common)))) + "\n", encoding="utf-8")
