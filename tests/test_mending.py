import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import summlens
from summlens import SummLensError
from summlens.cli import cli
from summlens.pipeline.curate import effects
from summlens.pipeline.curate.cut import MEANS, make_cut
from summlens.pipeline.curate.mending import Mend
from summlens.pipeline.curate.recipe import Recipe
from summlens.pipeline.curate.trimming import without_unsupported
from summlens.pipeline.store.labels import Label
from summlens.pipeline.text.prose import scored_text
from tests.stores import read_jsonl, scored, write_jsonl

MILL = "The mill shut in May. Forty people lost their jobs. The owner blamed the price of power."
FERRY = "The ferry docks at noon. Tickets are sold on the quay. Bicycles travel free of charge."
CHOIR = "The choir won first prize on Sunday. It was founded by a retired teacher. Rehearsals are held in a barn."
BRIDGE = "The bridge reopened after repairs. Lorries must still use the ring road. The work took nine weeks."
LAKE = "The lake froze early this winter. Skaters were told to stay near the shore. A thaw is expected soon."
INVENTED = "Zambia exported 900 tonnes of copper to Peru."
ROWS = [
    {"id": name, "document": source, "summary:reference": reference, "summary:model": model, "cost": cost}
    for name, source, reference, model, cost in [
        ("good", MILL, "The mill shut in May.", "Forty people lost their jobs.", 5),
        ("half", FERRY, f"The ferry docks at noon. {INVENTED} Bicycles travel free of charge.", INVENTED, 1),
        ("bad", CHOIR, INVENTED, "<think>Be brief.</think>The choir won **first prize** on Sunday.", 4),
        ("both", BRIDGE, f"- {INVENTED}\n- The work took nine weeks.", "The bridge reopened after repairs.", 2),
        ("lost", LAKE, f"{INVENTED} Napoleon bought 12 tigers in Lisbon.", INVENTED, 3),
    ]
]
SUPPORTED = {"range": {"semantic": (0.5, None)}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return scored(tmp_path_factory.mktemp("mending"), ROWS, preset="fast")


@pytest.fixture
def store(original):
    """The same object each time, so that its models are loaded once, but without the last test's labels."""
    yield original
    for system in original.manifest.systems:
        cleared = Label(faithful=None, decision=None, correction=None)
        original.queries.labels.change(system, dict.fromkeys(original.queries.labels.of(system), cleared))


@pytest.fixture
def kept(store, tmp_path):
    def by_id(**options):
        store.filter(tmp_path / "kept.jsonl", overwrite=True, **options)
        rows = read_jsonl(tmp_path / "kept.jsonl")
        return {row["id"]: (row["summary:reference"], row.get("summlens_mended")) for row in rows}

    return by_id


def label(store, row, system="reference", **fields):
    store.queries.labels.change(system, {row: Label(**fields)})


def test_each_way_keeps_an_example_and_says_so_and_all_other_rows_stay_exact(store, kept, tmp_path):
    lines = (store.folder.parent / "rows.jsonl").read_text().splitlines()
    label(store, 4, faithful=False, correction="The lake froze early.")
    assert kept(trim=True, replace_from="model", **SUPPORTED) == {
        "good": ("The mill shut in May.", None),
        "half": ("The ferry docks at noon. Bicycles travel free of charge.", "trimmed"),
        "bad": ("The choir won first prize on Sunday.", "replaced by model"),
        "both": ("- The work took nine weeks.", "trimmed"),
        "lost": ("The lake froze early.", "corrected"),
    }
    assert list(kept(replace_from="model", no_corrections=True, dropped=tmp_path / "dropped.jsonl", **SUPPORTED)) == [
        "good",
        "bad",
        "both",
    ]
    assert (tmp_path / "kept.jsonl").read_text().splitlines()[0] == lines[0]
    assert (tmp_path / "dropped.jsonl").read_text().splitlines() == [lines[1], lines[4]]
    assert (store.folder.parent / "rows.jsonl").read_text().splitlines() == lines


@pytest.mark.parametrize(
    "raw",
    [
        "The mill (in Zoë's town) shut.",
        "Sure! Here's a summary:\n\nThe mill (**in Zoë's town**) shut [1].\n\nLet me know if you need more.",
        '```json\n{"summary": "The mill (in Zo\\u00eb\'s town) shut."}\n```',
    ],
)
def test_a_replacement_is_the_text_that_was_scored(raw):
    assert scored_text(raw, MILL) == "The mill (in Zoë's town) shut."


def test_a_score_that_the_store_lacks_has_no_mean_from_the_mended_alone(store):
    cut = make_cut(store.queries, Recipe(format=1, system="reference"))
    cut = replace(cut, columns=cut.columns | {"completeness": np.full(len(ROWS), np.nan)})
    mend = Mend("corrected", np.arange(len(ROWS)) == 0, lambda name: np.ones(len(ROWS)), {})
    assert effects.effect(cut, mend).means["completeness"] is None


def test_a_dry_run_foretells_what_the_export_scores(store, tmp_path):
    label(store, 4, correction="The lake froze early.")
    foretold = {own.how: own for own in store.filter(tmp_path / "no.jsonl", dry_run=True, **SUPPORTED).effects}
    assert not any(tmp_path.iterdir())
    assert {how: (own.mended, own.kept) for how, own in foretold.items()} == {
        "not mended": (0, 1),
        "corrected": (1, 2),
        "trimmed": (2, 3),
        "replaced by model": (2, 3),
    }
    replaced = store.filter(dry_run=True, replace_from="model", ignore_labels=True, **SUPPORTED)
    assert replaced.means["kept"] == pytest.approx(foretold["replaced by model"].means)
    store.filter(tmp_path / "kept.jsonl", trim=True, no_corrections=True, **SUPPORTED)
    again = summlens.score(tmp_path / "kept.jsonl", tmp_path / "again", preset="fast").scores()
    means = again[again.system == "reference"][list(MEANS)].mean().to_dict()
    assert foretold["trimmed"].means == pytest.approx(means, abs=1e-4)


def test_a_mended_summary_must_pass_the_rules_itself(kept):
    assert list(kept(trim=True, range={"semantic": (0.5, None), "summary_sentences": (2, None)})) == ["half"]
    assert list(kept(replace_from="model", range={"semantic": (0.5, None), "cost": (3, None)})) == ["good", "bad"]
    assert list(kept(trim=True, replace_from="model", quadrant="abstraction")) == []
    assert list(kept(trim=True, keep="0%")) == []
    assert list(kept(trim=True, keep="20%")) == ["good", "half", "both"]  # copied sentences are as good as the best
    assert len(kept(trim=True)) == 5


def test_labels_outrank_mending(store, kept):
    label(store, 1, faithful=True)
    label(store, 2, "model", faithful=False)
    label(store, 3, decision="drop", correction="The work took weeks.")
    assert kept(trim=True, replace_from="model", **SUPPORTED) == {
        "good": (ROWS[0]["summary:reference"], None),
        "half": (ROWS[1]["summary:reference"], None),
    }


def test_a_recipe_mends_the_same_rows_after_the_labels_change(store, kept, tmp_path):
    label(store, 4, correction="The lake froze early.")
    label(store, 2, "model", faithful=False)
    first = kept(trim=True, replace_from="model", save_recipe=tmp_path / "recipe.json", **SUPPORTED)
    label(store, 4, correction=None)
    label(store, 2, "model", faithful=None)
    assert kept(recipe=tmp_path / "recipe.json") == first
    assert list(first) == ["good", "half", "both", "lost"]


def test_a_recipe_of_the_first_release_still_applies(kept, tmp_path):
    only = {"quadrants": ["extraction", "abstraction"]}
    recipe = {"format": 1, "system": "model", "only": only, "share": 0.67, "balanced": True, "made_on": "input:0"}
    (tmp_path / "old.json").write_text(json.dumps(recipe))
    assert list(kept(recipe=tmp_path / "old.json")) == ["good", "bad"]


def test_labels_get_a_new_format_only_with_their_first_correction(original, tmp_path):
    store = summlens.open(shutil.copytree(original.folder, tmp_path / "s", ignore=shutil.ignore_patterns("*.sqlite")))
    versions = []
    for fields in ({"note": "Odd."}, {"correction": "Rain."}, {"faithful": False}):
        label(store, 0, **fields)
        with closing(sqlite3.connect(store.folder / "labels.sqlite")) as database:
            versions += database.execute("PRAGMA user_version").fetchone()
    assert versions == [2, 3, 3]
    assert summlens.open(store.folder).labelled()[["note", "correction"]].to_numpy().tolist() == [["Odd.", "Rain."]]


def test_a_share_goes_by_any_metric_in_its_direction(store, kept):
    assert list(kept(keep="20%", by="unsupported_claims")) == ["good"]
    assert list(kept(keep="20%", by="unsupported_claims", lowest=False)) == ["lost"]
    assert list(kept(keep="40%", by="cost", lowest=True)) == ["half", "both"]
    assert "highest are kept" in store.filter(dry_run=True, keep="40%", by="cost").remarks[0]
    best = store.scores().query("system == 'reference'").nlargest(2, "completeness").sort_index()
    assert list(kept(keep="40%", by="completeness")) == best.id.tolist()
    label(store, 1, faithful=True)  # which says nothing of its cost
    assert list(kept(keep="40%", by="cost")) == ["good", "bad"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "lexical"}, "--by says how to keep a share"),
        ({"keep": 0.5, "by": "taste"}, "no metric 'taste'"),
        ({"keep": 0.5, "by": "rouge1"}, "No summary of reference has rouge1"),
        ({"replace_from": "reference"}, "another system"),
        ({"replace_from": "gpt"}, "no system 'gpt'"),
        ({"drop_leaks": "train"}, "No split or input of this store is 'train'"),
        ({"recipe": "r.json", "trim": True}, "not both"),
    ],
)
def test_bad_options_are_named(kept, options, message):
    with pytest.raises(SummLensError, match=message):
        kept(**options)


