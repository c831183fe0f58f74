"""The SQL of a selection against the same question put to pandas."""

import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import summlens
from summlens import SummLensError
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import Polygon, Selection
from summlens.pipeline.basics.quadrants import NAMES
from tests.stores import demo_rows, pair

shares = st.integers(0, 20).map(lambda n: n / 20)


@pytest.fixture(scope="module")
def queries(demo):
    return Queries(Index(demo))


@pytest.fixture(scope="module")
def frame(demo):
    rows = demo_rows()
    return demo.scores().assign(
        genre=lambda f: [rows[i]["genre"] for i in f.row], source=lambda f: [rows[i]["document"] for i in f.row]
    )


def some(*values):
    return st.lists(st.sampled_from(values), max_size=2).map(tuple)


@settings(max_examples=60)
@given(
    some("reference", "t5-small", "lead-3"),
    some(*NAMES),
    some("news", "sport"),
    shares,
    st.none() | shares,
    st.sampled_from(["", "SAID", "%", "' OR 1=1 --", "a."]),
    st.sampled_from(["summary", "source"]),
)
def test_a_selection_picks_what_pandas_picks(queries, frame, systems, quadrants, genres, line, low, text, within):
    selection = Selection(
        systems=systems,
        quadrants=quadrants,
        facets={"input:genre": genres},
        lines={"semantic": line},
        ranges={} if low is None else {"rouge1": (low / 2, None)},
        search=text,
        search_in=within,
    )
    quadrant = np.array(NAMES, object)[(frame.lexical >= 0.5) + 2 * (frame.semantic >= line)]
    quadrant[frame.semantic.isna()] = None
    kept = frame[within].str.lower().str.contains(text.lower(), regex=False)
    for values, column in ((systems, frame.system), (quadrants, quadrant), (genres, frame.genre)):
        kept &= np.isin(column, values) if values else True
    kept &= True if low is None else frame.rouge1 >= low / 2
    assert queries.ordered(selection, None, False).tolist() == np.flatnonzero(kept).tolist()
    assert queries.tally(selection, "quadrant") == Counter(quadrant[kept])


def test_a_concave_lasso(queries, frame):
    corners = ((-1, -1), (2, -1), (2, 0.301), (0.401, 0.301), (0.401, 2), (-1, 2))
    found = queries.ordered(Selection(polygon=Polygon(x="lexical", y="semantic", points=corners)), None, False)
    assert found.tolist() == np.flatnonzero((frame.lexical < 0.401) | (frame.semantic < 0.301)).tolist()


def test_a_lasso_with_a_slanted_edge(queries, frame):
    corners = ((-1, -1.001), (2, 1.999), (2, -1.001))
    found = queries.ordered(Selection(polygon=Polygon(x="lexical", y="semantic", points=corners)), None, False)
    assert found.tolist() == np.flatnonzero(frame.semantic < frame.lexical - 0.001).tolist()


@pytest.mark.parametrize(
    ("x", "y", "lines"),
    [
        ("coverage", "similarity", {"coverage": 0.85, "similarity": 0.8}),
        ("rouge1", "similarity", {"lexical": 0.5, "semantic": 0.5}),
    ],
)
def test_quadrants_follow_the_axes_only_where_their_names_stay_true(x, y, lines):
    assert Selection(x=x, y=y).quadrant_lines == lines


def test_rows_without_a_value_sort_last_and_fall_in_no_bin(queries, frame):
    assert frame.rouge1[queries.ordered(Selection(), "rouge1", True)].isna().tolist() == [False] * 299 + [True] * 61
    assert queries.histogram(Selection(), Bins("rouge1", 0, 1, 10)).sum() == 299


def test_zooming_in_keeps_the_points_that_were_drawn(queries):
    keys, xs, _, _ = queries.sample(Selection(), 50, "system")
    closer = queries.sample(Selection().within("lexical", 0, 0.5), 50, "system")[0]
    assert set(keys[xs <= 0.5]) < set(closer)


@pytest.mark.parametrize(
    "selection",
    [
        Selection(ranges={"lexical; DROP TABLE scores": (0, 1)}),
        Selection(facets={"summary": ("x",)}),
        Selection(quadrants=("nowhere",)),
    ],
)
def test_names_are_checked_against_the_store(queries, selection):
    with pytest.raises(SummLensError, match=r" no (numeric column|facet|quadrant) "):
        queries.count(selection)


def test_the_users_columns_keep_their_names_and_values_in_a_moved_store(score, tmp_path):
    rows = [
        pair("Rain fell.", "Rain.") | {"lexical": n, "a\"b'c": code}
        for n, code in ((2.5, "007"), (None, "NA"), (7, None))
    ]
    moved = shutil.move(score(rows, preset="lexical").folder, tmp_path / "run[1]" / "system=x*")
    queries = Queries(Index(summlens.open(moved)))
    assert queries.tally(Selection(), "input:a\"b'c") == {"007": 2, "NA": 2, None: 2}
    assert queries.means(Selection(), ["input:lexical", "lexical"]) == {"input:lexical": 4.75, "lexical": 1}
