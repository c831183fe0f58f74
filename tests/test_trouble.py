import random
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import binomtest, fisher_exact

import summlens
from summlens.dashboard.overview.layout import still
from summlens.dashboard.view import parse_view
from summlens.pipeline.analysis.contrasts import Clustered
from summlens.pipeline.analysis.profiles import Profiles, Scale
from summlens.pipeline.analysis.queries import Bins
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.analysis.trouble import Slice, find_trouble
from tests.stores import pair, scored, write_jsonl

THEMES = {
    "football": "striker keeper penalty league midfield referee stadium derby",
    "weather": "rainfall thunder forecast drizzle breeze flooding frost sunshine",
    "markets": "shares profit investors dividend lender merger bonds earnings",
    "health": "nurses surgery vaccine patients clinic dosage symptoms therapy",
}
SYSTEMS = "abcd"


def rows(count, invents):
    """`invents(row, chance)` says whether all of a source's summaries give a number that it lacks."""
    chance = random.Random(0)
    for i in range(count):
        theme = chance.choice(list(THEMES))
        words = chance.choices(THEMES[theme].split(), k=chance.randint(8, 30))
        row = {"document": f"Note {i}: {' '.join(words)}.", "desk": chance.choice(["north", "south", "east", None])}
        ending = " 9999." if invents(row | {"theme": theme}, chance) else " today."
        yield row | {f"summary:{name}": " ".join(words[: chance.randint(3, 8)]) + ending for name in SYSTEMS}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    def invents(row, chance):
        return chance.random() < (0.8 if row["desk"] == "east" or row["theme"] == "health" else 0.05)

    return scored(tmp_path_factory.mktemp("planted"), rows(300, invents), preset="lexical", language="en")


def selecting(own):
    return Selection(**{own.kind: {own.column: own.value} if own.column else own.value})


def test_planted_slices_are_found_and_no_others(planted):
    found = [own for own, _ in find_trouble(planted.queries, EVERYTHING).found]
    desk = Slice("facets", "input:desk", ("east",))
    topics = [own for own in found if own.kind == "topic"]
    assert topics
    assert set(found) == {desk, *topics}
    assert all(own.value[0] in THEMES["health"] for own in topics)


def test_a_slices_filter_passes_what_was_counted(planted):
    trouble = find_trouble(planted.queries, EVERYTHING)
    fresh = summlens.open(planted.folder).queries  # as after a restart, with the topic from an address
    for own, contrast in [*trouble.found, *trouble.topics]:
        assert fresh.count(selecting(own)) == contrast.size
        flagged = fresh.count(selecting(own).within("novel_numbers", 1, np.inf))
        assert contrast.low <= flagged / contrast.size == contrast.share <= contrast.high


def test_shuffled_scores_yield_none(planted, tmp_path):
    """Examples are shuffled whole, so that their summaries still fail together."""
    folder = shutil.copytree(planted.folder, tmp_path / "store")
    paths = sorted((folder / "scores").glob("*.parquet"))
    tables = [pq.read_table(path) for path in paths]
    numbers = pa.concat_tables(tables)["novel_numbers"].to_numpy().reshape(-1, len(SYSTEMS))
    for seed in range(5):
        shuffled = np.random.default_rng(seed).permutation(numbers)
        for path, table in zip(paths, tables, strict=True):
            own = pa.array(shuffled[np.unique(table["row"])].ravel())
            pq.write_table(table.set_column(table.column_names.index("novel_numbers"), "novel_numbers", own), path)
        trouble = find_trouble(summlens.open(folder).queries, EVERYTHING)
        assert trouble.tested > 15
        assert trouble.found == []


def test_copies_of_a_source_are_no_further_evidence(score):
    few = list(rows(40, lambda _, chance: chance.random() < 0.4))
    trouble = find_trouble(score(few * 15, preset="lexical", language="en").queries, EVERYTHING)
    assert trouble.tested
    assert trouble.found == []


def test_independent_outcomes_get_the_textbook_answers_and_copies_change_nothing():
    outcomes, members = np.arange(200) % 50 < np.where(np.arange(200) < 50, 20, 6), np.arange(50)
    alone = Clustered(outcomes, np.arange(200)).contrast(members, 10)
    assert alone.p_value == pytest.approx(fisher_exact([[20, 30], [18, 132]], "greater").pvalue)
    assert (alone.low, alone.high) == pytest.approx(tuple(binomtest(20, 50).proportion_ci()))
    copied = Clustered(outcomes.repeat(7), np.arange(200).repeat(7)).contrast(np.arange(350), 10)
    assert (copied.p_value, copied.low, copied.high) == pytest.approx((alone.p_value, alone.low, alone.high))


@pytest.mark.parametrize("usual", [0.03, 0.4])
def test_under_chance_tests_and_intervals_keep_their_levels(usual):
    chance, alarms, misses = np.random.default_rng(0), 0, 0
    for _ in range(300):
        clusters = np.arange(150).repeat(chance.integers(1, 12, 150))
        outcomes = chance.random(len(clusters)) < chance.beta(usual, 1 - usual, 150)[clusters]
        contrast = Clustered(outcomes, clusters).contrast(np.flatnonzero(clusters < 25), 10)
        alarms += contrast.p_value < 0.05
        misses += not contrast.low <= usual <= contrast.high
    assert max(alarms, misses) <= 0.06 * 300


def test_groups_agree_with_pandas_and_each_bin_with_its_filter(demo):
    scores, groups = demo.scores(), Profiles(demo.queries, EVERYTHING, "system", 3)
    assert (groups.values, groups.omitted) == (demo.manifest.systems[:3], len(demo.manifest.systems) - 3)
    scale = Scale(Bins("density", -1, 6, 14), logarithmic=True)
    answers = groups.means(["novel_2gram"]), groups.histograms(scale), groups.most_frequent("novel_phrase_list", 2)
    for system, (mean,), counts, phrases in zip(groups.values, *answers, strict=True):
        own = scores[scores.system == system]
        assert mean == pytest.approx(own.novel_2gram.mean())
        assert list(phrases.values()) == own.novel_phrase_list.explode().value_counts().tolist()[:2]
        filters = [Selection(systems=(system,), ranges={"density": scale.range_of(i)}) for i in range(14)]
        assert counts.tolist() == list(map(demo.queries.count, filters))


def texts(node):
    if isinstance(node, list):
        return "".join(map(texts, node))
    return node if isinstance(node, str) else texts(getattr(node, "children", None) or "")


def test_the_overview_puts_inputs_side_by_side_and_copes_with_little(score):
    store = score([pair("Rain fell all day.", "Rain fell.") | {"id": "a"}], preset="lexical", language="en")
    more = write_jsonl(store.folder.parent / "more.jsonl", [pair("Snow fell on Tuesday.", "Oslo froze.") | {"id": "b"}])
    store = store.add(more)
    said = texts(still(parse_view({}, store.manifest), store.queries))
    assert "How abstractive, by input" in said and "more" in said and "too little to compare" in said
    said = texts(still(parse_view({"search": "nowhere"}, store.manifest), store.queries))
    assert "No summary passes these filters." in said
