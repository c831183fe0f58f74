"""The frame: every size of window, any address, a server that goes away, and controls from Python."""

import mimetypes
import struct
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import ModuleType
from xml.etree import ElementTree

import dash_bootstrap_components as dbc
import pytest
from dash import Input
from playwright.sync_api import expect
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server
from werkzeug.wrappers import Response

from summlens.dashboard import app as factory
from summlens.dashboard.parts import Binding
from summlens.dashboard.widgets import put, send
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.store.reader import StoreReader
from tests.stores import pair, scored, write_jsonl

SIZES = [(390, 844), (768, 1024), (1024, 768), (1280, 720), (2560, 1440)]

# Controls and scores that lie outside a box that does not scroll to them, and names of controls that are cut short.
OUT_OF_REACH = """() => {
    const faults = [];
    const fault = (why, node) => faults.push(`${why}: ${node.outerHTML.slice(0, 140)}`);
    const root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) fault("scrolls sideways", document.querySelector("header"));
    const kinds = "button, a, select, input, textarea, label, summary, thead th, .score, #pager, #place, .chart";
    for (const node of document.querySelectorAll(kinds)) {
        const box = node.getBoundingClientRect();
        if (!node.checkVisibility() || !box.width || node.matches(".btn-check, .visually-hidden")) continue;
        if (node.matches("button, th") && node.scrollWidth > node.clientWidth + 1) fault("cut short", node);
        if (node.matches("select")) {
            const { font, paddingLeft, paddingRight } = getComputedStyle(node);
            const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font });
            const room = node.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
            if (pen.measureText(node.selectedOptions[0]?.text ?? "").width > room + 2) fault("cut short", node);
        }
        for (const [axis, low, high] of [["overflowX", "left", "right"], ["overflowY", "top", "bottom"]]) {
            for (let outer = node.parentElement; outer !== document.body; outer = outer.parentElement) {
                const overflow = getComputedStyle(outer)[axis], room = outer.getBoundingClientRect();
                if (overflow === "auto") break;
                const isWall = overflow !== "visible" || outer.matches(".section, .comparison");
                if (isWall && (box[low] < room[low] - 1 || box[high] > room[high] + 1)) fault("clipped", node);
            }
        }
    }
    return faults;
}"""


def app_of(store):
    return factory.create_app(Queries(Index(StoreReader(store.folder))), "127.0.0.1", None, {})


@contextmanager
def hosting(app, prefix):
    """As a proxy does, which takes the prefix off and tells the app nothing."""
    server = make_server(
        "127.0.0.1", 0, DispatcherMiddleware(Response(status=404), {prefix: app.server}), threaded=True
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}{prefix}/"
    finally:
        server.shutdown()


@pytest.fixture
def host():
    with ExitStack() as servers:
        yield lambda app, prefix="": servers.enter_context(hosting(app, prefix))


def test_nothing_is_clipped_on_any_page_at_any_width(visit, demo_url):
    explorer = visit(demo_url, ranges={"lexical": [0, 0.9], "summary_words": [5, 200]}, share=70)
    page, faults = explorer.page, {}
    for link in page.locator("header .nav-link[data-do]").all():
        link.click()
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            explorer.settle()
            if found := page.evaluate(OUT_OF_REACH):
                faults[link.text_content(), width] = found
    assert faults == {}


def test_in_a_narrow_window_a_clicked_row_and_the_options_come_into_view(visit, demo_url):
    page = visit(demo_url, size=(390, 844)).page
    page.locator("tbody tr").nth(7).click()
    expect(page.locator("#place")).to_have_text("8 of 360")
    expect(page.locator(".card.chosen .name")).to_be_in_viewport()
    page.get_by_role("button", name="Options").click()
    expect(page.locator("#options .dropdown-menu")).to_be_in_viewport(ratio=1)


def test_python_alone_adds_controls_and_the_app_works_under_a_prefix(host, visit, demo, monkeypatch):
    view = ModuleType("own")
    view.FIELDS, view.OUTPUTS, view.render = (), ("longest.children",), lambda *_: ["Longest"]
    view.register = lambda app, _: app.callback(Input("longest", "n_clicks"), prevent_initial_call=True)(
        lambda _: send(put("ranges", "summary_words", value=(70, None)))
    )
    controls = [dbc.Checklist(["lead-3", "t5-small"], id="own"), dbc.Button(id="longest")]
    first, *others = factory.pages(demo, [])
    own = replace(
        first,
        layout=[*controls, *first.layout],
        views=[*first.views, view],
        bindings=[*first.bindings, Binding("own.value", ("systems",), [])],
    )
    monkeypatch.setattr(factory, "pages", lambda *_: [own, *others])
    mimetypes.add_type("text/plain", ".js")  # as on Windows
    page, scores = visit(host(app_of(demo), "/user/ada/proxy/8050")).page, demo.scores()
    count = page.locator("#selected-count b")
    page.locator("#own").get_by_label("lead-3").check()
    expect(count).to_have_text("60")
    page.get_by_role("button", name="Longest").click()
    expect(count).to_have_text(str(((scores.system == "lead-3") & (scores.summary_words >= 70)).sum()))
    page.go_back()
    page.go_back()
    expect(count).to_have_text("360")
    expect(page.locator("#own").get_by_label("lead-3")).not_to_be_checked()


