"""What the page opens with: the answer in words, the pair's menus, and the chart of intervals."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.systems.charts import intervals_figure, intervals_height
from summlens.dashboard.systems.choice import PAIR_FIELDS, chosen_pair, measured, pressed
from summlens.dashboard.systems.download import register
from summlens.dashboard.view import View
from summlens.dashboard.widgets import button, menu, put
from summlens.pipeline.analysis.answer import CAPTIONS, JUDGE_COMMAND, ranking
from summlens.pipeline.analysis.compared import headline_metrics
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import Pair, figures, in_words

__all__ = ["FIELDS", "OUTPUTS", "answer_paragraphs", "paragraphs", "register", "render"]

FIELDS = PAIR_FIELDS
OUTPUTS = (
    "answer.children",
    "pair.children",
    "intervals-caption.children",
    "intervals.figure",
    "intervals-frame.style",
)


def render(view: View, queries: Queries) -> tuple[Any, ...]:
    selection, pair = measured(view, queries), chosen_pair(view, queries)
    found = figures(queries, selection, headline_metrics(queries), pair)
    ranked = ranking(found["systems"])
    is_asked = bool(view.look.first or view.look.second)
    said = answer_paragraphs(in_words(queries, selection, found, pair_first=is_asked))
    if selection.without("systems").filters_anything:
        said.insert(0, html.P("Within the filters above:", className="rule"))
    return (
        said,
        _menus(pair, pressed(view, queries)) if pair else [],
        f"{CAPTIONS[ranked.metric]}, with 95% intervals" if ranked.estimates else "",
        intervals_figure(ranked, pair or ()),
        {"height": f"{intervals_height(ranked)}px"} if ranked.estimates else {"display": "none"},
    )


def answer_paragraphs(sentences: Sequence[str]) -> list[Component]:
    return [html.P(sentences[0], className="headline"), *paragraphs(sentences[1:])]


def paragraphs(sentences: Sequence[str]) -> list[Component]:
    return [
        html.P([text.removesuffix(JUDGE_COMMAND), html.Code(JUDGE_COMMAND)] if text.endswith(JUDGE_COMMAND) else text)
        for text in sentences
    ]


def _menus(pair: Pair, candidates: Sequence[str]) -> list[Component]:
    first, second = pair
    return [
        menu("A", "first", {"Systems": [name for name in candidates if name != second]}, first),
        button("⇄", put("first", value=second), put("second", value=first), kind="icon", label="Swap A and B"),
        menu("B", "second", {"Systems": [name for name in candidates if name != first]}, second),
    ]