def test_the_command_adds_scores_and_reasons_and_writes_a_card(store, tmp_path):
    paths = {name: tmp_path / name for name in ("kept.parquet", "dropped.parquet", "card.md")}
    options = (
        "--drop-range cost=5: --drop-quadrant hallucination --drop-quadrant misinterpretation --replace-from model"
    )
    files = ["-o", paths["kept.parquet"], "--dropped", paths["dropped.parquet"], "--card", paths["card.md"]]
    words = ["filter", store.folder, *options.split(), "--with-scores", "--with-reasons", *files]
    assert "Mended: 2 replaced by model" in CliRunner().invoke(cli, list(map(str, words))).output
    kept, dropped = pq.read_table(paths["kept.parquet"]), pq.read_table(paths["dropped.parquet"])
    scores = store.scores().set_index(["id", "system"])
    assert kept.schema == dropped.schema
    assert kept["summlens_semantic"].to_pylist() == [scores.semantic[name, "model"] for name in ("bad", "both")]
    assert dropped["summlens_reason"].to_pylist() == [
        "cost is at least 5",
        *(f"quadrant is {scores.quadrant[name, 'reference']}" for name in ("half", "lost")),
    ]
    card = paths["card.md"].read_text()
    assert "2 of 5 examples were kept" in card and "| cost is at least 5 | 1 |" in card
    assert store.manifest.signature_line in card


