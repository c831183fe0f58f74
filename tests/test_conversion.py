"""A converted model gives torch's answers, or is not used."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from summlens import SummLensError
from summlens.pipeline.models import convert
from summlens.pipeline.models.checker import Checker
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.models.runtime import Runtime, Tokens
from summlens.pipeline.scoring.presets import ENCODER
from tests.stores import demo_rows, pair

TINY = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 48}
SPECIAL = {"pad_token_id": 0, "bos_token_id": 101, "eos_token_id": 102}
BART = {
    f"{side}_{size}": n
    for side in ("encoder", "decoder")
    for size, n in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 48))
}
ARCHITECTURES = {
    "bert": TINY,
    "roberta": TINY | {"max_position_embeddings": 514},
    "deberta-v2": TINY | {"pooler_hidden_size": 32, "relative_attention": True, "pos_att_type": ["c2p", "p2c"]},
    "modernbert": TINY | {"cls_token_id": 101, "sep_token_id": 102, "classifier_pooling": "mean"},
    "bart": BART | {"d_model": 32, "init_std": 0.2},
}
TEXT = " ".join(row["document"] for row in demo_rows()[:9])
ROW = pair("The mill shut in May.", "A mill has closed.")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "summlens"


def tiny_checker(folder, kind="bert"):
    torch.manual_seed(0)
    options = {"id2label": {0: "neutral", 1: "entailment"}, "vocab_size": 30522, "initializer_range": 0.2}
    config = transformers.AutoConfig.for_model(kind, **ARCHITECTURES[kind], **SPECIAL, **options)
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(find_checkpoint(ENCODER).folder / name, folder)
    return model


def odds(folder, words=20, **options):
    checker = Checker(find_checkpoint(str(folder)), **options)
    return checker([(" ".join(TEXT.split()[:words]), "It rained.")])[0].entailment


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_any_architecture_gives_torchs_answer_at_any_length(tmp_path, kind):
    model = tiny_checker(tmp_path / kind, kind)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / kind)
    for words in (3, 45, 120, 1000):
        inputs = tokenizer(
            " ".join(TEXT.split()[:words]), "It rained.", truncation=True, max_length=512, return_tensors="pt"
        )
        if getattr(model.config, "type_vocab_size", 0) < 2:
            inputs.pop("token_type_ids", None)
        [[neutral, entailed]] = model(**inputs).logits.tolist()
        assert odds(tmp_path / kind, words, exact=True) == pytest.approx(entailed - neutral, abs=1e-3)


def test_a_branch_that_the_trace_missed_is_noticed():
    class Branching(torch.nn.Module):
        def forward(self, ids, types):
            return (ids.float() * (2 if ids.shape[1] > 90 else 1),)

    def probe(share):
        return Tokens([1] * int(100 * share), [0] * int(100 * share))

    runtime = Runtime("branching", Branching, probe, "branching", exact=False)
    assert [output[0][0] for output in runtime([probe(0.5), probe(0.95)])] == [1, 2]
    assert runtime.precision == "fp32"


def test_a_model_too_large_for_onnx_runs_in_torch_in_the_workers(score, tmp_path, monkeypatch):
    tiny_checker(tmp_path / "model")
    monkeypatch.setattr(convert, "_MAX_BYTES", 1000)
    store = score([ROW], checker=str(tmp_path / "model"))
    assert store.manifest.signature["precision"] == "fp32"
    assert 0 < store.scores().semantic.dropna().item() < 1


@pytest.mark.parametrize("name", ["weights", "model.onnx", "tokenizer.json", "checksums.json"])
@pytest.mark.parametrize("damage", ["zeroed", "cut", "gone"])
def test_a_damaged_cache_is_made_again(tmp_path, cache, name, damage):
    tiny_checker(tmp_path / "model")
    right = odds(tmp_path / "model")
    path = next(cache.glob(f"*/{name}"))
    whole = path.read_bytes()
    path.unlink()
    if damage != "gone":
        path.write_bytes(whole[: len(whole) // 2].ljust(len(whole) if damage == "zeroed" else 0, b"\0"))
    assert odds(tmp_path / "model") == right


def test_swapped_labels_make_another_model(tmp_path):
    tiny_checker(tmp_path / "model")
    before, right = find_checkpoint(str(tmp_path / "model")).fingerprint, odds(tmp_path / "model")
    path = tmp_path / "model" / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"id2label": {0: "entailment", 1: "neutral"}}))
    assert find_checkpoint(str(tmp_path / "model")).fingerprint != before
    assert odds(tmp_path / "model") == pytest.approx(-right)


def test_an_output_that_is_not_finite_reaches_no_store(score, tmp_path):
    model = tiny_checker(tmp_path / "model")
    model.classifier.bias.data[0] = np.nan
    model.save_pretrained(tmp_path / "model")
    with pytest.raises(SummLensError, match="gave a value that is not finite"):
        score([ROW], checker=str(tmp_path / "model"))
