from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import Explorer, launch, serving
from summlens.pipeline import DATA
from tests.stores import pair, scored

expect.set_options(timeout=60_000)  # a busy machine is no fault of the page

FILLER = "\n".join(f"Stall {n} at the market sold rope all morning." for n in range(300))
HOSTILE = '<b>Oslo</b> <script>window.broken = 1</script> <img src=x onerror="window.broken = 1"> <unk> </s> =1+1'
ODD = "a\"b'c <i>"
ROWS = [
    pair("🙂🙂 In June, Oslo won the bid.", "🙂 Oslo won. Oslo lost.", "A win for Oslo.") | {"id": "007", "year": 1999},
    pair("Oslo won the bid.", HOSTILE, "Oslo won.") | {"id": "1e5", "year": 2001, "<u>kind</u>": "<b>x</b>"},
    pair(
        "Heavy rain fell overnight, and several roads closed.\n\nذهب الولد إلى المدرسة.\n"
        "The council has said that it will meet later in the week.",
        "Here is a summary of the article:\n\n- **Rain** fell.\n- Roads closed.",
    )
    | {"id": "2024-01-05"},
    pair(f"{FILLER}\nOde won the cup.", "The cup went to Ode.", "Ode won.")
    | {"id": "NA", f"summary:{ODD}": "Ode lost."},
    pair(None, "Rain fell.", "Rain fell hard.") | {"id": "no source"},
]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def demo_url():
    with serving("serve", DATA / "demo" / "store") as url:
        yield url


@pytest.fixture(scope="session")
def odd_url(tmp_path_factory):
    with serving("serve", scored(tmp_path_factory.mktemp("odd"), ROWS).folder) as url:
        yield url


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(*arguments))


@pytest.fixture
def visit(browser, serve):  # asking for `serve` makes a test's servers outlive its pages
    """Opens a page in a browser of its own. The test fails on any console error, or a request beyond the server."""
    explorers = []

    def open_page(url, *, ready=True, size=(1440, 900), theme="light", **view):
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, color_scheme=theme, reduced_motion="reduce"
        )
        context.set_default_timeout(90_000)
        explorers.append(Explorer(context.new_page(), url))
        explorers[-1].open(view, ready=ready)
        return explorers[-1]

    yield open_page
    for explorer in explorers:
        explorer.page.context.close()
    assert [fault for explorer in explorers for fault in explorer.faults] == []
