import re

from playwright.sync_api import expect

from tests.browser.conftest import HOSTILE, ODD

TARGET, CHOSEN = ".target .passage", ".card.chosen .passage"


def marked(page, where, kind):
    """The marked stretches of a passage, with neighbouring spans joined."""
    return page.locator(where).evaluate(
        """(passage, kind) => [...passage.querySelectorAll('span')]
            .map(span => span.matches(kind) ? span.textContent : '|').join('').split('|').filter(Boolean)""",
        kind,
    )


def word(page, where, text):
    return page.locator(where).get_by_text(text, exact=True).first


def test_marks_sit_on_the_right_characters_after_an_emoji(visit, odd_url):
    page = visit(odd_url, open=[0, "model"]).page
    assert marked(page, CHOSEN, ".copied") == ["Oslo won", "Oslo"]
    assert marked(page, TARGET, ".copied") == ["Oslo won"]
    assert marked(page, CHOSEN, ".novel") == ["lost"]
    colours = page.locator(f"{CHOSEN} .copied").evaluate_all(
        "all => all.map(s => getComputedStyle(s).textDecorationColor)"
    )
    assert colours[0] != colours[-1]  # by sentence


def test_hovering_links_both_ways_and_dims_the_rest(visit, odd_url):
    page = visit(odd_url, open=[0, "model"], threshold=0.3, top=1).page
    word(page, CHOSEN, "won").hover()
    assert marked(page, TARGET, ".lit") == ["Oslo won"]
    expect(page.locator(TARGET)).to_have_class(re.compile("dimmed"))
    word(page, CHOSEN, "lost").hover()
    assert marked(page, TARGET, ".shaded") == ["won"]
    expect(page.locator("#tooltip")).to_contain_text(re.compile(r"Best match “won”0\.\d\d"))
    word(page, TARGET, "Oslo").hover()
    assert marked(page, CHOSEN, ".lit") == ["Oslo won", "Oslo"]
    page.locator("h1").hover()
    expect(page.locator(".dimmed, .lit, #tooltip:visible")).to_have_count(0)


def test_the_keyboard_reaches_words_and_escape_clears_a_verdict(visit, odd_url):
    page = visit(odd_url, open=[0, "model"], threshold=0.3, top=1).page
    page.locator(".card.chosen .fold").focus()
    page.keyboard.press("Tab")
    assert marked(page, TARGET, ".lit") == ["Oslo won"]
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_text("lost")
    expect(page.locator("#tooltip")).to_contain_text("Best match “won”")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator("#theme").focus()
    assert marked(page, TARGET, ".evidence") != []
    page.keyboard.press("Escape")
    expect(page.locator(".evidence, .dimmed")).to_have_count(0)


def test_what_was_searched_for_is_marked_and_in_view(visit, odd_url):
    page = visit(odd_url, search="ODE WON", search_in="source").page
    assert marked(page, TARGET, ".searched") == ["Ode won"]
    expect(page.locator(".searched").first).to_be_in_viewport()
    page.select_option("#search-scope", "summary")
    expect(page.locator(".card .searched").first).to_be_visible()
    assert marked(page, CHOSEN, ".searched") == ["Ode won"]


def test_layers_and_options_take_effect_at_once_without_the_server(visit, demo_url):
    page = visit(demo_url).page
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for layer in ("copied", "matched", "novel", "fact", "doubtful"):
        marks = page.locator(f".passage .{layer}")
        expect(marks).not_to_have_count(0)
        page.locator(f"[data-layer={layer}]").click()
        expect(marks).to_have_count(0)
        page.locator(f"[data-layer={layer}]").click()
    page.get_by_role("button", name="Options").click()
    seen = []
    for name, value in (("threshold", "0.1"), ("top", "1"), ("threshold", "1")):
        page.locator(f"[name={name}]").fill(value)
        expect(page.locator(f"#{name}-shown")).to_have_text(value)
        seen.append(marked(page, TARGET, ".matched"))
    assert len(seen[0]) > len(seen[1]) > len(seen[2]) == 0
    page.locator("[name=threshold]").fill("0.1")
    expect(page.locator("#threshold-shown")).to_have_text("0.1")
    page.get_by_text("Static").click()
    expect(page).to_have_url(re.compile("static"))
    assert marked(page, TARGET, ".matched") != seen[1]
    colour = "span => getComputedStyle(span).color"
    before = page.locator(".stop").first.evaluate(colour)
    page.get_by_label("Grey out stop words").click()
    expect(page.locator(".panes.grey")).to_be_visible()
    assert page.locator(".stop").first.evaluate(colour) != before
    page.get_by_label("Stack the texts").click()
    expect(page.locator(".panes.stacked")).to_be_visible()
    assert page.locator(".summaries").bounding_box()["x"] == page.locator(".target").bounding_box()["x"]
    assert [url for url in requests if not url.endswith(("logo.svg", "/labels", "/status"))] == []  # and the polls


