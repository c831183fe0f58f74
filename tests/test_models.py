import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from summlens import SummLensError
from summlens.pipeline.models import gpu
from summlens.pipeline.models.checker import Checker
from summlens.pipeline.models.deberta import ClaimNetwork
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.models.runtime import Runtime, Tokens
from summlens.pipeline.scoring.presets import CHECKER, ENCODER, choose_models
from summlens.pipeline.support.calibration import adapter_for
from tests.stores import demo_rows, scored

SENTENCES = [sentence.split() for row in demo_rows()[:8] for sentence in row["document"].split(". ")]
PAIRS = [(row["summary:lead-3"], row["summary:flan-t5-base"]) for row in demo_rows()[:10]]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(find_checkpoint(ENCODER))


def test_int8_vectors_are_close_to_fp32(encoder):
    exact = Encoder(find_checkpoint(ENCODER), exact=True)
    tuned, full = (np.concatenate([v.contextual for v in e.words(SENTENCES)]) for e in (encoder, exact))
    assert (tuned * full).sum(axis=1).mean() > 0.99


def test_a_sentence_has_the_same_vectors_in_any_batch(encoder):
    for sentence, together in zip(SENTENCES, encoder.words(SENTENCES), strict=True):
        np.testing.assert_allclose(encoder.words([sentence])[0].contextual, together.contextual, atol=1e-4)


def test_a_sentence_longer_than_the_window_loses_no_word(encoder):
    [vectors] = encoder.words([["qzxqzxqzx"] * 200 + ["heron", "\x00"]])
    assert vectors.contextual.shape == (202, 384)
    np.testing.assert_allclose(vectors.static[200], encoder.words([["heron"]])[0].static[0])


@torch.inference_mode()
def test_the_converted_checker_is_transformers_network_with_the_adapter():
    checkpoint = find_checkpoint(CHECKER)
    adapter, tokenizer = adapter_for(checkpoint.fingerprint), checkpoint.tokenizer()
    model, converted = ClaimNetwork(checkpoint, adapter).model, Checker(checkpoint, adapter, exact=True).runtime
    tokenizer.enable_truncation(512)
    long = " ".join(row["document"] for row in demo_rows()[:9])
    encodings = tokenizer.encode_batch([("a", "b"), PAIRS[0], (long, "It rained.")])
    assert len(encodings[-1]) == 512
    for sequence in (Tokens(e.ids, e.type_ids) for e in encodings):
        logits, _ = converted([sequence, sequence])[1]
        np.testing.assert_allclose(logits, model(torch.tensor([sequence.ids])).logits[0], atol=1e-3)


def test_an_adapter_for_another_network_is_refused(tmp_path):
    save_file({"model.layer.99.weight": torch.zeros(1)}, tmp_path / "adapter.safetensors")
    with pytest.raises(SummLensError, match=r"which has no model\.layer\.99"):
        ClaimNetwork(find_checkpoint(CHECKER), tmp_path / "adapter.safetensors")


@pytest.fixture
def any_gpu(monkeypatch):
    """Where there is none, the CPU takes a GPU's path: torch, half precision and padded batches."""
    if not gpu.find_gpus():
        monkeypatch.setattr(gpu, "find_gpus", lambda: [gpu.Gpu("cpu", 1 << 30)])
        # Summed in fp32, as a GPU does it. Many CPUs only emulate half precision, and slowly.
        linear = torch.nn.functional.linear
        monkeypatch.setattr(
            torch.nn.functional, "linear", lambda x, *weights: linear(x.float(), *(w.float() for w in weights)).to(x)
        )


def test_the_path_of_a_gpu_gives_the_demos_scores(any_gpu, demo, tmp_path):
    store = scored(tmp_path, demo_rows()[:3])
    assert store.manifest.signature["precision"] == "fp16"
    difference = (store.scores()[["semantic", "similarity"]] - demo.scores()[["semantic", "similarity"]][:18]).abs()
    assert difference.semantic.mean() < 0.02
    assert difference.similarity.max() < 0.01


def probe(share):
    return Tokens([3] * int(40 * share), [0] * int(40 * share))