def test_line_aligned_files_have_one_example_a_line(store, tmp_path):
    result = store.filter(tmp_path / "train.source", replace_from="model", drop_range={"cost": (2, 3)})
    assert (tmp_path / "train.source").read_text().splitlines() == [MILL, FERRY, CHOIR]
    assert (tmp_path / "train.target").read_text().splitlines()[2] == "The choir won first prize on Sunday."
    assert read_jsonl(tmp_path / "train.info")[1:] == [
        {"id": "half"},
        {"id": "bad", "summlens_mended": "replaced by model"},
    ]
    result = store.filter(tmp_path / "all.source")
    assert len((tmp_path / "all.target").read_text().splitlines()) == 5
    assert result.remarks[0].startswith("all.target: Line breaks became spaces in 1 of")


def test_in_long_form_only_the_mended_row_changes_and_it_can_be_mended_again(score, tmp_path):
    rows = [{"id": "a", "document": MILL, "system": name, "summary": INVENTED, "n": 1.5} for name in ("x", "y")]
    for text in ("The mill shut.", "It shut in May."):
        store = score(rows, preset="lexical")
        label(store, 0, "y", correction=text)
        store.filter(path := tmp_path / f"{len(text)}.jsonl", system="y")
        assert read_jsonl(path) == [
            rows[0],
            rows[1] | {"summary": text, "summlens_mended": "corrected"},
        ]
        assert path.read_text().count("summlens_mended") == 1
        rows = read_jsonl(path)
    with pytest.raises(SummLensError, match="score it with a checker"):
        store.filter(dry_run=True, trim=True)


