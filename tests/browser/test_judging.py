"""Verdicts on the cards, the random queue on Systems, and the keys around labelling."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import serving
from summlens.pipeline.analysis.rates import rate, rate_difference
from tests.judges import rain, stand_in
from tests.stores import scored


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    rows = [rain(i, **{"summary:reference": f"Day {i} was wet."}) for i in range(12)]
    store = scored(tmp_path_factory.mktemp("judged"), rows, preset="lexical")
    with stand_in() as server:
        store.judge(server.url, "big", system=["old", "new"])
    with serving("serve", store.folder) as url:
        yield store, url


def opened(visit, url, **view):
    page = visit(url, ready=False, **view).page
    expect(page.locator(".card.chosen")).to_have_count(1, timeout=90_000)  # the whole page is loading
    return page


def test_a_verdict_is_shown_lit_and_filtered_and_the_keys_mean_what_is_shown(visit, served):
    store, url = served
    page = opened(visit, url, open=[2, "old"], verdicts=["unfaithful"])
    expect(page.locator("#selected-count b")).to_have_text("8")
    verdict = page.locator(".card.chosen .judged")
    expect(verdict).to_contain_text("Judge big: unfaithful")
    expect(verdict.locator("p")).to_have_text(["2. It was <b>Oslo</b>."])
    verdict.locator(".claim.contradicted").click()
    assert "".join(page.locator(".target .evidence").all_text_contents()) == "Rain fell on Oslo"
    assert "".join(page.locator(".card .evidence").all_text_contents()) == "Snow buried Rome on day 2."

    page.keyboard.type("nNever mind.")
    page.keyboard.press("Escape")
    expect(page.locator("#note")).to_have_value("")
    page.locator(".card[data-system=reference] .name").click()
    page.get_by_role("button", name="Reference", exact=True).click()
    expect(page.locator("#labelling bdi")).to_have_text("old")
    expect(page.locator(".card.chosen")).to_have_attribute("data-system", "old")
    with page.expect_response("**/api/label"):
        page.keyboard.press("k")
    assert store.labelled().dropna(axis=1).to_numpy().tolist() == [[2, "day-2", "old", "keep"]]


def test_the_queue_on_systems_names_no_system_and_counts_past_a_skip(visit, served):
    store, url = served
    page = opened(visit, url, section="systems", systems=["old", "new"])
    page.get_by_role("button", name="Label random examples").click()
    expect(page.get_by_role("button", name="Stop labelling")).to_be_visible()
    example = page.evaluate_handle("import('./assets/example.js')")
    for place in range(1, 9):
        expect(page.locator("#place")).to_have_text(f"{place} of 24")
        page.wait_for_function("({ openExample }) => openExample.summary", arg=example)  # until then, keys are dropped
        shown = page.locator("#comparison").inner_text()
        assert not {"old", "new", "Judge"} & {*shown.split()} and "open=" not in page.url
        page.keyboard.press("Space")
        page.keyboard.press("ArrowRight" if place == 3 else "u" if "Rome" in shown else "f")
    expect(page.locator("#sample")).to_contain_text("7 labelled at random, 1 skipped.")
    expect(page.locator("#answer")).to_be_hidden()
    page.get_by_role("button", name="Stop labelling").click()
    expect(page.locator("#sample")).to_contain_text("agrees with a person on 7 of 7")
    expect(page.locator("#answer")).to_contain_text("labelled by a person")
    assert rate(store.queries, "old").labels + rate(store.queries, "new").labels == 7
    assert rate_difference(store.queries, "old", "new").n == 12
