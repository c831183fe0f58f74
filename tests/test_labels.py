"""A label stays with its own row, overrides only what it speaks of, and is never replaced unseen."""

import math
import random
import shutil

import pytest

import summlens
from summlens.dashboard.app import create_app
from summlens.dashboard.filters import range_text
from summlens.dashboard.widgets import score as shown
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.curate.audit import audit, queue
from summlens.pipeline.curate.cut import make_cut, with_labels
from summlens.pipeline.curate.recipe import Recipe
from summlens.pipeline.store.labels import Label
from tests.stores import read_jsonl, scored
from tests.test_curating import label

BLANK = Label().model_dump()


def row(name, **more):
    return {"document": f"{name} fell all day.", "summary:reference": f"{name} fell."} | more


RAIN, HAIL, SNOW = map(row, ("Rain", "Hail", "Snow"))
A, B = (row("Rain", id=name) for name in "ab")
TRAIN, TEST = (row("Rain", split=name) for name in ("train", "test"))


@pytest.mark.parametrize(
    ("before", "labelled", "after", "expected"),
    [
        ([RAIN, HAIL], 0, [SNOW, RAIN, HAIL], [1]),
        ([RAIN, RAIN], 1, [SNOW, RAIN, RAIN], [2]),  # the original now has the number that the copy had
        ([RAIN, RAIN], 1, [RAIN], []),
        ([RAIN, RAIN], 0, [SNOW, RAIN], [1]),
        ([RAIN], 0, [RAIN, RAIN], [0]),
        ([A, A], 1, [row("Snow", id="c"), A, A], [2]),
        ([A, B], 0, [B, A], [1]),
        ([A, B], 0, [B], []),
        ([A], 0, [B, A], [1]),
        ([A], 0, [B], [0]),
        ([TRAIN, TEST], 0, [TEST, TRAIN], [1]),
        ([RAIN], 0, [RAIN | {"document": "Another source."}], []),
    ],
)
def test_a_label_finds_its_own_row_again(tmp_path, before, labelled, after, expected):
    store = scored(tmp_path, before, preset="lexical")
    label(store, labelled, decision="drop")
    assert store.filter(tmp_path / "first.jsonl", save_recipe=tmp_path / "recipe.json").dropped == 1
    again = scored(tmp_path, after, preset="lexical", rescore=True)
    assert again.labelled().row.tolist() == expected
    again.filter(tmp_path / "kept.jsonl", recipe=tmp_path / "recipe.json")
    assert read_jsonl(tmp_path / "kept.jsonl") == [own for i, own in enumerate(after) if i not in expected]
    assert scored(tmp_path, before, preset="lexical", rescore=True).labelled().row.tolist() == [labelled]


def test_a_faithful_original_does_not_bring_back_its_copy(score, tmp_path):
    store = score([A, A], preset="lexical")
    label(store, 0, faithful=True)
    assert store.filter(tmp_path / "kept.jsonl", drop_flag="duplicate_source").kept == 1


def cut_by(store, **rules):
    return make_cut(store.queries, with_labels(store.queries, Recipe(format=1, system="reference", **rules)))


@pytest.fixture
def store(demo, tmp_path):
    return summlens.open(shutil.copytree(demo.folder, tmp_path / "store"))


def test_faithful_overrides_only_the_rules_about_faithfulness(store):
    store.queries.labels.change("reference", dict.fromkeys(range(60), Label(faithful=True)))
    words = store.scores().query("system == 'reference'").summary_words
    short = {"summary_words": (None, words.median())}
    is_short = (words <= words.median()).tolist()
    lasso = {"x": "lexical", "y": "semantic", "points": [(-1, -1), (2, -1), (2, 0.9), (-1, 0.9)]}
    only = Selection(ranges=short | {"semantic": (0.9, None)}, quadrants=["extraction"])
    cut = cut_by(store, only=only, drop=[Selection(polygon=lasso)], share=0.1)
    assert cut.kept.tolist() == is_short
    assert sorted(queue(store.queries, cut)) == [i for i in range(60) if is_short[i]]
    assert audit(store.queries, cut).labelled == sum(is_short)
    assert (~cut_by(store, drop=[Selection(ranges=short)]).kept).tolist() == is_short
    assert cut_by(store, drop=[Selection(ranges=short, quadrants=["hallucination"])]).kept.all()
    label(store, is_short.index(False), decision="keep")
    assert cut_by(store, only=only).kept.sum() == sum(is_short) + 1


def test_the_queue_keeps_to_a_facet_and_its_labels_count_after_a_rescore(tmp_path):
    rows = [row(f"Rain {i}", split="train" if i % 2 else "test") for i in range(20)]
    train = Selection(facets={"input:split": ["train"]})
    store = scored(tmp_path, rows, preset="lexical")
    order = queue(store.queries, cut_by(store, only=train)).tolist()
    assert order != sorted(order) == list(range(1, 20, 2))
    for own in [*order[:4], 0]:
        label(store, own, faithful=True)
    again = scored(tmp_path, [row("Snow", split="test"), *reversed(rows)], preset="lexical", rescore=True)
    cut = cut_by(again, only=train)
    assert (audit(again.queries, cut).labelled, cut.kept.sum()) == (4, 10)


