import pytest
from playwright.sync_api import expect

from benchmarks.browser import serving
from summlens.pipeline import DATA
from tests.browser.conftest import HOSTILE
from tests.stores import demo_rows, pair, scored

PATIENT = {"timeout": 180_000}  # the first use may have to fetch a model
SOURCE = "🙂 The dam is 41 m tall and was finished in 1962. It holds back the river Orn."


@pytest.fixture(scope="module")
def url():
    with serving("serve", DATA / "demo" / "store", "--model", "t5-small") as own:
        yield own


def ring(page):
    box, area = (page.locator(name).bounding_box() for name in ("#trial-marks .ring", "#trial-marks"))
    return (box["y"] + box["height"] / 2 - area["y"]) / area["height"]


def test_the_comparison_and_the_point_follow_the_summary(visit, url):
    page = visit(url, ready=False, section="try").page
    page.fill("#trial-source", SOURCE)
    page.fill("#trial-summary", "The dam is 870 m tall and was finished in 1962.")
    expect(page.locator(".card .badge")).to_have_text("misinterpretation", **PATIENT)
    expect(page.locator(".card .fact")).to_have_text(["870"])
    assert ring(page) > 0.5

    page.fill("#trial-summary", "The dam is 41 m tall.")
    expect(page.locator(".card .badge")).to_have_text("extraction")
    assert "".join(page.locator(".target .copied").all_text_contents()) == "The dam is 41 m tall"
    assert ring(page) < 0.5
    assert "dam" not in page.url

    page.reload()
    expect(page.locator(".card .passage")).to_have_text("The dam is 41 m tall.")
    page.fill("#trial-summary", HOSTILE)
    expect(page.locator(".card .passage")).to_have_text(HOSTILE)
    page.fill("#trial-summary", "Le barrage est haut de quarante mètres et il retient la rivière.")
    expect(page.locator("#trial-scoring")).to_contain_text("is not English, so the English models did not score it")
    expect(page.locator("#trial-marks .ring")).to_have_count(0)


def test_a_model_writes_a_summary_and_shows_what_it_attended_to(visit, url):
    page = visit(url, ready=False, section="try").page
    page.fill("#trial-source", demo_rows()[0]["document"])
    page.click("#trial-write")
    expect(page.locator("[data-layer=attended]")).to_be_visible(**PATIENT)
    expect(page.locator(".card .passage")).to_have_text(page.input_value("#trial-summary"))
    word = max(page.locator(".card .copied").all(), key=lambda node: len(node.text_content()))
    word.hover()
    expect(page.locator("#tooltip")).to_contain_text(f"Attended most to “{word.text_content()}”")
    assert word.text_content() in page.locator(".target .attended").all_text_contents()

    summary = page.input_value("#trial-summary")
    page.select_option("#trial-model", "lead-3")
    page.click("#trial-headline")
    expect(page.locator(".card[data-system=before] .passage")).to_have_text(summary)
    assert demo_rows()[0]["document"].startswith(page.input_value("#trial-summary"))
    expect(page.locator("[data-layer=attended]")).to_be_hidden()


def test_an_example_that_is_sent_there_keeps_its_scores_and_can_be_corrected(visit, url):
    page = visit(url, open=[3, "flan-t5-base"]).page
    stored = page.locator(".card.chosen .scores").text_content()
    page.click("#send")
    expect(page.locator(".card[data-system=summary] .scores")).to_have_text(stored, **PATIENT)
    page.fill("#trial-summary", demo_rows()[3]["summary:lead-3"])
    expect(page.locator(".card[data-system=summary] .badge")).to_have_text("extraction")
    expect(page.locator(".card[data-system=before] .scores")).to_have_text(stored)
    expect(page.locator("#trial-marks i")).to_have_count(2)

    page.locator(".target .scroller").press("f")  # would label the example that was open
    page.click(".to-explore")
    expect(page.locator(".card.chosen .scores")).to_have_text(stored)
    expect(page.locator(".said")).to_have_count(0)


def test_what_a_button_replaces_can_be_had_back(visit, url):
    page = visit(url, ready=False, section="try").page
    page.select_option("#trial-model", "lead-3")
    page.click("#trial-write")
    expect(page.locator("#trial-writing")).to_have_text("Paste a source first.")
    page.fill("#trial-source", SOURCE)
    expect(page.locator("#trial-writing")).to_be_empty()
    page.fill("#trial-summary", "Mine.")
    page.click("#trial-write")
    expect(page.locator("#trial-writing")).to_have_text("Written by lead-3.", **PATIENT)
    page.click(".to-explore")
    page.click("#send")
    expect(page.locator("#trial-source")).to_have_value(demo_rows()[0]["document"])
    page.click("#trial-undo", click_count=2)
    assert [page.input_value(f"#trial-{name}") for name in ("source", "summary")] == [SOURCE, "Mine."]


def test_other_models_and_long_texts_are_refused(visit, url):
    page = visit(url, ready=False, section="try").page
    page.fill("#trial-summary", "Rain fell.")
    page.fill("#trial-source", "word " * 20_001)
    expect(page.locator("#trial-scoring")).to_contain_text("has 100,005 characters, and this page takes 100,000")
    answer = page.request.post(f"{url}api/try/write", data={"source": "Rain fell.", "model": "bart-xsum"}).json()
    assert answer["error"].startswith("This server offers lead-3, textrank, lexrank, oracle, t5-small.")


def test_a_store_without_models_gives_its_own_map(visit, serve, tmp_path):
    store = scored(tmp_path, [pair("Rain fell hard.", "Rain fell.")], preset="lexical")
    page = visit(serve("serve", store.folder), ready=False, section="try").page
    page.fill("#trial-source", SOURCE)
    page.click("#trial-write")
    expect(page.locator(".card .scores")).to_contain_text("coverage 1.00", **PATIENT)
    expect(page.locator("#trial-marks .ring")).to_be_visible()
