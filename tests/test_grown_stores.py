"""What is added to a store keeps to itself: its cells, its systems, its ids and its language."""

import json
import shutil

import pytest

import summlens
from summlens import SummLensError, gate
from summlens.pipeline.formats.reading import examples
from summlens.pipeline.running import starting
from summlens.pipeline.store.described import Choices
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.verdicts import Verdict
from tests.test_growing import article, exported, file, long_form, run, seen

__all__ = ["file", "run", "seen"]  # fixtures


def without(name, rows):
    return [{own: cell for own, cell in row.items() if own != name} for row in rows]


def cells(store, column):
    """By system, with -1 for none."""
    return store.scores().fillna({column: -1}).groupby("system")[column].agg(list).to_dict()


def outputs(system, rows, **columns):
    return [
        {"id": f"n{i}", f"summary:{system}": "Geese landed."} | {name: own[i] for name, own in columns.items()}
        for i in rows
    ]


def test_a_new_system_inherits_no_cell_of_a_long_form_record(run, file, tmp_path):
    rows = long_form([article(i, "a") for i in range(3)], "a")
    store = run("first", [row | {"faithful": 1, "judge": {"sure": 1}} for row in rows])
    store.add(file("second", outputs("b", range(3))))
    for column in ("faithful", "judge.sure"):
        assert cells(store, column) == {"a": [1, 1, 1], "b": [-1, -1, -1], "reference": [-1, -1, -1]}
    assert list(json.loads(exported(store, tmp_path).splitlines()[-1])) == [
        "id",
        "document",
        "reference",
        "system",
        "summary",
    ]


def test_what_several_systems_agree_in_stays_the_examples(run, file):
    rows = long_form([article(i, "a", "bb") for i in range(2)], "a", "bb")
    store = run("first", [row | {"split": "test", "rating": 3 if row["id"] == "n0" else row["rating"]} for row in rows])
    store.add(file("second", outputs("c", range(2))))
    assert cells(store, "rating") == {"a": [3, 2], "bb": [3, 3], "c": [-1, -1], "reference": [-1, -1]}
    assert [own.name for own in store.manifest.metadata if not own.per_summary] == ["split"]


@pytest.mark.parametrize("order", ["bc", "cb"])
def test_a_tie_gives_nobody_else_a_rating(run, file, tmp_path, order):
    store = run("first", [article(i, "a") | {"rating": 5} for i in range(4)])
    added = {"b": outputs("b", range(3), rating=[5, 1, None]), "c": outputs("c", range(3))}
    for system in order:
        store.add(file(system, added[system]))
    assert cells(store, "rating") == {"a": [5] * 4, "b": [5, 1, -1, -1], "c": [-1] * 4, "reference": [-1] * 4}
    assert [own["metadata"]["rating"] for own in store.example(3)["summaries"]] == [None, "5", None, None]
    assert [json.loads(line).get("rating:b") for line in exported(store, tmp_path).splitlines()] == [5, 1, None, None]


@pytest.mark.parametrize(
    ("added", "lost"),
    [
        (outputs("b", range(2)), "its system b"),
        ([article(5, "a") | {"id": "n0"}], "the summary by reference of its example 'n0'"),
        ([article(0, "a") | {"year": 2001}], "its column year"),
    ],
)
def test_a_rescore_deletes_nothing_that_was_added(run, file, added, lost):
    rows = [article(i, "a") for i in range(2)]
    store = run("first", rows).add(file("second", added))
    for rescore in (False, True):
        with pytest.raises(SummLensError, match=f"(?s)lacks {lost}.*--rescore without an input"):
            summlens.score(file("first", rows), store.folder, preset="lexical", rescore=rescore)
    assert not store.is_stale()


def test_a_file_of_everything_replaces_a_grown_store(run, file):
    store = run("first", [article(0, "a")]).add(file("second", [article(1, "a")]))
    rows = [article(0, "a") | {"summary:a": "It is new."}, article(1, "a") | {"document": "So is this."}]
    store = summlens.score(file("all", rows), store.folder, preset="lexical", rescore=True)
    assert [own.name for own in store.manifest.inputs] == ["all"]


def test_a_rescore_without_an_input_keeps_the_settings_that_are_not_given(run, seen):
    store = run("first", [article(0, "a")], language="fr")
    assert summlens.score(None, store.folder, rescore=True).manifest.settings == store.manifest.settings and not seen
    held = Choices("fast", "de", "an encoder", "a checker", "a pipeline")
    assert starting._amended(held, Choices("", "", checker="new")) == Choices(
        "fast", "de", "an encoder", "new", "a pipeline"
    )
    assert starting._amended(held, Choices("lexical", "")) == Choices("lexical", "de", spacy_model="a pipeline")


