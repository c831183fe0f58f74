import unicodedata

import duckdb
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.search import fold, folded_sql, found_in
from summlens.pipeline.analysis.selection import Selection
from tests.stores import scored

TEXTS = {
    "a 1": "🙂 She didn’t see Zoe\N{COMBINING DIAERESIS}.",
    "b": "He didn't see Zoë in İzmir.",
    "c": "ΟΔΟΣ (50%) is a “road”.",
}
LETTERS = st.text("aAeéÉ\N{COMBINING ACUTE ACCENT}İıΣςß’'“\" \N{NO-BREAK SPACE}🙂.", max_size=12)


@pytest.fixture(scope="module")
def queries(tmp_path_factory):
    rows = [{"id": name, "document": text, "summary": text} for name, text in TEXTS.items()]
    return Queries(Index(scored(tmp_path_factory.mktemp("search"), rows, preset="lexical")))


@pytest.mark.parametrize("scope", ["summary", "source"])
@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("didn't", [0, 1]),
        ("DIDN’T ", [0, 1]),
        ("Zoë", [0, 1]),
        (unicodedata.normalize("NFD", "zoë"), [0, 1]),
        ("izmir", [1]),
        ("οδος (50%)", [2]),
        ('"road"', [2]),
        ("a 1", [0]),
        (" a 1 ", [0]),
        ("s.e", []),
    ],
)
def test_a_phrase_or_an_id_is_found_however_it_is_typed(queries, scope, typed, rows):
    assert queries.ordered(Selection(search=typed, search_in=scope), None, False).tolist() == rows


def test_matches_are_offsets_into_the_untouched_text():
    text = TEXTS["a 1"]
    assert [text[at["start"] : at["end"]] for at in found_in(text, "DIDN'T see zoë ")] == [text[6:-1]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(LETTERS, LETTERS)
@example("I\u0307\u0301", "I\u0307\u0301")
def test_what_the_database_finds_is_what_is_marked(text, typed):
    assert duckdb.execute(f"SELECT {folded_sql('$text')}", {"text": text}).fetchall() == [(fold(text),)]
    phrase = fold(typed.strip())[:2].strip()
    marked = [text[at["start"] : at["end"]] for at in found_in(text, phrase)]
    assert bool(marked) == bool(phrase and phrase in fold(text))
    assert all(phrase in fold(part) for part in marked)
