import numpy as np
import pytest
import torch

from summlens import SummLensError
from summlens.pipeline.models.checker import Checker, CheckerNetwork, pair_tokenizer
from summlens.pipeline.models.checkpoint import find_checkpoint
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.models.runtime import Tokens, padded, torch_runner
from summlens.pipeline.presets import CHECKER, ENCODER
from summlens.pipeline.support.calibration import adapter_for
from tests.stores import demo_rows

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


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_the_padded_torch_path_of_a_gpu_agrees_with_the_cpu_path(dtype):
    checkpoint = find_checkpoint(CHECKER)
    adapter = adapter_for(checkpoint.fingerprint)
    sequences = [Tokens(e.ids, e.type_ids) for e in pair_tokenizer(checkpoint).encode_batch(PAIRS[:4])]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    run = torch_runner(CheckerNetwork(checkpoint, adapter), device, dtype)
    logits, _ = run(padded(sequences, max(len(s.ids) for s in sequences) + 5))
    expected = [outputs[0] for outputs in Checker(checkpoint, adapter).runtime(sequences)]
    assert np.abs(logits - expected).mean() < 0.15


def test_an_encoder_is_refused_as_a_checker():
    with pytest.raises(SummLensError, match="is no checker"):
        Checker(find_checkpoint(ENCODER))


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(find_checkpoint(ENCODER).folder / name)
    with pytest.raises(SummLensError, match="a tokenizer's files"):
        find_checkpoint(str(tmp_path))
