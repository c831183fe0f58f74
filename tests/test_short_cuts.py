"""What is skipped for speed must give what the libraries give."""

import random
import subprocess
import sys

from nltk.stem import PorterStemmer
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from summlens.pipeline.basics.cache import kept
from summlens.pipeline.text.language import identifier, stemmer
from summlens.pipeline.text.names import COMMON_STEMS
from summlens.pipeline.text.tokenizer import Tokenizer


def test_plain_chunks_split_as_in_spacy():
    tokenizer, chance = Tokenizer("en"), random.Random(1)
    words = "ferry Ferry US a I x D o s 8 0 12 1.5 1,000 8.8.8.8 km am Mr he it let cannot dont e co vs".split()
    places = [["", "", *'"“(£$'], words, [""] * 60 + [f"-{word}" for word in words], ["", "", "'s", "’s"]]
    chunks = {"".join(map(chance.choice, [*places, ["", *",;:?!%.."], ["", *'"”)']])) for _ in range(6000)}
    plain = {chunk: tokens for chunk in chunks if (tokens := tokenizer.plainly(chunk))}
    assert len(plain) > 2000
    assert plain == {chunk: tokenizer(chunk).tokens for chunk in plain}


def test_stems_are_porters():
    porter, chance = PorterStemmer(), random.Random(2)
    endings = "e s ed ing y ll al ful er ator ation ism ic ant ement ou iti ness and um ock".split()
    roots = COMMON_STEMS.read_text(encoding="utf-8").split()
    words = [*porter.pool, *(chance.choice(roots) + chance.choice(["", *endings]) for _ in range(5000))]
    assert list(map(stemmer("en"), words)) == list(map(porter.stem, words))


def test_the_unpacked_identifier_ranks_alike_and_needs_no_cache(tmp_path, monkeypatch):
    text = "Le bac est parti à midi, two hours late."
    right = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).rank(text)
    assert identifier().rank(text) == right
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert identifier.__wrapped__().rank(text) == right


def test_a_large_cached_file_that_changes_after_its_check_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def weights():
        return kept("model", lambda folder: (folder / "weights").write_bytes(bytes(21 << 20))) / "weights"

    weights()
    with weights().open("r+b") as file:
        file.write(b"\1")
    assert weights().read_bytes()[0] == 0


def test_a_small_run_leaves_out_large_imports_and_they_still_work_afterwards(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"document": "The ferry left at noon.", "summary": "It left."}')
    program = (
        "import sys; from summlens.cli import cli\n"
        "cli('score in.jsonl -o store --preset lexical'.split(), standalone_mode=False)\n"
        "print(sys.modules.keys() & {'pandas', 'torch', 'scipy', 'nltk', 'requests', 'joblib', 'huggingface_hub'})\n"
        "import nltk, summlens\n"
        "print(nltk.SnowballStemmer('german').stem('fähren'), len(summlens.open('store').scores()))"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program], cwd=tmp_path, encoding="utf-8")
    assert printed.splitlines()[-2:] == ["set()", "fahr 1"]
