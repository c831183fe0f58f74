"""What a summary leaves out: `completeness` and `reference_recall`."""

import random
from statistics import fmean

import numpy as np
import pytest

import summlens
from summlens.pipeline.metrics import salience
from summlens.pipeline.scoring import inference
from tests.flood import FLOOD
from tests.stores import pair

SOURCE = " ".join(FLOOD)
WHOLE = (
    "Flooding on the Orla ruined forty Kelby homes and wrecked the town's bridge, "
    "and the council has pledged £2 million to build flood defences."
)
REFERENCE = "Forty homes in Kelby were flooded. The council promised money for defences."


@pytest.fixture(scope="module")
def scorer():
    return summlens.Scorer("fast")


def test_completeness_is_neither_length_nor_copying_nor_the_lead(scorer):
    worse = {
        "the last sentence": FLOOD[-1],
        "a longer copy of what matters little": " ".join(FLOOD[-3:]),
        "as many words of the opening": " ".join(SOURCE.split()[: len(WHOLE.split())]),
        "the first sentence, four times": " ".join(FLOOD[:1] * 4),
    }
    whole = scorer.score(SOURCE, WHOLE).completeness
    for name, result in zip(worse, scorer.score_many([SOURCE] * 4, worse.values()), strict=True):
        assert result.completeness < whole, name


def test_completeness_runs_from_another_topic_to_the_whole_source(scorer):
    assert scorer.score(SOURCE, "The violinist cancelled her spring tour of Japan.").completeness < 0.15
    whole = scorer.score(SOURCE, SOURCE)
    assert (whole.completeness, whole.missed) == (pytest.approx(1), [])


def test_a_little_of_the_source_is_more_than_none_of_it(scorer):
    source = "The dam is 41 m tall. It was finished in 1962."
    little, none = scorer.score_many([source] * 2, ["It was finished in 1962.", "Copper prices slid."])
    assert little.completeness > none.completeness


def test_another_sentence_never_lowers_completeness_and_a_repeat_adds_nothing(scorer):
    order = random.Random(0).sample(FLOOD, 4)
    scores = [scorer.score(SOURCE, " ".join(own)).completeness for own in (order[:2], order[:3], order, order * 2)]
    assert scores[0] < scores[1] < scores[2] == pytest.approx(scores[3])


def test_the_key_sentences_that_are_left_out_are_named(scorer):
    assert FLOOD[0] in scorer.score(SOURCE, FLOOD[-1]).missed
    assert FLOOD[-1] not in scorer.score(SOURCE, FLOOD[0]).missed
    assert scorer.score(SOURCE, WHOLE).missed == [FLOOD[2]]


def test_reference_recall_is_the_mean_of_the_references_claims(scorer):
    half = scorer.score(None, "Floods hit forty Kelby homes.", REFERENCE)
    assert [(claim.text[:5], claim.conveyed > 0.5) for claim in half.reference_claims] == [
        ("Forty", True),
        ("The c", False),
    ]
    assert half.reference_recall == pytest.approx(fmean(claim.conveyed for claim in half.reference_claims))
    assert half.completeness is None
    assert half.reference_recall + 0.2 < scorer.score(None, WHOLE, REFERENCE).reference_recall
    assert scorer.score(None, REFERENCE, ["A vet retired.", REFERENCE]).reference_recall == 1


@pytest.mark.parametrize(
    "summary", ["The mill did not close in May.", "The mill opened in May.", "Copper prices slid."]
)
def test_shared_words_alone_convey_no_claim(scorer, summary):
    assert scorer.score(None, summary, "The mill closed in May.").reference_recall < 0.5


def test_both_are_null_where_they_are_undefined(score):
    rows = [pair(SOURCE, WHOLE, REFERENCE), pair(SOURCE, WHOLE), pair(SOURCE, "", REFERENCE)]
    scores = score(rows, preset="fast").scores()
    assert scores.completeness.notna().tolist() == [True, True, False, True, True, False]
    assert scores.reference_recall.notna().tolist() == [False, True, False, False, False, False]
    plain = summlens.Scorer("lexical").score(SOURCE, WHOLE, REFERENCE)
    assert (plain.completeness, plain.reference_recall, plain.missed, plain.reference_claims) == (None, None, [], [])


def test_a_long_source_is_weighed_in_blocks(scorer, monkeypatch):
    whole = scorer.score(SOURCE, WHOLE).completeness
    monkeypatch.setattr(salience, "_BLOCK", 25)
    assert 0 < abs(scorer.score(SOURCE, WHOLE).completeness - whole) < 0.1


def test_an_encoder_that_puts_all_words_close_together_gets_a_baseline(scorer):
    encoder = scorer.models._encoder

    class Crowded:
        def words(self, sentences):
            shifted = lambda rows: inference.unit(np.c_[rows, np.full(len(rows), 2)])  # noqa: E731
            return [own._replace(contextual=shifted(own.contextual)) for own in encoder.words(sentences)]

    assert inference._baseline(encoder) == 0
    assert inference._baseline(Crowded()) == pytest.approx(0.8, abs=0.03)