class Scaled(torch.nn.Module):
    def __init__(self, factor):
        super().__init__()
        self.factor, self.calls = torch.nn.Parameter(torch.tensor(factor)), 0

    def forward(self, ids, types, mask=None):
        self.calls += 1
        return (ids * self.factor,)


def test_a_gpu_that_gives_other_answers_is_not_used(any_gpu, caplog, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    runtime = Runtime("huge", lambda: Scaled(1e5), probe, "huge", exact=False)  # it overflows in half precision
    assert not runtime.on_gpu
    assert "huge runs on the CPU" in caplog.text
    assert runtime([Tokens([2], [0])])[0][0] == [2e5]


def test_every_gpu_takes_its_share(monkeypatch):
    monkeypatch.setattr(gpu, "find_gpus", lambda: [gpu.Gpu("cpu:0", 1 << 30), gpu.Gpu("cpu:1", 1 << 30)])
    copies = [Scaled(2.0), Scaled(2.0)]
    runtime = Runtime("double", iter(copies).__next__, probe, "unused", exact=False)
    before = [copy.calls for copy in copies]
    assert [runtime([Tokens([n], [0])])[0][0] for n in range(4)] == [0, 2, 4, 6]
    assert [copy.calls - calls for copy, calls in zip(copies, before, strict=True)] == [2, 2]


def test_converted_models_need_no_torch(encoder):
    Checker(find_checkpoint(CHECKER), adapter_for(find_checkpoint(CHECKER).fingerprint))
    program = (
        "import sys, summlens.startup; summlens.startup.import_lightly()\n"
        "result = summlens.Scorer('fast').score('The ferry left at noon.', 'The ferry sank.')\n"
        "print(result.semantic < 0.5, 'torch' in sys.modules)"
    )
    environment = os.environ | {"SUMMLENS_DEVICE": "cpu"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "True False\n"


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory."),
        RuntimeError("MPS out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
def test_batches_shrink_until_they_fit(any_gpu, error):
    class Cramped(torch.nn.Module):
        def forward(self, ids, types, mask):
            if ids.numel() > 100:
                raise error
            return ids.sum(axis=1, keepdim=True), mask.sum(axis=1, keepdim=True)

    runtime = Runtime("cramped", Cramped, probe, "unused", exact=False)
    lengths = np.random.default_rng(0).integers(1, 60, 50).tolist()
    assert runtime([Tokens([2] * n, [0] * n) for n in lengths]) == [[2 * n, n] for n in lengths]
    with pytest.raises(SummLensError, match="too little free memory"):
        runtime([Tokens([2] * 101, [0] * 101)])


def test_a_model_folder_that_changes_is_read_again(tmp_path):
    for source in find_checkpoint(ENCODER).folder.glob("*.*"):
        (tmp_path / source.name).symlink_to(source)
    before = find_checkpoint(str(tmp_path)).fingerprint
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "model.safetensors").write_text("trained further")
    assert find_checkpoint(str(tmp_path)).fingerprint != before


def test_an_encoder_is_refused_as_a_checker():
    with pytest.raises(SummLensError, match="is no checker"):
        Checker(find_checkpoint(ENCODER))


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(find_checkpoint(ENCODER).folder / name)
    with pytest.raises(SummLensError, match="a tokenizer's files"):
        find_checkpoint(str(tmp_path))


@pytest.mark.parametrize(("damage", "message"), [("renamed", r"lacks \d+ of its weights"), ("cut", "cannot be loaded")])
def test_damaged_weights_are_never_made_up(tmp_path, damage, message):
    folder = find_checkpoint(ENCODER).folder
    for source in {*folder.glob("*.json"), *folder.glob("*.txt")}:
        (tmp_path / source.name).symlink_to(source)
    if damage == "cut":
        (tmp_path / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:50_000])
    else:
        weights = load_file(folder / "model.safetensors")
        save_file({f"module.{name}": own for name, own in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(SummLensError, match=message):
        Encoder(find_checkpoint(str(tmp_path)))


def test_a_folder_that_is_gone_is_not_looked_for_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "acme" / "encoder").mkdir(parents=True)
    name = choose_models("default", "en", "acme/encoder").encoder
    (tmp_path / "acme" / "encoder").rmdir()
    with pytest.raises(SummLensError, match="There is no model folder"):
        find_checkpoint(name)
