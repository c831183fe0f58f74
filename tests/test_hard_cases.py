"""Small inputs that other tools get wrong, through the default models."""

import random
import shutil
import unicodedata

import pandas as pd
import pytest

from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import CHECKER, ENCODER
from tests.stores import demo_rows, pair, results, scored

FILLER = [
    f"Stall {n} at the market sold {['pears', 'rope', 'candles', 'wool'][n % 4]} all morning." for n in range(300)
]
WIN = "Ode won the cup."
UNPUNCTUATED = " ".join(["the river runs past a mill and under an old bridge"] * 272 + ["near a heron sanctuary"])
MARKUP = "The sign read <unk> and </s> in <b>red</b>, then <script> and =1+1."

CASES = {
    "identical": pair("The mill shut in May.", "The mill shut in May."),
    "negation": pair("The firm did not close three plants.", "The firm did close five plants."),
    "number": pair("The dam is 41 m tall and was finished in 1962.", "The dam is 870 m tall and was finished in 1962."),
    "same number": pair("Profit rose 12% to $3 million.", "Profit rose twelve percent to $3m."),
    "roles": pair(
        "Marek sued the landlord over the unpaid deposit.", "The landlord sued Marek over the unpaid deposit."
    ),
    "paraphrase": pair(
        "The company's shares sank after it reported weak sales.", "Poor revenue figures sent the firm's stock lower."
    ),
    "unrelated": pair("The ferry docks at noon.", "Copper prices slid."),
    **{f"after {n}": pair(" ".join([*FILLER[:n], WIN]), WIN) for n in (0, 20, 300)},
    **{f"reworded after {n}": pair(" ".join([*FILLER[:n], WIN]), "The cup was won by Ode.") for n in (0, 20, 300)},
    "unpunctuated": pair(UNPUNCTUATED, "a sanctuary for herons"),
    "empty": pair("Rain fell.", "", "Rain fell."),
    "blank": pair("Rain fell.", " ", "Rain fell."),
    "null": pair("Rain fell.", None, "Rain fell."),
    "no source": pair("", "Rain fell.", "Rain fell."),
    "russian": pair(*["Река вышла из берегов."] * 3),
    "accents": pair("Zoë sang.", unicodedata.normalize("NFD", "Zoë sang."), "Zoë sang."),
    "swapped": pair("Rain fell.", "Roads closed. Rain fell.", "Rain fell. Roads closed."),
    "swapped lines": pair("Rain fell.", "Roads closed.\nRain fell.", "Rain fell.\nRoads closed."),
    "two words": pair("Rain fell all night.", "Rain fell."),
    "one word": pair("Rain fell all night.", "Rain"),
    "preamble": pair(
        "Heavy rain fell overnight, and several roads closed.",
        "Here is a summary of the article:\n\n- **Rain** fell.\n- Roads closed.",
    ),
    "markup": pair(f"Nobody came. {MARKUP}", MARKUP.replace("sign", "board")),
    "emoji": pair("🙂🙂 In June, Oslo won the bid.", "🙂 Oslo won. Oslo lost."),
    "lower case": pair(
        "A nurse from the coast was given the prize.", "nurse okonkwo was given the prize in brisbane ."
    ),
    "speaker": pair("Ana: Hello. I will bring the tent.\nBo: Good. I will bring food.", "Bo will bring food."),
}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return dict(zip(CASES, results(scored(tmp_path_factory.mktemp("cases"), CASES.values())), strict=True))


def test_a_copy_is_extraction(case):
    scores = case["identical"].scores
    assert (scores.quadrant, scores.lexical, scores.semantic) == ("extraction", 1, 1)


def test_a_lost_negation_and_a_number_word_are_seen(case):
    found = case["negation"]
    assert found.verdicts == ["contradicted"]
    assert found.own("source_novel_facts") == ["five"]
    assert found.in_source("source_copied") == ["The firm did", "close", "plants"]  # "not" stands out as left behind


def test_a_changed_number_is_misinterpretation(case):
    found = case["number"]
    assert found.scores.quadrant == "misinterpretation"
    assert found.own("source_novel_facts") == ["870"]
    assert min(zip([word["support"] for word in found.lists["words"]], found.own("words"), strict=True))[1] == "870"


def test_a_number_in_other_words_is_not_novel(case):
    found = case["same number"]
    assert found.verdicts == ["supported"]
    assert found.scores.novel_numbers == 0
    assert "twelve" not in found.own("source_novel_words")


def test_swapped_roles_are_misinterpretation(case):
    assert case["roles"].scores.quadrant == "misinterpretation"


def test_a_paraphrase_is_abstraction(case):
    assert case["paraphrase"].scores.quadrant == "abstraction"


def test_an_unrelated_claim_is_absent_not_contradicted(case):
    assert (case["unrelated"].scores.quadrant, case["unrelated"].verdicts) == ("hallucination", ["absent"])


