import numpy as np
import pandas as pd
import pytest
import spacy

from summlens import SummLensError
from tests.stores import pair, results

FRENCH = pair(
    "Les habitants du village ont réparé les vieux ponts après la tempête, pour un coût de 12 500 euros.",
    "Un habitant répare le vieux pont pour 12.500 euros à Lyon.",
    "Les ponts sont réparés.",
)


def test_french_is_detected_and_gets_both_axes(score):
    store = score([FRENCH])
    found = results(store)[0]
    assert store.manifest.signature["language"] == "fr"
    assert "multilingual" in store.manifest.models[0]
    assert any("no labels of people" in note for note in store.manifest.notes)
    assert found.scores.semantic < 0.5 < results(store, "reference")[0].scores.semantic
    assert found.scores.similarity > 0.6
    assert found.own("source_novel_facts") == ["Lyon"]
    assert "répare" not in found.own("source_novel_words")


def test_german_is_stemmed_and_its_nouns_are_no_names(score):
    row = pair("Die alten Brücken wurden nicht repariert.", "Die alte Brücke steht am Fluss.")
    found = results(score([row], preset="lexical", language="de"))[0]
    assert found.own("source_copied") == ["Die alte Brücke"]
    assert pd.isna(found.scores.novel_names)


def test_japanese_is_split_into_words(score):
    long_source = "空は青い。" * 5000 + "川が氾濫した。"
    rows = [pair(*["川が氾濫した。"] * 3), pair(long_source, "川が凍結した。")]
    same, changed = results(score(rows, preset="lexical", language="ja"))
    assert (same.scores.lexical, same.scores.rouge1, same.scores.rouge2, same.scores.rougeLsum) == (1, 1, 1, 1)
    assert changed.own("source_novel_words") == ["凍結"]
    assert changed.in_source("source_copied")[0] == "川が"


def test_an_unknown_language_is_refused(score):
    with pytest.raises(SummLensError, match="no tokenizer for the language 'klingon'"):
        score([FRENCH], preset="lexical", language="klingon")


def test_a_spacy_pipeline_gives_the_names_and_the_static_vectors(score, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "the council"}])
    for word, vector in {"bridge": [1, 0], "kettle": [0.96, 0.28], "viaduct": [0, 1]}.items():
        nlp.vocab.set_vector(word, np.array(vector, np.float32))
    nlp.to_disk(tmp_path / "pipeline")
    row = pair("A viaduct and a kettle.", "A bridge for the council and Ana.")
    found = results(score([row], spacy_model=str(tmp_path / "pipeline")))[0]
    assert list(found.scores.novel_name_list) == ["council"]
    assert found.in_source("source_static_matches")[0] == "kettle"
    assert found.lists["source_static_matches"][0]["similarity"] == pytest.approx(0.96, abs=1e-3)


def test_a_missing_spacy_pipeline_is_named(score):
    with pytest.raises(SummLensError, match="'en_nowhere' is neither"):
        score([pair("Rain fell.", "Rain.")], preset="lexical", spacy_model="en_nowhere")