def test_labels_and_verdicts_follow_a_source_that_loses_its_instruction(run, file, monkeypatch):
    rows = [
        {"input": f"summarize: {own['document']}", "target": own["reference"], "lead": "It shut."}
        for own in map(article, range(3))
    ]
    with monkeypatch.context() as as_released:
        as_released.setattr(examples, "is_prompt", lambda *_: False)
        store = run("first", rows, document="input")
    assert store.example(0)["document"].startswith("summarize: ")
    store.queries.labels.change("reference", {0: Label(faithful=False), 1: Label(faithful=True)})
    verdicts = store.queries.verdicts
    verdicts.table.add([(verdicts.keys("reference", [2])[2], "reference", Verdict(True, "judge"), [])])
    other = shutil.copytree(store.folder, store.folder.with_name("other"))

    edited = [rows[2], rows[1] | {"input": "summarize: Another text."}, rows[0]]
    store = summlens.score(file("first", edited), store.folder, preset="lexical", document="input", rescore=True)
    assert store.example(2)["document"] == article(0)["document"]
    assert store.queries.labels.judgements("reference") == {2: False}
    assert list(store.queries.verdicts.of("reference")) == [0]
    store = summlens.score(file("first", rows), other, preset="lexical", document="lead", rescore=True)
    assert not store.queries.labels.of("reference")


@pytest.mark.parametrize(
    ("opening", "is_removed"),
    [
        ("Fog shut the quay on Monday.\n\nIvo Penn said it would cost 4 million.\n\n", False),
        ("You work at a news desk. Keep it short.\n\n", True),
        ("Article:\n", True),
    ],
)
def test_outside_chats_only_a_request_is_an_instruction(run, opening, is_removed):
    store = run("first", [{"input": opening + article(i)["document"], "output": "It shut."} for i in range(3)])
    assert store.example(0)["document"] == ("" if is_removed else opening) + article(0)["document"]


def test_one_more_chat_loses_the_instruction_of_the_earlier_ones(run, file):
    def chat(i):
        asked = f"Our readers live by the sea.\n\n{article(i)['document']}\n\nThanks a lot."
        return {"messages": [{"role": "user", "content": asked}, {"role": "assistant", "content": "It shut."}]}

    store = run("first", list(map(chat, range(4)))).add(file("second", [chat(4)]))
    assert store.example(4)["document"] == article(4)["document"]
    assert store.example(4)["instruction"] == store.example(0)["instruction"]


def test_a_log_without_ids_is_added_again_as_it_grows(run, file):
    rows = without("id", [article(i, "a") for i in range(12)])
    store = run("first", rows[:5])
    for end in (8, 10, 12):
        assert store.add(file("log", rows[5:end])).manifest.examples == end
    again = [row | {"summary:a": "It is new."} for row in rows[5:8]]
    assert store.add(file("again", again)).manifest.examples == 15


def test_an_input_with_ids_changes_nothing_for_one_without(run, file):
    rows = [article(i, "a") for i in range(9)]
    store = run("first", without("id", rows[:8]))
    order = store.queries.verdicts.order().tolist()
    store.add(file("second", [rows[8] | {"id": "0"}]))
    assert [row for row in store.queries.verdicts.order() if row < 8] == order
    assert not store.queries.labels.anchors("a").of([0])[0].id and len(store.manifest.notes) == 0
    store.add(file("third", [article(i, "bb") for i in range(8)]))
    assert store.manifest.examples == 9


def test_another_dataset_counts_against_nobody(run, file, tmp_path):
    store = run("first", [article(i, "a", "bb") for i in range(4)])
    before = store.report()["systems"]["a"]
    other = [{"id": f"n{i}", "body": article(i)["document"], "summary:c": article(i, "c")["summary:c"]} for i in (5, 6)]
    store.add(file("second", other), document="body")
    systems = store.report()["systems"]
    assert (systems["a"]["missing"], systems["a"]["summaries"]) == (before["missing"], before["summaries"]) == (0, 4)
    assert systems["a"]["left_out"]["lexical"] == {"not_in_input": 2}
    assert not gate.breaches(systems, gate.parse_bounds(store.manifest, ["lexical=0.3"], ["missing=0"]), named=False)
    assert "empty_summary" not in store.scores()["flags"].explode().tolist()

    done = store.filter(tmp_path / "a.jsonl", tmp_path / "rest.jsonl", system="a")
    assert (done.kept, done.remarks) == (4, ["Dropped because their input has no summaries by a: 2."])

    store.add(file("third", outputs("a", [5])))  # now it is expected for both
    assert store.report()["systems"]["a"]["left_out"]["lexical"] == {"empty_summary": 1}
    [remark] = store.filter(tmp_path / "all.jsonl", system="a").remarks
    assert "first has document" in remark and "second has body" in remark


def test_an_input_in_another_language_is_pointed_out(run, file):
    source = "Le conseil a décidé hier de fermer la vieille école du village, faute d'élèves et de moyens."
    store = run("first", [article(0, "a")]).add(file("same", [article(1, "a")]))
    assert not store.manifest.notes
    store.add(file("french", [{"document": source, "summary:a": "Le conseil ferme la vieille école."}]))
    assert "french seems to be in the language 'fr'" in store.manifest.notes[-1]
