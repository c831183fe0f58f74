import re

from playwright.sync_api import expect


def test_sentences_slices_and_charts_lead_to_their_examples(visit, demo_url, demo):
    page, scores = visit(demo_url, ready=False, size=(1440, 1700), section="overview").page, demo.scores()
    count = page.locator("#selected-count b")

    def leads_to(expected):
        expect(count).to_have_text(f"{expected:,}")
        page.go_back()
        expect(count).to_have_text(f"{len(scores):,}")

    flagged = (scores.semantic < 0.5).sum()
    page.get_by_role("button", name=re.compile(rf"^{flagged} summaries \(")).click()
    expect(page.locator("#explore")).to_be_visible()
    leads_to(flagged)

    page.click("#trouble .topics summary")
    topic = page.locator("#trouble .topics tbody tr").first
    size = int(topic.locator("td").nth(1).inner_text())
    topic.get_by_role("button").click()
    expect(page.locator("#active-filters")).to_contain_text("topic")
    leads_to(size)

    own = scores[scores.system == demo.manifest.systems[0]]
    name = page.locator(".novel_name li button").first
    text = name.inner_text()
    name.click()
    leads_to(sum(text in names for names in own.novel_name_list.dropna()))

    point = page.locator(".lines .chart").first.locator(".trace").first.locator(".point").first
    expect(page.locator(".lines .chart").first.locator(".trace")).to_have_count(len(demo.manifest.systems))
    point.click(force=True, delay=50)
    leads_to((own.novel_1gram >= int(own.novel_1gram.mean() * 100) / 100).sum())