def client_of(folder):
    return create_app(summlens.open(folder).queries, "127.0.0.1", None, {}).server.test_client()


def test_pages_are_dealt_different_examples_and_all_count(store):
    client, view = create_app(store.queries, "127.0.0.1", None, {}).server.test_client(), {"section": "curate"}

    def dealt(reader, opened, deal=None):
        asked = view | {"queue": True, "reader": reader, "open": opened, "deal": deal}
        return client.post("/api/step/0", json=asked).json["open"]

    order = [[own, "reference"] for own in queue(store.queries, cut_by(store)).tolist()]
    assert [dealt("a", None, "first"), dealt("b", None, "first"), dealt("copied address", order[0])] == order[:3]
    label(store, order[1][0], faithful=True)
    assert dealt("b", order[1], "next") == order[3]
    assert audit(store.queries, cut_by(store)).labelled == 1
    assert (dealt("b", order[1]), dealt("b", order[1], "next")) == (order[1], order[3])  # after an undo
    client.post("/api/leave", json={"reader": "a"})
    assert dealt("b", order[3], "next") == order[0]


def test_a_page_from_before_a_rescore_labels_no_other_row(tmp_path):
    opened = {"open": [0, "reference"]}
    store = scored(tmp_path, [RAIN], preset="lexical")
    [summary] = client_of(store.folder).post("/api/example", json=opened).json["summaries"]
    again = scored(tmp_path, [SNOW, RAIN], preset="lexical", rescore=True)
    asked = opened | {"fingerprint": summary["fingerprint"], "label": {"decision": "drop"}}
    assert "Reload" in client_of(store.folder).post("/api/label", json=asked).json["error"]
    assert again.labelled().empty


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_labels_undos_and_tabs_leaves_what_the_pages_were_told(tmp_path, seed):
    store, chance = scored(tmp_path, [A, A, row("Hail", id="b")], preset="lexical"), random.Random(seed)
    servers = [client_of(store.folder) for _ in range(2)]
    tabs = [(servers[i % 2], dict.fromkeys(range(3), BLANK), []) for i in range(3)]
    told = {(own, field): [(0, None)] for own in range(3) for field in BLANK}  # the changes that stand
    values = {"faithful": [True, False], "decision": ["keep", "drop"], "note": ["one", "two", None]}
    outcomes = set()
    for _ in range(150):
        client, seen, history = chance.choice(tabs)
        own, field, action = chance.randrange(3), chance.choice(list(values)), chance.random()
        if action < 0.35 and history:
            own, field, change = history.pop()
            answer = client.post("/api/undo", json={"open": [own, "reference"], "change": change}).json
            assert ("error" not in answer) == (told[own, field][-1][0] == change)
            if "error" not in answer:
                told[own, field].pop()
            outcomes.add(("undo", "error" in answer))
        elif action < 0.9:
            value = chance.choice(values[field])
            asked = {"open": [own, "reference"], "seen": seen[own], "label": {field: value}}
            answer = client.post("/api/label", json=asked).json
            assert ("error" not in answer) == (told[own, field][-1][1] in (seen[own][field], value))
            if "error" not in answer:
                told[own, field].append((answer["change"], value))
                history.append((own, field, answer["change"]))
            outcomes.add(("label", "error" in answer))
        else:
            answer = client.post("/api/labels", json={"open": [own, "reference"]}).json
        seen[own] = answer["labels"]["reference"]
        assert seen[own] == {field: told[own, field][-1][1] for field in BLANK}
    assert len(outcomes) == 4

    expected = {own: {field: told[own, field][-1][1] for field in BLANK} for own in range(3)}
    again = scored(tmp_path, [row("Snow", id="c"), A, A, row("Hail", id="b")], preset="lexical", rescore=True)
    again.export_labels(tmp_path / "labels.jsonl")
    found = {own["row"] - 1: {field: own[field] for field in BLANK} for own in read_jsonl(tmp_path / "labels.jsonl")}
    assert found == {own: fields for own, fields in expected.items() if fields != BLANK}


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (None, math.nextafter(0.5, 0), "x < 0.50"),
        (None, math.nextafter(1, 0), "x < 1"),
        (None, math.nextafter(0, -1), "x < 0"),
        (None, 0.5, "x ≤ 0.50"),
        (0.025, math.nextafter(2e9, 0), "0.025 ≤ x < 2,000,000,000"),
        (0.496, None, "x ≥ 0.496"),
        (1 / 3, 1 / 3, "x ≈ 0.33"),
    ],
)
def test_a_chip_says_what_passes(low, high, text):
    assert range_text("x", low, high) == text


def test_a_score_is_not_rounded_up_to_its_line():
    assert [shown(value, 0.5, 0.8) for value in (0.496, 0.5, 0.799, 0.666)] == ["0.49", "0.50", "0.79", "0.67"]