def test_an_estimate_stands_for_all_that_could_be_trimmed(store):
    cut = make_cut(store.queries, Recipe(format=1, system="reference", share=0.2))
    one_of_two = Mend("trimmed", np.arange(5) == 1, lambda _: np.full(5, 0.7), {}, drafts=(1, 3), scored=1)
    found = effects.effect(cut, one_of_two)
    assert (found.mended, found.kept, found.estimated_from) == (2, 3, 1)
    assert found.means["lexical"] == pytest.approx((1 + 2 * 0.7) / 3)


def trimmed(marked):
    """[Supported] and {unsupported} sentences."""
    text, claims = "", []
    for character in marked:
        if character in "[{":
            claims.append({"start": len(text), "verdict": "supported" if character == "[" else "absent"})
        elif character in "]}":
            claims[-1]["end"] = len(text)
        else:
            text += character
    return without_unsupported(text, claims)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{A.} [B.]  [C.] {D.}", "B.  C."),
        ("Summary:\n\n- {A.}\n- **News:** {B.} [C.]\r\n- {D.}\n\nThanks!", "Summary:\n\n- **News:** C.\r\n\nThanks!"),
        ("[A.]\n\n{B.}\n\n[C.]", "A.\n\nC."),
        ("{A.}\n\n[B.]", "B."),
        ("<t> {a .} </t> <t> [b .] </t> <t> {c .} </t>", "<t> b . </t>"),
        ("[雨だ。]{雪だ。}[風だ。]", "雨だ。風だ。"),
        ("[A.] [B.]", None),
        ("{A.} {B.}", None),
    ],
)
def test_trimming_leaves_the_rest_as_it_was(marked, expected):
    assert trimmed(marked) == expected


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([" ", "\n", "\r\n", "\n\n", "\n- ", "  "])), min_size=2))
def test_trimming_keeps_exactly_the_supported_sentences_in_order(parts):
    marked = "".join((f"[S{i}.]" if stays else f"{{S{i}.}}") + gap for i, (stays, gap) in enumerate(parts))
    expected = [f"S{i}." for i, (stays, _) in enumerate(parts) if stays]
    if 0 < len(expected) < len(parts):
        assert [word for word in trimmed(marked).split() if word != "-"] == expected
    else:
        assert trimmed(marked) is None


def test_a_grown_store_is_mended_in_each_inputs_own_form_and_filtered_across_them(tmp_path):
    chat = [{"role": "user", "content": f"Summarise this.\n\n{MILL}"}, {"role": "assistant", "content": INVENTED}]
    train = [{"id": "a", "messages": chat}, {"id": "b", "messages": [chat[0] | {"content": FERRY}, chat[1]]}]
    test = [{"id": "c", "article": f"{FERRY} More soon.", "highlights": ["It docks.", INVENTED]}]
    store = summlens.score(write_jsonl(tmp_path / "train.jsonl", train), tmp_path / "store", preset="lexical")
    store.add(write_jsonl(tmp_path / "test.jsonl", test))
    store.add_metric("size", lambda sources, summaries: list(map(len, summaries)), better="lower")
    assert store.filter(tmp_path / "short.jsonl", keep="60%", by="size").kept == 1  # only one has a reference
    assert read_jsonl(tmp_path / "short.jsonl") == test

    label(store, 0, "assistant", correction="The mill shut.")
    store.filter(tmp_path / "chats.jsonl", system="assistant", drop_leaks="train")
    assert read_jsonl(tmp_path / "chats.jsonl") == [
        {"id": "a", "messages": [chat[0], chat[1] | {"content": "The mill shut."}], "summlens_mended": "corrected"},
    ]
    label(store, 2, correction="It docks at noon.")
    store.filter(tmp_path / "kept.jsonl")
    assert read_jsonl(tmp_path / "kept.jsonl") == [
        test[0] | {"highlights": ["It docks at noon.", INVENTED], "summlens_mended": "corrected"},
    ]
    label(store, 0, decision="keep", correction="A chat has no place for a reference.")
    with pytest.raises(SummLensError, match="example a cannot be written as corrected"):
        store.filter(tmp_path / "none.jsonl")
