"""What must hold for any text at all."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from summlens.pipeline.basics.example import Example
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.scoring.highlights import LISTS
from summlens.pipeline.scoring.rows import as_rows, tabulate
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.text.language import stemmer

WORDS = ["the", "mill", "Mills", "shut", "not", "Zoë", "3m", "twelve", "May", "川", "²"]
MARKS = ["🙂", "</s>", "**", "- ", "\u200b", ".", "!", ",", '"', "\n", "\r\n", "\t"]
bits = st.sampled_from(WORDS + MARKS) | st.text(max_size=3)
texts = st.lists(st.tuples(bits, st.sampled_from([" ", " ", ""])).map("".join), max_size=25).map("".join)


@pytest.fixture(scope="module")
def rows():
    scorer = Scorer()

    def score(*triples):
        examples = [Example(0, "", source, {"model": own}, [theirs], {}) for source, own, theirs in triples]
        return as_rows(tabulate(examples, scorer.examine(examples)))

    return score


@given(texts, texts, texts)
def test_scores_stay_in_range_and_offsets_slice_back(rows, source, summary, reference):
    [row] = rows((source, summary, reference))
    for name, metric in METRICS.items():
        low, high = metric.range
        if row[name] is not None:
            assert math.isfinite(row[name])
            assert (low is None or row[name] >= low) and (high is None or row[name] <= high + 1e-6), name
    for name in LISTS:
        own = reference if name == "recall_credit" else summary
        target = reference if name.startswith("reference") else source
        for entry in row[name] or []:
            slices = [own[entry["start"] : entry["end"]]] if "start" in entry else []
            slices += [target[entry["target_start"] : entry["target_end"]]] if "target_start" in entry else []
            assert all(part and part == part.strip() for part in slices), name
    for link in row["source_copied"] or []:
        own, theirs = summary[link["start"] : link["end"]], source[link["target_start"] : link["target_end"]]
        if own.isalpha() and own.isascii() and theirs.isascii():
            assert stemmer("en")(own.lower()) == stemmer("en")(theirs.lower())


@given(texts)
def test_a_text_matches_itself(rows, text):
    [row] = rows((text, text, text))
    if not row["flags"]:
        ones = ["lexical", "semantic", "similarity", "coverage", "compression", "copied_sentences", "embedding_f"]
        ones += ["completeness", "reference_recall"]
        assert [row[name] for name in ones] == pytest.approx([1] * len(ones), abs=1e-5)
        assert (row["novel_1gram"], row["novel_names"], row["novel_numbers"]) == (0, 0, 0)


@settings(max_examples=20)
@given(st.lists(st.tuples(texts, texts, texts), min_size=2, max_size=5))
def test_the_order_of_rows_changes_nothing(rows, triples):
    for forwards, backwards in zip(rows(*triples), reversed(rows(*triples[::-1])), strict=True):
        assert [forwards[name] for name in METRICS] == pytest.approx([backwards[name] for name in METRICS], abs=1e-5)
