import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PegasusConfig,
    PegasusForConditionalGeneration,
)

import summlens
from summlens import SummLensError
from summlens.pipeline.generate.baselines import Baseline
from summlens.pipeline.generate.choices import summariser_for
from summlens.pipeline.generate.summariser import Request, Style
from summlens.pipeline.metrics.overlap import ngrams
from summlens.pipeline.models.generator import Decoding, Generator
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import ENCODER
from summlens.pipeline.text.analyser import Analyser
from tests.stores import demo_rows, read_jsonl, write_jsonl

T5 = "google-t5/t5-small"
SENTENCES = [
    "Gulls circled at dawn.",
    "The harbour wall broke.",
    "Engineers say that the storm broke the harbour wall and sank two boats.",
    "The storm lasted a day.",
    "Both boats belonged to Dr. Ode.",
]
SOURCE = " ".join(SENTENCES)
analyse = Analyser()


def written(name, source=SOURCE, references=(), **style):
    return next(summariser_for(name, analyse)([Request(source, list(references))], Style(**style)))[0]


def generated(folder, rows, model, **options):
    result = summlens.generate(write_jsonl(folder / "in.jsonl", rows), folder / "out.jsonl", model, **options)
    return read_jsonl(result.path), result


def test_lead_takes_the_first_sentences():
    assert written("lead-2").text == "Gulls circled at dawn.\nThe harbour wall broke."
    assert written("lead-9").text == "\n".join(SENTENCES)
    assert written("lead-3", headline=True).text == SENTENCES[0]


@pytest.mark.parametrize("name", ["textrank", "lexrank"])
def test_a_ranker_takes_the_sentence_that_ties_the_others_together(name):
    assert written(name, sentences=1).text == SENTENCES[2]
    assert SENTENCES[0] not in written(name).text
    assert written(name, "Rain fell. Rain fell. Rain fell. Roads shut.", sentences=2).text == "Rain fell.\nRoads shut."


def test_a_ranker_says_when_it_read_only_the_start():
    assert [written("textrank", "Rain fell. " * count).was_cut for count in (2000, 2001)] == [False, True]


def test_the_oracle_counts_bigrams_too():
    assert written("oracle", "Fell rain hard. Rain fell hard.", ["Rain fell hard."]).text == "Rain fell hard."


def test_the_oracle_stops_when_another_sentence_would_not_help():
    references = ["Cheese is dear.", "At dawn gulls circled, and the storm lasted all day."]
    assert written("oracle", references=references).text == f"{SENTENCES[0]}\n{SENTENCES[3]}"
    assert written("oracle").text is None


@given(st.text("ab. \n!é🙂", max_size=60), st.sampled_from(["lead-2", "textrank", "lexrank", "oracle"]))
def test_a_baseline_quotes_any_source_in_its_order(source, name):
    text = written(name, source, ["a b ab"]).text
    assert (text is None) == (not any(map(str.isalnum, source)) or analyse(source) is None)
    rest = " ".join(source.split())
    for line in (text or "").split("\n"):
        assert line in rest
        rest = rest[rest.index(line) + len(line) :]


def test_the_rest_of_each_row_stays_as_it_was_typed(tmp_path):
    lines = ['{"id": 1e5, "article": "Rain fell. Roads shut.", "prediction": "It rained."}', '{"id": "007"}']
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    result = summlens.generate(tmp_path / "in.jsonl", tmp_path / "out.jsonl", ["lead-1", "all=lead-5"])
    assert result.path.read_text().splitlines() == [
        lines[0][:-1] + ', "summary:lead-1": "Rain fell.", "summary:all": "Rain fell.\\nRoads shut."}',
        lines[1][:-1] + ', "summary:lead-1": null, "summary:all": null}',
    ]
    assert result.missing == {"lead-1": 1, "all": 1}
    store = summlens.score(result.path, tmp_path / "store", preset="lexical")
    assert store.manifest.systems == ["prediction", "lead-1", "all"]


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_sources_alone_are_enough_and_any_format_is_ready_for_score(tmp_path, ending):
    (tmp_path / "test.source").write_text("Rain fell. Roads shut.\nZoë won. She wept.\n", encoding="utf-8")
    result = summlens.generate(tmp_path / "test.source", tmp_path / f"out.{ending}", "lead-1")
    scores = summlens.score(result.path, tmp_path / "store", preset="lexical").scores()
    assert scores[["system", "summary"]].to_numpy().tolist() == [["lead-1", "Rain fell."], ["lead-1", "Zoë won."]]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_long_form_gains_rows_that_borrow_no_label_and_cost_no_facet(tmp_path, ending):
    line = '{"id": 2104.0760%d, "doc": "%s", "model": "%s", "summ": "Text here.", "topic": "news", "ok": %d}'
    lines = [line % (i, SENTENCES[i], model, model == "a") for model in "ab" for i in (0, 1)]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    result = summlens.generate(tmp_path / "in.jsonl", tmp_path / f"out.{ending}", "lead-1")
    store = summlens.score(result.path, tmp_path / "store", preset="lexical")
    assert store.scores().summary.tolist() == [text for own in SENTENCES[:2] for text in ("Text here.",) * 2 + (own,)]
    assert store.example(0)["metadata"] == {"topic": "news"}
    assert store.scores().ok.isna().tolist() == [False, False, True] * 2
    assert [store.import_labels("ok", system) for system in ("a", "b", "lead-1")] == [2, 2, 0]
    assert store.labelled().faithful.tolist() == [True, False] * 2


