"""Chats, prompts and batches give the source without its instruction, and the last answer."""

import json
import random

import pandas as pd
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from summlens.pipeline.formats.reading.rewriting import with_summary
from tests.reading.inputs import ASK, DOCUMENTS, OTHERS, SUMMARIES, completion, examples, message, rows_of
from tests.stores import read_jsonl, write_jsonl


def parts(*texts, kind="text"):
    return [{"type": kind, "text": text} for text in texts]


def asked(document):
    return message("user", f"{ASK}\n\n{document}")


def from_anthropic(text, reason="end_turn"):
    content = [{"type": "thinking", "thinking": "Let me see."}, *parts(text)]
    return {"type": "message", "role": "assistant", "model": "haiku", "content": content, "stop_reason": reason}


SHAPES = {
    "openai": lambda d, s, o: {"messages": [message("system", ASK), message("user", d), message("assistant", s)]},
    "parts": lambda d, s, o: {
        "messages": [
            message("user", [*parts(ASK, d), {"type": "image_url", "image_url": {"url": "x"}}]),
            message("assistant", parts(s)),
        ]
    },
    "anthropic": lambda d, s, o: {"system": ASK, "messages": [message("user", parts(d)), from_anthropic(s)]},
    "attached": lambda d, s, o: {
        "messages": [
            message("user", [{"type": "document", "source": {"type": "text", "data": d}}, *parts(ASK)]),
            message("assistant", s),
        ]
    },
    "sharegpt": lambda d, s, o: {
        "source": "my own set",
        "conversations": [{"from": "human", "value": f"{ASK} {d}"}, {"from": "gpt", "value": s}],
    },
    "gemini": lambda d, s, o: {
        "systemInstruction": {"parts": [{"text": ASK}]},
        "contents": [{"role": "user", "parts": [{"text": d}]}, {"role": "model", "parts": [{"text": s}]}],
    },
    "shots": lambda d, s, o: {
        "messages": [asked("It rained all day."), message("assistant", "Rain."), asked(d), message("assistant", s)]
    },
    "redrafted": lambda d, s, o: {
        "messages": [asked(d), message("assistant", o), message("user", "Make it shorter."), message("assistant", s)]
    },
    "in the system message": lambda d, s, o: {
        "messages": [message("system", f"Context:\n{d}"), message("user", ASK), message("assistant", s)]
    },
    "completion": lambda d, s, o: {"prompt": f"{ASK}\n<text>{d}</text>\n\nSummary:", "completion": s},
    "trl": lambda d, s, o: {"prompt": [asked(d)], "completion": [message("assistant", s)]},
    "alpaca": lambda d, s, o: {"instruction": ASK, "input": d, "output": s},
    "alpaca without input": lambda d, s, o: {"instruction": f"{ASK}\n{d}", "input": "", "output": s},
    "dolly": lambda d, s, o: {"instruction": ASK, "context": d, "response": s, "category": "summarization"},
    "log": lambda d, s, o: {"request": {"model": "mini", "messages": [asked(d)]}, "response": completion(s)},
    "responses": lambda d, s, o: {
        "request": {"instructions": ASK, "input": d},
        "response": {
            "output": [
                {"type": "reasoning", "summary": []},
                {"type": "message", **message("assistant", parts(s, kind="output_text"))},
            ]
        },
    },
}


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_needs_no_flag(tmp_path, shape, ending):
    rows, path = rows_of(SHAPES[shape]), tmp_path / f"in.{ending}"
    write_jsonl(path, rows) if ending == "jsonl" else pd.DataFrame(rows).to_csv(path, index=False)
    found = read(path, Reading())
    assert [(own.document, *own.summaries.values()) for own in found] == list(zip(DOCUMENTS, SUMMARIES, strict=True))
    assert all(ASK in own.instruction for own in found)
    assert found.notes == []


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_takes_a_generated_and_a_rewritten_summary(tmp_path, shape):
    path = write_jsonl(tmp_path / "in.jsonl", rows_of(SHAPES[shape]))
    summlens.generate(path, tmp_path / "more.jsonl", "lead-1", language="en")
    more = read(tmp_path / "more.jsonl", Reading())
    leads = [document.partition(". ")[0] + "." for document in DOCUMENTS]
    assert [(own.document, *own.summaries.values()) for own in more] == list(
        zip(DOCUMENTS, SUMMARIES, leads, strict=True)
    )
    roles, system = more.rows.columns.roles, more.rows.systems[0]
    rewritten = [with_summary(own.records, roles, system, "Mended, at last.")[0] for own in more]
    assert rewritten == [
        json.dumps(row).replace(json.dumps(old), '"Mended, at last."')
        for row, old in zip(read_jsonl(tmp_path / "more.jsonl"), SUMMARIES, strict=True)
    ]


