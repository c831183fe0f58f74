import random

import pytest

from summlens.commands.score import print_outcome
from summlens.dashboard.curate.twins import twins_json
from summlens.pipeline.analysis.twins import leak_sentences
from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.repeats import Repeats
from tests.stores import demo_rows, read_jsonl, scored

FOOTER = (
    "\nSign up for our morning newsletter, and send your own stories and pictures to the desk. All rights reserved."
)
CHANGES = [
    lambda text: text + FOOTER,
    lambda text: "By a staff writer. " + text.replace("'", "’").replace('"', "”").replace(". ", " . "),
    lambda text: text[: len(text) * 9 // 10],
    lambda text: text.replace(" the ", " a ", 2) + " More soon.",
]


def repeats_of(sources, first=0, state=None):
    repeats = Repeats(["model"], state)
    for row, source in enumerate(sources, first):
        repeats.add(Example(row, str(row), source, {"model": "Rain fell all day."}, [], {}))
    return repeats


def articles():
    return list(dict.fromkeys(row["document"] for row in demo_rows()))


def test_every_near_copy_names_its_original_and_no_other_article_has_a_twin():
    originals = articles()
    copies = [change(text) for change in CHANGES for text in originals]
    repeats, count = repeats_of(originals + copies), len(originals)
    assert repeats.twins(5 * count).tolist() == [-1] * count + list(range(count)) * 4
    assert repeats.flags(5 * count)["near_duplicate_source"][:, 0].tolist() == [False] * count + [True] * 4 * count


def test_a_footer_that_all_share_makes_no_twins():
    sources = [text + FOOTER for text in articles()]
    assert set(repeats_of(sources).twins(len(sources))) == {-1}


def test_exact_copies_have_a_twin_and_their_own_flag_and_empty_sources_have_none():
    japanese = "川が氾濫し、町の北側にある三つの橋が通行止めになった。市は住民に高台への避難を呼びかけた。"
    sources = [
        "Rain fell.",
        None,
        "RAIN  fell.",
        "",
        "...",
        "?!",
        "Rain fell!",
        "Hail fell.",
        japanese,
        japanese + "（共同）",
    ]
    repeats = repeats_of(sources)
    flags = repeats.flags(10)
    assert repeats.twins(10).tolist() == [-1, -1, 0, -1, -1, -1, 0, -1, -1, 8]
    assert flags["duplicate_source"].nonzero()[0].tolist() == [2]
    assert flags["near_duplicate_source"].nonzero()[0].tolist() == [6, 9]


def test_going_on_from_a_state_equals_one_pass_and_changes_no_earlier_twin():
    chance, originals = random.Random(0), articles()[:15]
    sources = [chance.choice([str, *CHANGES])(chance.choice(originals)) for _ in range(60)]
    whole = repeats_of(sources)
    for first in (0, 1, 25, 60):
        earlier = repeats_of(sources[:first])
        grown = repeats_of(sources[first:], first, earlier.state())
        assert earlier.twins(first).tolist() == whole.twins(60)[:first].tolist()
        assert grown.twins(60).tolist() == whole.twins(60).tolist()
        assert all((table == whole.flags(60)[flag]).all() for flag, table in grown.flags(60).items())


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    a, b, c, d = articles()[:4]
    examples = [("a1", a, "train"), ("b1", b, "train"), ("c1", c, "train"), ("d", d, "train")]
    examples += [("b2", CHANGES[1](b), "train"), ("a2", a + FOOTER, "test"), ("c2", c, "dev"), ("a3", a, "train")]
    rows = [
        {"id": name, "document": text, "summary": text[: 40 + i], "split": side}
        for i, (name, text, side) in enumerate(examples)
    ]
    return scored(tmp_path_factory.mktemp("leaky"), rows, preset="lexical")


def test_a_store_names_the_groups_and_says_where_they_straddle_a_split(leaky, capsys):
    assert leaky.twins().groupby("group").id.agg(list).tolist() == [["a1", "a2", "a3"], ["b1", "b2"], ["c1", "c2"]]
    assert leak_sentences(leaky.queries) == [
        "2 sources are in more than one split, exactly or nearly: 3 in train, 1 in test, 1 in dev."
    ]
    print_outcome(leaky)
    assert "2 sources are in more than one split" in capsys.readouterr().out
    assert twins_json(leaky.queries, 7, leaky.manifest.systems[0]) == {
        "listed": [{"row": 5, "id": "a2", "apart": ["split test"]}, {"row": 0, "id": "a1", "apart": []}],
        "more": 0,
    }


def test_a_filter_keeps_one_of_each_group_or_drops_the_training_side(leaky, tmp_path):
    def kept(**options):
        result = leaky.filter(tmp_path / "kept.jsonl", tmp_path / "dropped.jsonl", overwrite=True, **options)
        return " ".join(row["id"] for row in read_jsonl(tmp_path / "kept.jsonl")), result.remarks

    assert leaky.filter(dry_run=True).remarks[0].startswith("Among the kept, 2 sources are in more than one split")
    assert kept(one_per_source=True) == ("a1 b1 c1 d", [])
    assert kept(one_per_source=True, flag="near_duplicate_source")[0] == "b2 a2"
    assert kept(drop_leaks="train") == kept(drop_leaks="split=train") == ("b1 d b2 a2 c2", [])
    both = kept(drop_leaks="train", one_per_source=True, with_reasons=True, save_recipe=tmp_path / "recipe.json")
    assert [(r["id"], r["summlens_reason"], r["summlens_twin"]) for r in read_jsonl(tmp_path / "dropped.jsonl")] == [
        ("a1", "training side of a leak", "a2"),
        ("c1", "training side of a leak", "c2"),
        ("b2", "another example of this source is preferred", "b1"),
        ("a3", "training side of a leak", "a2"),
    ]
    assert kept(recipe=tmp_path / "recipe.json") == both == ("b1 d a2 c2", [])