def test_summaries_outlive_a_failed_export_and_another_run(tmp_path, monkeypatch):
    path = write_jsonl(tmp_path / "in.jsonl", [{"document": SOURCE * 200}])
    with pytest.raises(SummLensError, match="a cell holds 32,767"):
        summlens.generate(path, tmp_path / "out.xlsx", "lead-1")
    summlens.generate(path, tmp_path / "out.csv", "lead-2")
    monkeypatch.delattr(Baseline, "_write")
    assert (
        read_jsonl(summlens.generate(path, tmp_path / "out.jsonl", "lead-1").path)[0]["summary:lead-1"] == SENTENCES[0]
    )
    assert not list(tmp_path.glob("*partial"))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("lead-3", {}, "lead-3 is there already"),
        (["a/t5", "b/t5"], {}, "Two models are called t5"),
        ("oracle", {}, "needs references"),
        (ENCODER, {}, "cannot write summaries"),
        ("lead-0", {}, "would write nothing"),
        ({"mine": "lead-1"}, {"beams": 2}, "take no prompt, tokens, beams"),
        ("lead-1", {"sentences": 2}, "is for textrank"),
        ("t5-small", {"min_tokens": 9, "max_tokens": 5}, "more than --max-tokens"),
    ],
)
def test_what_cannot_be_done_is_refused_before_anything_is_written(tmp_path, model, options, message):
    with pytest.raises(SummLensError, match=message):
        generated(tmp_path, [{"document": SOURCE, "summary:lead-3": "Mine."}], model, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_lists_and_guarded_cells_score_the_same_from_a_table(tmp_path, ending):
    rows = [
        {"source": ["- Rain fell.", 'Zoë said "no".'], "target": ["It rained.", "Zoë's no."]},
        {"source": "-LRB- A -RRB- Hail fell.", "target": ["=Hail."]},
    ]
    path = write_jsonl(tmp_path / "in.jsonl", rows)
    outputs = [summlens.generate(path, tmp_path / f"out.{own}", "lead-1").path for own in ("jsonl", ending)]
    exact, table = (summlens.score(own, f"{own}-store", preset="lexical").scores() for own in outputs)
    assert table.equals(exact)


def test_the_input_is_never_overwritten(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"document": SOURCE}])
    with pytest.raises(SummLensError, match="never overwritten"):
        summlens.generate(path, path, "lead-1", overwrite=True)


def test_t5_writes_in_a_batch_what_transformers_writes_with_its_own_settings(tmp_path):
    sources = [row["document"] for row in demo_rows()[:2]] + [SOURCE * 30]
    rows, result = generated(tmp_path, [{"document": source} for source in sources], "t5-small")
    assert result.cut == {"t5-small": 1}
    tokenizer, model = AutoTokenizer.from_pretrained(T5), AutoModelForSeq2SeqLM.from_pretrained(T5)
    settings = dict(model.config.task_specific_params["summarization"])
    prefix = settings.pop("prefix")
    for source, row in zip(sources, rows, strict=True):
        [ids] = model.generate(**tokenizer(prefix + source, return_tensors="pt", truncation=True), **settings)
        expected = tokenizer.decode(ids, skip_special_tokens=True)
        assert row["summary:t5-small"] == expected.strip()