def test_whatever_frames_the_sources_is_taken_off_and_nothing_else():
    chance = random.Random(0)
    openings = ["", "Summarize: ", "Fasse den Text kurz zusammen.\n\n", "You are terse.\nArticle: ", 'TL;DR this:\n"""']
    closings = ["", "\n\nTL;DR:", " Summarise the above.", "\n\n###\n\nSummary:"]
    for _ in range(40):
        before, after, start = chance.choice(openings), chance.choice(closings), chance.choice(["", "(Wire) The "])
        documents = [start + document + " More follows." for document in chance.sample(DOCUMENTS, 2)]
        frame = pd.DataFrame({"prompt": [before + own + after for own in documents], "completion": SUMMARIES[:2]})
        assert [document for _, document, _ in examples(frame)] == documents, (before, after)


def test_one_text_with_several_requests_stays_the_source():
    frame = pd.DataFrame({"prompt": [f"{DOCUMENTS[0]}\n\n{own}" for own in ("Who approved it?", "When is it ready?")]})
    assert all(DOCUMENTS[0] in document for _, document, _ in examples(frame.assign(completion=SUMMARIES[:2])))


def test_two_prompts_for_one_source_make_one_example():
    rows = [
        {"variant": name, "prompt": f"{ask}\n\n{document}", "completion": summary}
        for name, ask, own in (("a", ASK, SUMMARIES), ("b", "You are an editor.\nBe brief.", OTHERS))
        for document, summary in zip(DOCUMENTS, own, strict=True)
    ]
    found = examples(pd.DataFrame(rows), system_column="variant")
    assert [own[1:] for own in found] == rows_of(lambda d, s, o: (d, {"a": s, "b": o}))


def test_a_chat_beside_its_summary_is_a_conversation():
    def row(document, summary, other):
        turns = [message("assistant", "Hello, how can I help?"), message("user", document), message("assistant", other)]
        return {"messages": turns, "summary": summary}

    first = next(iter(read(pd.DataFrame(rows_of(row)), Reading())))
    assert first.document == f"assistant: Hello, how can I help?\nuser: {DOCUMENTS[0]}\nassistant: {OTHERS[0]}"
    assert (first.summaries, first.instruction) == ({"reference": SUMMARIES[0]}, None)


@pytest.mark.parametrize(
    ("make", "how"),
    [
        (lambda reason: {"output": "The board", "finish_reason": reason}, {}),
        (lambda reason: {"response": completion("The board", reason)}, {}),
        (lambda reason: {"raw": completion("The board", reason)}, {"summaries": ["raw.choices[0].message.content"]}),
    ],
)
def test_an_answer_that_was_cut_off_is_flagged(make, how):
    frame = pd.DataFrame([{"document": DOCUMENTS[0], **make(reason)} for reason in ("stop", "length")])
    assert ["truncated" in next(iter(own.flags.values())) for own in read(frame, Reading(**how))] == [False, True]


def openai_batch():
    requests = [
        {"custom_id": f"r{i}", "method": "POST", "body": {"model": "mini", "messages": [asked(document)]}}
        for i, document in enumerate(DOCUMENTS)
    ]
    responses = [
        {"status_code": 200, "body": completion(SUMMARIES[0])},
        {"status_code": 429, "body": {"error": {"message": "Slow down, please."}}},
        {"status_code": 200, "body": completion(SUMMARIES[2], "length")},
    ]
    return requests, [{"id": f"b{i}", "custom_id": f"r{i}", "response": responses[i], "error": None} for i in (1, 2, 0)]