@pytest.mark.parametrize("kind", ["after", "reworded after"])
def test_support_is_found_at_the_end_of_a_long_source(case, kind):
    found = [case[f"{kind} {n}"] for n in (0, 20, 300)]
    assert [result.verdicts for result in found] == [["supported"]] * 3
    assert [result.in_source("evidence") for result in found] == [[WIN]] * 3
    scores = [result.scores.semantic for result in found]
    assert max(scores) - min(scores) <= (0 if kind == "after" else 0.05)  # a checker reads some of the filler too


def test_the_last_word_of_an_unpunctuated_source_is_matched(case):
    found = case["unpunctuated"]
    assert found.in_source("source_matches")[0] == "sanctuary"
    assert found.in_source("evidence")[0].endswith("heron sanctuary")


@pytest.mark.parametrize("name", ["empty", "blank", "null"])
def test_an_empty_summary_has_a_flag_and_no_score(case, name):
    scores = case[name].scores
    assert scores.flags[0] == "empty_summary"
    assert all(pd.isna(getattr(scores, column)) for column in [*METRICS, "quadrant"])


def test_an_empty_source_leaves_the_reference_metrics(case):
    scores = case["no source"].scores
    assert (list(scores.flags), scores.rouge1) == (["empty_source"], 1)
    assert scores.embedding_f == pytest.approx(1, abs=1e-5)
    assert all(pd.isna(getattr(scores, column)) for column in ["lexical", "semantic", "coverage", "quadrant"])


def test_a_score_does_not_depend_on_the_other_rows(score):
    rows = demo_rows()[:3]
    others = [
        pair(row["document"][:cut], row["summary:reference"][:60]) for row in demo_rows() for cut in (90, 170, 260)
    ]
    crowd = [*rows, *others, *others[:20]]
    random.Random(0).shuffle(crowd)
    among = score(crowd).scores().set_index(["id", "system"])
    for row in rows:
        alone = score([row]).scores().set_index(["id", "system"])
        pd.testing.assert_frame_equal(
            alone[list(METRICS)], among.loc[alone.index, list(METRICS)], atol=1e-4, check_dtype=False
        )


@pytest.mark.parametrize("name", ["russian", "accents"])
def test_other_scripts_and_decomposed_accents_overlap_fully(case, name):
    scores = case[name].scores
    assert (scores.lexical, scores.coverage, scores.rouge1, scores.rouge2, scores.rougeL) == (1, 1, 1, 1, 1)


def test_english_models_give_no_quadrant_to_a_russian_row(case):
    scores = case["russian"].scores
    assert list(scores.flags) == ["not_english"]
    assert pd.isna(scores.semantic) and pd.isna(scores.quadrant)


@pytest.mark.parametrize("name", ["swapped", "swapped lines"])
def test_rouge_lsum_finds_sentences_with_or_without_line_breaks(case, name):
    assert (case[name].scores.rougeL, case[name].scores.rougeLsum) == (0.5, 1)


def test_novel_ngrams_need_n_words(case):
    scores = case["two words"].scores
    assert scores.novel_1gram == 0 and pd.notna(scores.novel_2gram)
    assert pd.isna(scores.novel_3gram) and pd.isna(scores.novel_4gram)
    assert case["one word"].scores.lexical == 1


def test_a_preamble_and_list_marks_are_no_claims(case):
    found = case["preamble"]
    assert found.own("claims") == ["Rain** fell.", "Roads closed."]
    assert found.verdicts == ["supported", "supported"]
    assert found.own("source_novel_words") == []


def test_special_tokens_are_plain_text(case):
    assert case["markup"].own("source_novel_words") == ["board"]
    for name in (ENCODER, CHECKER):
        tokenizer = find_checkpoint(name).tokenizer()
        assert tokenizer.token_to_id("[SEP]") not in tokenizer.encode("a [SEP] b", add_special_tokens=False).ids


def test_offsets_count_code_points(case):
    assert case["emoji"].own("source_copied") == case["emoji"].in_source("source_copied") == ["Oslo won", "Oslo"]


def test_names_are_found_in_lower_cased_text(case):
    assert list(case["lower case"].scores.novel_name_list) == ["okonkwo", "brisbane"]


def test_a_sentence_from_the_middle_of_a_turn_keeps_its_speaker(case):
    assert case["speaker"].verdicts == ["supported"]


def test_the_same_weights_in_a_folder_give_the_same_scores(score, tmp_path):
    folders = [str(shutil.copytree(find_checkpoint(name).folder, tmp_path / name)) for name in (ENCODER, CHECKER)]
    store = score([CASES["paraphrase"]], encoder=folders[0], checker=folders[1])
    by_name = score([CASES["paraphrase"]], encoder=ENCODER, checker=CHECKER)
    assert results(store)[0].scores.semantic == pytest.approx(results(by_name)[0].scores.semantic, abs=1e-6)
    assert store.manifest.notes == []


def test_other_models_are_said_to_be_uncalibrated(score):
    store = score([CASES["identical"], CASES["number"]], encoder="distilbert/distilroberta-base")
    assert store.manifest.signature["calibration"] == "none"
    assert store.manifest.notes[0].startswith("Uncalibrated")
    assert [result.scores.quadrant for result in results(store)] == ["extraction", "misinterpretation"]
