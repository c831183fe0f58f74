"""`summlens.rouge` takes short cuts, and must still give a store's numbers."""

import random

import pandas as pd
import pytest

import summlens
from summlens.pipeline.running import rouge_alone
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.sentences import is_one_sentence
from tests.stores import pair

PARTS = [
    *"the ferry ferries sailed Sailing cannot dock at noon Mr. Müller U.S. 3.5 2016.The 5km isn't £4 , ; - “ ”".split(),
    *[
        ".",
        "!",
        "?",
        "...",
        "。",
        "川",
        "\n",
        "\r",
        "**late**",
        "[1]",
        "<b>",
        "Summary:",
        "| a | b |",
        "\n- ",
        "\u2028",
    ],
    "I hope this helps!",
]


def texts(count, seed):
    chance = random.Random(seed)
    sizes = [chance.choice([1, 3, 6, 12, 40]) for _ in range(count)]
    return ["".join(part + chance.choice("  \0").strip("\0") for part in chance.choices(PARTS, k=n)) for n in sizes]


def test_it_equals_a_store(score):
    summaries = [*texts(300, 1), "", "I cannot summarize this article.", "the ferry sailed , " * 40]
    references = [*texts(300, 2), "The ferry.", "The ferry.", "sailed the ferry " * 50]
    stored = score([pair(None, *both) for both in zip(summaries, references, strict=True)], preset="lexical",
                   language="en").scores()  # fmt: skip
    found = summlens.rouge(summaries, references)
    expected = stored[stored.system == "model"][found.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6)
    assert found.iloc[300:302].isna().all(axis=None)
    assert (found.rougeL != found.rougeLsum)[found.rougeL.notna()].sum() > 10


def test_what_passes_for_one_sentence_is_one():
    analyse = Analyser()
    sample = [*texts(3000, 3), *("cannot " * count for count in range(50, 70))]
    plain = [text for raw in sample if (text := analyse(raw)) and is_one_sentence(text.prose) and not text.rows]
    assert len(plain) > 500
    assert [text.raw for text in plain if len(text.sentences) > 1] == []


def test_workers_give_the_same_rows_in_order(monkeypatch):
    summaries, references = pd.Series(texts(60, 4), range(100, 160)), texts(60, 5)
    alone = summlens.rouge(summaries, references)
    for name, value in {"_PAIRS_A_WORKER": 10, "_PAIRS_A_CALL": 7, "cores": lambda: 2}.items():
        monkeypatch.setattr(rouge_alone, name, value)
    pd.testing.assert_frame_equal(summlens.rouge(summaries, references), alone)
    assert alone.index.equals(summaries.index)


def test_the_best_reference_counts_in_any_language():
    found = summlens.rouge(["Die Fähren legten ab."], [["Es regnet.", "Die Fähre legte ab."]], language="de")
    assert found.to_numpy().tolist() == [[1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("one", "two"), "a list of summaries"),
        ((["a"], ["a", "b"]), "1 summaries, 2 references"),
        (([3], ["a"]), "int"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(summlens.SummLensError, match=message):
        summlens.rouge(*arguments)