def anthropic_batch():
    requests = [
        {"custom_id": f"r{i}", "params": {"model": "mini", "system": ASK, "messages": [message("user", document)]}}
        for i, document in enumerate(DOCUMENTS)
    ]
    results = [
        {"type": "succeeded", "message": from_anthropic(SUMMARIES[0])},
        {"type": "errored", "error": {"type": "overloaded_error", "message": "Try again later."}},
        {"type": "succeeded", "message": from_anthropic(SUMMARIES[2], "max_tokens")},
    ]
    return requests, [{"custom_id": f"r{i}", "result": results[i]} for i in (1, 2, 0)]


@pytest.mark.parametrize("batch", [openai_batch, anthropic_batch])
def test_a_batch_is_joined_however_it_is_named(tmp_path, batch):
    requests, results = (write_jsonl(tmp_path / f"{i}.jsonl", rows) for i, rows in enumerate(batch()))
    ways = [([requests, results], {}), ([results, requests], {}), (tmp_path, {})]
    for given, how in [*ways, (requests, {"summary_files": {"mini": results}})]:
        assert [(own.id, own.document, own.summaries, own.flags) for own in read(given, Reading(**how))] == [
            ("r0", DOCUMENTS[0], {"mini": SUMMARIES[0]}, {"mini": []}),
            ("r1", DOCUMENTS[1], {"mini": None}, {"mini": []}),
            ("r2", DOCUMENTS[2], {"mini": SUMMARIES[2]}, {"mini": ["truncated"]}),
        ]
    for alone, lacking in ((requests, "results"), (results, "requests")):
        with pytest.raises(SummLensError, match=f"Name the file of its {lacking} too"):
            examples(alone)


def test_a_batch_exports_each_request_with_its_result(tmp_path):
    requests, results = openai_batch()
    files = [write_jsonl(tmp_path / "in.jsonl", requests), write_jsonl(tmp_path / "out.jsonl", results)]
    store = summlens.score(files, tmp_path / "store", preset="lexical")
    assert "1 of the 3 requests failed or have no result, and count as missing." in store.manifest.notes
    store.filter(
        tmp_path / "kept.jsonl", tmp_path / "dropped.jsonl", range={"response.body.usage.total_tokens": (30, 30)}
    )
    assert read_jsonl(tmp_path / "kept.jsonl")[0] == requests[0] | results[2]
    assert examples(tmp_path / "kept.jsonl")[0] == examples(files)[0]


def test_a_retry_counts_and_a_stray_or_second_answer_is_refused(tmp_path):
    requests, results = openai_batch()
    write_jsonl(tmp_path / "in.jsonl", requests)
    write_jsonl(tmp_path / "out.jsonl", results)
    write_jsonl(tmp_path / "again.jsonl", [results[2] | {"custom_id": "r1"}])
    assert examples(tmp_path)[1][2] == {"mini": SUMMARIES[0]}
    for key, problem in (("r0", "second answer"), ("r9", "1 of the results have no request, such as 'r9'")):
        write_jsonl(tmp_path / "again.jsonl", [results[2] | {"custom_id": key}])
        with pytest.raises(SummLensError, match=problem):
            examples(tmp_path)


def test_an_odd_message_costs_no_row():
    rows = rows_of(SHAPES["openai"])
    rows[0]["messages"][0] = {"role": "narrator"}
    rows[1]["messages"][0]["role"] = " System "
    assert [own[1:] for own in examples(pd.DataFrame(rows))] == rows_of(lambda d, s, o: (d, {"assistant": s}))


@pytest.mark.parametrize("shape", ["openai", "log"])
def test_a_batch_is_added_to_a_store_of_chats_and_its_export_reads_alike(tmp_path, shape):
    rows = [{"id": f"r{i}"} | row for i, row in enumerate(rows_of(SHAPES[shape]))]
    store = summlens.score(write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "store", preset="lexical")
    store.add(write_jsonl(tmp_path / "results.jsonl", anthropic_batch()[1]))
    store = summlens.open(tmp_path / "store")
    added = store.scores().query("system == 'haiku'")
    assert ["truncated" in own for own in added["flags"]] == [False, False, True]
    store.filter(tmp_path / "kept.jsonl", system=store.manifest.systems[0], range={"lexical": (0, 1)})
    assert [(document, *own.values()) for _, document, own in examples(tmp_path / "kept.jsonl")] == list(
        zip(DOCUMENTS, SUMMARIES, [SUMMARIES[0], None, SUMMARIES[2]], strict=True)
    )