def test_choosing_a_summary_annotates_the_source_for_it_and_others_can_be_folded(visit, demo_url):
    page = visit(demo_url).page
    before = marked(page, TARGET, ".copied")
    page.locator("[data-system=bart-large-cnn] .copied").first.click()
    expect(page.locator(".card.chosen")).to_have_attribute("data-system", "bart-large-cnn")
    assert len("".join(marked(page, TARGET, ".copied"))) > 2 * len("".join(before))
    page.get_by_role("button", name="Show t5-small").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#place")).to_have_text("3 of 360")
    expect(page.locator(".card .passage")).to_have_count(5)


def test_a_click_a_claim_and_the_minimap_each_scroll_a_long_source(visit, odd_url):
    explorer = visit(odd_url, open=[3, "model"])
    page = explorer.page
    ending, box = word(page, TARGET, "cup"), page.locator(".minimap").bounding_box()
    top, bottom = (box["x"] + 9, box["y"] + 3), (box["x"] + 9, box["y"] + box["height"] - 2)
    expect(ending).not_to_be_in_viewport()
    word(page, CHOSEN, "cup").click()
    expect(ending).to_be_in_viewport()
    page.mouse.click(*top)
    expect(ending).not_to_be_in_viewport()
    page.locator(".card.chosen .claim").click()
    expect(ending).to_be_in_viewport()
    assert marked(page, TARGET, ".evidence")[-1] == "Ode won the cup."
    explorer.drag(bottom, top)
    expect(ending).not_to_be_in_viewport()


def test_against_the_reference_each_word_shows_its_credit(visit, odd_url):
    page = visit(odd_url, open=[0, "model"]).page
    page.locator(".toolbar").get_by_role("button", name="Reference").click()
    expect(page.locator(TARGET)).to_have_text("A win for Oslo.")
    expect(page.locator(".card.chosen")).to_contain_text("rouge1")
    assert marked(page, TARGET, ".credit") == ["win", "Oslo"]
    word(page, CHOSEN, "won").hover()
    expect(page.locator("#tooltip")).to_contain_text(re.compile(r"Adds to embedding precision0\.\d\d\d"))


def test_output_against_output(visit, odd_url):
    page = visit(odd_url, open=[3, "reference"], against="diff").page
    other = page.locator(".card").last
    expect(other.locator("del")).to_have_text("won")
    expect(other.locator("ins")).to_have_text("lost")


def test_text_keeps_its_lines_and_its_direction(visit, odd_url):
    page = visit(odd_url, open=[2, "model"]).page
    lines = page.locator(f"{CHOSEN} p:not(.blank)")
    expect(lines).to_have_text(["Here is a summary of the article:", "- **Rain** fell.", "- Roads closed."])
    expect(page.locator(".card.chosen .claim.supported")).to_have_count(2)
    expect(page.locator(f"{TARGET} p:not(.blank)").nth(1)).to_have_css("direction", "rtl")
    assert page.evaluate("window.find('several roads closed')")


def test_markup_stays_text_everywhere(visit, odd_url):
    explorer = visit(odd_url, open=[1, "model"], search="script", colour="input:<u>kind</u>", x="input:year")
    page = explorer.page
    expect(page.locator(CHOSEN)).to_have_text(HOSTILE)
    expect(page.locator("tbody")).to_contain_text(HOSTILE)
    expect(page.locator("#scatter-caption")).to_contain_text("<b>x</b>")
    page.mouse.move(*explorer.pixel(*explorer.lone_point()[1:]))
    expect(page.locator("#tooltip .preview")).to_have_text(HOSTILE)
    assert page.evaluate("window.broken") is None


def test_odd_names_and_ids_are_kept_as_typed(visit, odd_url):
    page = visit(odd_url).page
    page.locator("#system-picker").get_by_role("button", name=ODD).click()
    expect(page.locator("tbody td:nth-child(1)")).to_have_text(["007", "1e5", "2024-01-05", "NA", "no source"])
    page.get_by_label("Search", exact=True).fill("1e5")
    expect(page.locator("tbody td:nth-child(-n+2)")).to_have_text(["1e5", ODD])
    page.reload()
    expect(page.locator("tbody td:nth-child(-n+2)")).to_have_text(["1e5", ODD])
    expect(page.get_by_label("Search", exact=True)).to_have_value("1e5")