def test_charts_download_for_a_paper_and_the_hint_stays_dismissed(visit, demo_url, demo):
    page, drawn = visit(demo_url, theme="dark", colour="system").page, demo.scores().quadrant.count()

    def download(where, kind):
        with page.expect_download() as file:
            page.locator(where).get_by_role("button", name=f"Download as {kind}").first.click()
        return file.value.path().read_bytes()

    svg = ElementTree.fromstring(download("#map", "SVG"))
    assert len(svg.findall(".//{*}path[@class='point plotly-customdata']")) == drawn  # vectors, not a picture
    assert {"lead-3", "t5-small", "Extraction"} <= set(svg.itertext())
    assert {"fill: rgb(17, 17, 17)" in text.get("style") for text in svg.findall(".//{*}text")} == {True}
    png = download("#map", "PNG")
    assert (png[1:4], struct.unpack(">I", png[16:20])) == (b"PNG", (2560,))
    assert {"lexical", "summaries"} <= set(ElementTree.fromstring(download("#histograms", "SVG")).itertext())

    expect(page.locator("#hint")).to_contain_text("A point is a summary")
    page.get_by_role("button", name="Dismiss this hint").click()
    expect(page.locator("#hint")).to_be_hidden()
    page.reload()
    expect(page.locator("#hint-text")).not_to_be_empty()
    expect(page.locator("#hint")).to_be_hidden()


def test_the_page_comes_back_with_the_connection(visit, demo_url):
    explorer = visit(demo_url)
    page = explorer.page
    page.context.set_offline(True)
    page.locator("tbody tr").nth(6).click()
    page.locator("#system-picker").get_by_role("button", name="reference").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#place")).to_have_text("2 of 60")
    expect(page.locator("#selected-count b")).to_have_text("60")
    expect(page.locator(".card")).to_have_count(6)
    expect(page.get_by_role("alert")).to_be_hidden()
    explorer.faults.clear()  # the requests that failed


def test_a_store_without_sources_opens_on_what_it_has_and_is_followed_as_it_grows(host, visit, tmp_path):
    rows = [pair("", f"Rain fell {n} times.", "Rain fell.") | {"id": str(n), "year": 2019 + n} for n in range(3)]
    store = scored(tmp_path, rows)
    explorer = visit(host(app_of(store)), ranges={"input:year": [2020, None]})
    page = explorer.page
    expect(page.locator("#scatter-caption")).to_contain_text("No example has a source")
    assert sum(len(trace["keys"]) for trace in explorer.traces()) == 2
    expect(page.locator("#quadrant-chips button")).to_have_count(0)
    expect(page.locator(".target .passage")).to_have_text("Rain fell.")
    expect(page.locator("#active-filters")).to_contain_text("year ≥ 2020")
    store.add(write_jsonl(tmp_path / "more.jsonl", [{"id": str(n), "summary:new": "Snow fell."} for n in range(3)]))
    expect(page.locator("#system-picker")).to_contain_text("new")
    expect(page.locator("#selected-count")).to_have_text("6 of 9 summaries")


def test_many_systems_stay_apart(host, visit, tmp_path):
    words = "rain fell on the old town while bells rang".split()
    rows = [
        {"document": " ".join(words)}
        | {f"summary:s{n}": " ".join([*words[: 1 + (i + n) % 9], "zz"]) for n in range(46)}
        for i in range(10)
    ]
    explorer = visit(host(app_of(scored(tmp_path, rows, preset="lexical"))))
    page = explorer.page

    def glyphs(where):
        return page.locator(f"{where} .glyph").evaluate_all("all => all.map(i => [i.style.background, i.className])")

    assert len({tuple(glyph) for glyph in glyphs("#scatter-caption")}) == 46
    on_top = [key % 46 for trace in explorer.traces() for key in trace["keys"]][-23:]
    assert len(set(on_top)) > 10
    page.get_by_role("button", name="46 systems").click()
    for name in ("s12", "s24"):  # which share a colour among all
        page.locator("#system-list").get_by_role("button", name=name, exact=True).click()
    expect(page.locator("#scatter-caption .glyph")).to_have_count(2)
    explorer.settle()
    assert len({colour for colour, _ in glyphs("#scatter-caption")}) == 2
    assert glyphs("#system-chips") == glyphs("#scatter-caption")
