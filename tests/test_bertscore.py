"""BERTScore by a model that the user names."""

import bert_score
import pytest
from bert_score.utils import model2layers
from typer.testing import CliRunner

import summlens
from summlens.cli import cli
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.models.bertscore import bertscore_model
from summlens.pipeline.models.hub import find_checkpoint

SOURCE = "The harbour was closed all morning. The ferry left at noon, two hours late."
SUMMARY, REFERENCE = "A late ferry sailed at midday.", "The ferry left two hours late."


def test_layers_and_baselines_are_the_packages():
    assert {name: bertscore_model(name).layer for name in model2layers} == model2layers
    large = bertscore_model("FacebookAI/roberta-large")
    assert large == bertscore_model("roberta-large")
    assert (large.layer, large.baseline) == (17, (0.83150584, 0.8314941, 0.83122575))
    assert bertscore_model("xlm-roberta-base", "fr").baseline not in (
        None,
        bertscore_model("xlm-roberta-base").baseline,
    )
    assert bertscore_model("roberta-large", "fr").baseline is None


@pytest.mark.parametrize(("preset", "message"), [("fast", "such as: roberta-large"), ("lexical", "uses no model")])
def test_a_model_that_cannot_be_used_is_refused(preset, message):
    with pytest.raises(summlens.SummLensError, match=message):
        summlens.Scorer(preset, bertscore="roberta-larg")


def test_the_command_adds_it_as_the_package_scores_and_changes_nothing_else(tmp_path):
    """T5 is the hard case: an encoder with a decoder, an end marker that counts, and no baseline."""
    (path := tmp_path / "in.tsv").write_text(f"document\treference\tsummary:new\n{SOURCE}\t{REFERENCE}\t{SUMMARY}\n")
    words = ["score", str(path), "-o", str(tmp_path / "store"), "--preset", "fast", "--bertscore", "t5-small"]
    assert CliRunner().invoke(cli, words, catch_exceptions=False).exit_code == 0
    store = summlens.open(tmp_path / "store")
    assert store.manifest.settings.bertscore == "t5-small"
    found = store.scores().set_index("system").loc["new"]
    folder = str(find_checkpoint("google-t5/t5-small").folder)
    expected = bert_score.score([SUMMARY], [REFERENCE], model_type=folder, num_layers=6, device="cpu")
    assert [found[f"bertscore_{side}"] for side in "prf"] == pytest.approx(list(map(float, expected)), abs=1e-4)
    assert found[["bertscore_f_rescaled"]].isna().all()
    without = summlens.Scorer("fast").score(SOURCE, SUMMARY, REFERENCE)
    others = {name: value for name in METRICS if (value := getattr(without, name)) is not None}
    assert found[list(others)].to_dict() == pytest.approx(others)
