import random

from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.repeats import Repeats
from tests.stores import demo_rows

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
    japanese = "川が氾濫し、町の北側にある三つの橋が通行止めになった。市は住民に高台への避難を呼びかけ、学校を避難所として開放した。"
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
