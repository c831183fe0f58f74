"""Each metric against its reference package, or against its definition written out plainly."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer

from summlens.pipeline.metrics.meteor import meteor
from summlens.pipeline.metrics.rouge import RougeText, rouge_l, rouge_lsum, rouge_n
from summlens.pipeline.metrics.rouge_we import rouge_we
from summlens.pipeline.text.analyser import Analyser
from tests.stores import demo_rows, pair, results

analyse = Analyser()
WORDS = ["the", "The", "cat", "cats", "running", "runs", "a", "3.5", "don't", "well-known", "x_y", "skies", "was,"]
lines = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)
texts = st.lists(lines, min_size=1, max_size=4).map("\n".join)


@given(texts, texts)
def test_rouge_equals_rouge_score(summary, reference):
    expected = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True).score(reference, summary)
    both = RougeText.of(analyse(summary)), RougeText.of(analyse(reference))
    found = [rouge_n(*both, 1), rouge_n(*both, 2), rouge_l(*both), rouge_lsum(*both)]
    assert found == pytest.approx([score.fmeasure for score in expected.values()])


def test_rouge_keeps_a_word_with_marks_whole():
    assert RougeText.of(analyse("Müller हिन्दी 川が")).words == ["müller", "हिन्दी", "川", "が"]


@given(texts.map(lambda text: text.replace("n't", "")), texts.map(lambda text: text.replace("n't", "")))
def test_meteor_equals_nltk_without_synonyms(summary, reference):
    own, theirs = analyse(summary), analyse(reference)
    expected = single_meteor_score(theirs.lower, own.lower, wordnet=SimpleNamespace(synsets=lambda _: []))
    assert meteor(own, theirs) == pytest.approx(expected)


def test_rouge_we_matches_close_words_once():
    table = {"car": [1, 0, 0], "auto": [0.9, 0.3, 0], "red": [0, 0, 1], "qzx": [0, 0, 0]}
    summary, reference = analyse("red auto auto qzx"), analyse("red car qzx")
    vectors = [np.array([table[word] for word in text.lower], np.float32) for text in (summary, reference)]
    assert rouge_we(summary, vectors[0], reference, vectors[1], 1) == pytest.approx(2 * 3 / 7)
    assert rouge_we(summary, vectors[0], reference, vectors[1], 2) == pytest.approx(2 * 1 / 5)
    assert rouge_we(summary, vectors[0], reference, vectors[1], 4) == 0


def test_the_source_metrics_of_a_worked_example(score):
    source = "Rain fell on Monday. The bridge closed. Schools stayed open."
    summary = "The bridge closed. The bridge closed. Schools in Avon shut 3 rooms."
    scores = results(score([pair(source, summary)], preset="lexical"))[0].scores
    expected = {
        "lexical": 4 / 9,
        "coverage": 10 / 15,
        "density": (4**2 + 5**2 + 1) / 15,
        "compression": 13 / 15,
        "novel_1gram": 5 / 10,
        "copied_sentences": 2 / 3,
        "evidence_position": (0.5 + 0.5 + 1) / 3,
        "repeated_trigrams": 1 / 10,
        "repeated_sentences": 1 / 3,
        "summary_words": 12,
        "summary_sentences": 3,
        "source_words": 10,
        "novel_names": 1,
        "novel_numbers": 1,
    }
    assert {name: getattr(scores, name) for name in expected} == pytest.approx(expected)
    assert list(scores.flags) == ["longer_than_source"]
    assert list(scores.novel_phrase_list) == ["in avon shut 3 rooms"]


def test_a_novel_phrase_starts_at_the_start_of_a_word(score):
    source = "The mill did shut, and the town mourned."
    summary = "The mill didn't reopen, and the town's elders mourned."
    scores = results(score([pair(source, summary)], preset="lexical"))[0].scores
    assert list(scores.novel_phrase_list) == ["didn't reopen", "town's elders"]


def test_the_best_of_several_references_counts(score):
    references = ["Copper prices slid.", "The old bridge closed today.", "A bridge."]
    row = pair("Today the old bridge closed.", "The old bridge closed today.", references)
    found = results(score([row], preset="fast"))[0]
    scores = found.scores
    assert [scores.rouge2, scores.rouge_we3, scores.embedding_f] == pytest.approx([1, 1, 1], abs=1e-5)
    assert scores.ctc_relevance == pytest.approx(scores.similarity, abs=1e-5)
    assert found.lists["reference"] == 1


def test_numbers_and_highlights_come_from_one_alignment(score):
    rows = [pair(row["document"], row["summary:flan-t5-base"], row["summary:reference"]) for row in demo_rows()[:8]]
    for found in results(score(rows, preset="fast")):
        best = {}
        for match in found.lists["source_matches"]:
            best.setdefault(match["start"], match["similarity"])
        assert np.mean(list(best.values())) == pytest.approx(found.scores.similarity, abs=1e-3)
        assert sum(word["credit"] for word in found.lists["precision_credit"]) == pytest.approx(
            found.scores.embedding_p
        )
        assert sum(word["credit"] for word in found.lists["recall_credit"]) == pytest.approx(found.scores.embedding_r)
        p, r = found.scores.embedding_p, found.scores.embedding_r
        assert found.scores.embedding_f == pytest.approx(2 * p * r / (p + r))
        assert min(claim["support"] for claim in found.lists["claims"]) == pytest.approx(found.scores.semantic)