def test_a_killed_run_goes_on_from_its_last_summary(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", demo_rows()[:30])
    command = [sys.executable, "-m", "summlens", "generate", "-o", tmp_path / "out.jsonl", path]
    command += ["--model", "lead-1", "t5=t5-small", "--max-tokens", "12"]
    journal, run = tmp_path / "out.summlens-partial", subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def kept():
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{journal}?mode=ro", uri=True)) as database:
            return database.execute("SELECT count(*) FROM summaries").fetchone()[0]

    while (kept() or 0) <= 30 and run.poll() is None:
        time.sleep(0.01)
    run.kill()
    assert run.wait() == -signal.SIGKILL
    with closing(sqlite3.connect(journal)) as database, database:
        count = database.execute("UPDATE summaries SET text = 'From the first run.'").rowcount
    assert 30 < count < 60

    done = subprocess.run(command, capture_output=True, text=True, check=True)
    texts = [row[f"summary:{name}"] for row in read_jsonl(tmp_path / "out.jsonl") for name in ("lead-1", "t5")]
    assert (all(texts), texts.count("From the first run.")) == (True, count)
    assert "sources cut to fit" in done.stdout
    assert not journal.exists()


@pytest.fixture(scope="module")
def chat_folder(tmp_path_factory):
    """A real language model, with a template that makes it a chat model."""
    folder = tmp_path_factory.mktemp("chat")
    for path in find_checkpoint("distilbert/distilgpt2").folder.glob("*.*"):
        (folder / path.name).symlink_to(path)
    (folder / "chat_template.jinja").write_text("<|endoftext|>User: {{ messages[0].content }}\nAnswer:")
    return folder


def test_a_chat_model_writes_in_a_batch_what_it_writes_alone(chat_folder, tmp_path):
    sources = [SOURCE, " ".join(SENTENCES[1:])]
    options = {"prompt": "Retell this.", "max_tokens": 10}
    rows, _ = generated(tmp_path, [{"document": source} for source in sources], f"chat={chat_folder}", **options)
    tokenizer, model = AutoTokenizer.from_pretrained(chat_folder), AutoModelForCausalLM.from_pretrained(chat_folder)
    for source, row in zip(sources, rows, strict=True):
        turn = [{"role": "user", "content": f"Retell this.\n\n{source}"}]
        inputs = tokenizer.apply_chat_template(turn, return_tensors="pt", return_dict=True)
        [ids] = model.generate(**inputs, max_new_tokens=10)
        assert row["summary:chat"] == tokenizer.decode(ids[inputs["input_ids"].shape[1] :]).strip()


def test_a_model_that_samples_draws_the_same_in_any_company(chat_folder, tmp_path):
    for path in chat_folder.iterdir():
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "generation_config.json").unlink()
    (tmp_path / "generation_config.json").write_text('{"do_sample": true, "max_new_tokens": 8}')
    generator, state = Generator(find_checkpoint(str(tmp_path))), torch.get_rng_state()

    def first(sources, seed):
        return next(batch[0].text for batch in generator(sources, Decoding(), seed) if 0 in batch)

    assert first([SOURCE], 0) == first([SOURCE, SOURCE * 2], 0) != first([SOURCE], 1)
    assert torch.equal(state, torch.get_rng_state())


def test_a_chat_model_reads_a_marker_as_text_and_keeps_room_to_answer(chat_folder):
    generator = Generator(find_checkpoint(str(chat_folder)))
    output = next(generator(["Stop <|endoftext|> here. " * 300], Decoding(max_tokens=4), 0))[0]
    assert output.prompt.ids.count(50256) == 1
    assert (output.prompt.was_cut, len(output.prompt.ids)) == (True, 1024 - 4)


def test_blocking_trigrams_does_not_stop_a_chat_model_from_quoting(chat_folder):
    generator = Generator(find_checkpoint(str(chat_folder)))
    decoding = Decoding(min_tokens=16, max_tokens=16, block_trigrams=True)
    output = next(generator(["Answer: the red fox ran home\n" * 8], decoding, 0))[0]
    assert output.text.startswith("the red fox ran home")
    ends, weights = generator.attention(output)
    assert (ends[:3], weights.shape) == ([3, 7, 11], (16, len(output.prompt.ends)))
    assert len(set(ngrams(output.ids, 3))) == 14


def test_pegasus_as_it_was_published_loads_with_its_settings(tmp_path):
    """Random weights, with only a SentencePiece file for a tokenizer, and the decoding settings in config.json."""
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
    torch.manual_seed(0)
    config = PegasusConfig(vocab_size=32_200, max_position_embeddings=64, **sizes)
    PegasusForConditionalGeneration(config).save_pretrained(tmp_path)
    (tmp_path / "generation_config.json").unlink()
    settings = json.loads((tmp_path / "config.json").read_text()) | {"min_length": 7, "max_length": 7, "num_beams": 2}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    (tmp_path / "spiece.model").symlink_to(find_checkpoint(T5).folder / "spiece.model")
    output = next(Generator(find_checkpoint(str(tmp_path)))([SOURCE * 2], Decoding(), 0))[0]
    assert (len(output.prompt.ids), output.prompt.was_cut, len(output.ids)) == (64, True, 7)
    assert len(set(output.prompt.ids)) > 20


def test_a_copied_word_attends_most_to_itself():
    source = demo_rows()[0]["document"]
    own = written("t5-small", source)
    best = {}
    for start, end, target_start, target_end, _ in own.attention().tolist():
        best.setdefault(own.text[start:end], source[target_start:target_end])
    copied = [word for word in best if len(word) > 4 and word in source]
    assert len(copied) > 5
    assert sum(best[word] == word for word in copied) > 0.8 * len(copied)
