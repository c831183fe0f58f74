"""Times the pages in Chromium, and the exports, on a million rows. Prints Markdown.

    python -m benchmarks.page STORE [--map-only]

A smaller STORE is copied up to a million, with the scores shaken so that they do not coincide, and 40% of `lexical`
set to 1. `--map-only` times only the start and the Explore page, and loads no model.
Each time runs from the browser's input event until the frame after the result is in place.
"""

import argparse
import random
import tempfile
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from json import dumps
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from playwright.sync_api import Browser, sync_playwright

import summlens
from benchmarks.browser import Explorer, launch, serving
from benchmarks.commands import cells, measure
from benchmarks.tables import print_table
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.formats.writing.writers import WRITERS
from summlens.pipeline.running.corpus import work_of
from summlens.pipeline.scoring.presets import PRESETS
from summlens.pipeline.store.manifest import TABLES, shard_path
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import with_columns, write_shard

ROWS = 1_000_000
REPEATS = 7

_WATCH = """([event, probe]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const read = () => eval(probe);
    const before = read();
    const patience = new Promise((_, reject) => setTimeout(reject, 60_000, new Error(`No change in ${probe}`)));
    window.timing = Promise.race([patience, new Promise(resolve => addEventListener(event, async ({ timeStamp }) => {
        const isLoading = () => probe.includes('plotly') && dash_stores[0].getState().isLoading;
        while (!read() || read() === before || isLoading()) await frame();
        await frame();
        resolve(performance.now() - timeStamp);
    }, { once: true, capture: true }))]);
}"""
_PREVIEW = "document.querySelector('#tooltip:not([hidden]) .preview')"
_COMPARISON = "document.querySelector('.target .passage')"
_REDRAWN = "document.querySelector('#quadrant-scatter .js-plotly-plot').data"
_SYSTEMS = "!dash_stores[0].getState().isLoading && document.querySelector('#paired table')"
_OVERVIEW = "document.querySelector('#overview .js-plotly-plot')"
_CURATE = "document.querySelector('#cut-cost table')"
_CUT = "document.querySelector('#trade-off .js-plotly-plot').data"

Times = dict[str, list[float]]


def _full_shards(store: StoreReader) -> list[dict[str, pa.Table]]:
    """The store's rows in shards of the size that a large run makes, with a small store repeated to fill one."""
    manifest, budget = store.manifest, PRESETS[store.manifest.preset].shard_work
    whole = {name: pa.concat_tables(store.read(name, s) for s in range(len(manifest.shards))) for name in TABLES}
    texts = whole["examples"]["document"], whole["scores"]["summary"]
    work = work_of(manifest.examples, *(pc.sum(pc.utf8_length(own), min_count=0).as_py() for own in texts))
    repeats, size = -(-budget // work), len(manifest.systems)
    shards = []
    for rows in np.array_split(np.tile(np.arange(manifest.examples), repeats), work * repeats // budget):
        keys = (rows[:, None] * size + np.arange(size)).ravel()
        shards.append({name: table.take(rows if name == "examples" else keys) for name, table in whole.items()})
    return shards


def _distinct(texts: pa.ChunkedArray, rows: NDArray[np.int64]) -> pa.Array:
    """A database would keep equal texts once, and search them once."""
    return pc.binary_join_element_wise(texts, pa.array(rows).cast(pa.string()), " ").combine_chunks()


def enlarge(store: StoreReader, folder: Path) -> None:
    chance, size, patterns = np.random.default_rng(0), len(store.manifest.systems), _full_shards(store)
    firsts = [0]
    while firsts[-1] * size < ROWS:
        number = len(firsts) - 1
        tables = patterns[number % len(patterns)]
        rows = firsts[-1] + np.arange(len(tables["examples"]))
        changed = {"row": rows.repeat(size)}
        for axis in ("lexical", "semantic"):
            shaken = (tables["scores"][axis].to_numpy() + chance.normal(0, 0.03, len(rows) * size)).clip(0, 1)
            piled = np.where(chance.random(len(shaken)) < 0.4 * (axis == "lexical"), 1, shaken)
            changed[axis] = pa.array(piled, from_pandas=True)
        changed["summary"] = _distinct(tables["scores"]["summary"], changed["row"])
        sources = {"row": rows, "document": _distinct(tables["examples"]["document"], rows)}
        fresh = {
            "scores": with_columns(tables["scores"], changed),
            "examples": with_columns(tables["examples"], sources),
        }
        write_shard(folder, number, fresh if number >= len(patterns) else tables | fresh)
        if number >= len(patterns):
            shard_path(folder, "alignments", number).hardlink_to(
                shard_path(folder, "alignments", number % len(patterns))
            )
        firsts.append(firsts[-1] + len(rows))
    replace(store.manifest, examples=firsts[-1], shards=firsts[:-1]).save(folder)
    Index(StoreReader(folder)).save()  # as a run does when it ends


def long_sources(store: StoreReader, folder: Path) -> Path:
    """Two examples whose sources are 20,000 words of other examples' sources, and then their own."""
    examples = [store.example(row) for row in range(100)]
    filler = " ".join("\n".join(example["document"] or "" for example in examples[2:]).split(" ")[:20_000])
    summaries = store.read("scores", 0).to_pandas().groupby("row")
    with (folder / "long.jsonl").open("w") as file:
        for row in (0, 1):
            own = {f"summary:{s.system}": s.summary for s in summaries.get_group(row).itertuples()}
            print(dumps({"document": f"{filler}\n{examples[row]['document']}", **own}), file=file)
    return summlens.score(folder / "long.jsonl", folder / "long").folder


def timed(explorer: Explorer, event: str, probe: str, gesture: Callable[[], object]) -> float:
    explorer.page.evaluate(_WATCH, [event, probe])
    gesture()
    milliseconds = float(explorer.page.evaluate("window.timing"))
    explorer.settle()
    explorer.page.wait_for_timeout(400)
    return milliseconds


def explore(browser: Browser, url: str, *, ready: bool = True) -> Explorer:
    explorer = Explorer(browser.new_page(viewport={"width": 1440, "height": 900}), url)
    explorer.open({}, ready=ready)
    return explorer


def time_million(explorer: Explorer, times: Times) -> None:
    page, chance = explorer.page, random.Random(0)
    points = [point for trace in explorer.traces()[1:] for point in zip(trace["x"], trace["y"], strict=True)]
    apart = {(round(x, 1), round(y, 1)): (x, y) for x, y in points}  # two clicks on one pile would open one example
    for point in chance.sample(list(apart.values()), REPEATS):
        page.mouse.move(0, 0)
        times["hover to preview"].append(
            timed(explorer, "mousemove", _PREVIEW, partial(page.mouse.move, *explorer.pixel(*point)))
        )
        page.mouse.down()
        times["click to comparison"].append(timed(explorer, "mouseup", _COMPARISON, page.mouse.up))
    chips = page.locator("#system-chips button:nth-child(n+2), #quadrant-chips button").all()
    for chip in chance.sample(chips, min(REPEATS, len(chips))):  # each adds to the last, so none was cached
        times["filter to full redraw"].append(timed(explorer, "click", _REDRAWN, chip.click))
    explorer.open({})
    left, right, bottom, top = explorer.layout()["meta"]["frame"]
    for _ in range(REPEATS):
        angles, radius = np.linspace(0, 6, 12), chance.uniform(0.3, 0.47)
        xs = left + (right - left) * (0.5 + radius * np.cos(angles))
        ys = bottom + (top - bottom) * (0.5 + radius * np.sin(angles))
        lasso = [explorer.pixel(x, y) for x, y in zip(xs, ys, strict=True)]
        times["lasso"].append(timed(explorer, "mouseup", _REDRAWN, partial(explorer.drag, *lasso)))
    for scope in ("summary", "source"):
        explorer.open({"search_in": scope})
        for word in ["police", "school", "league", "minister", "water", "hospital", "bank"][:REPEATS]:
            times[f"search in each {scope}"].append(
                timed(explorer, "input", _REDRAWN, partial(page.locator("input#search").fill, word))
            )


def time_long(explorer: Explorer, times: Times) -> None:
    for repeat in range(REPEATS):
        row = explorer.page.locator("tbody tr").nth(0 if repeat % 2 else -1)
        times["click to comparison, 20,000 words"].append(timed(explorer, "click", _COMPARISON, row.click))


def time_pages(explorer: Explorer, times: Times, has_quadrants: bool) -> None:
    page = explorer.page
    openers = {
        "Systems": (page.locator(".to-systems"), _SYSTEMS),
        "Curate": (page.locator(".to-curate"), _CURATE),
        "Overview": (page.locator(".to-overview"), _OVERVIEW),
    }
    for name, (opener, probe) in openers.items():
        for repeat in range(REPEATS):
            explorer.open({"ranges": {"summary_words": [repeat + 1, None]}})
            times[f"open {name}"].append(timed(explorer, "click", probe, opener.click))
    explorer.open({"section": "curate"})
    for share in range(60, 60 + REPEATS) if has_quadrants else ():
        sliding = partial(page.locator("#share").fill, str(share))
        times["move Curate's slider"].append(timed(explorer, "input", _CUT, sliding))


def time_trial(explorer: Explorer, times: Times, store: StoreReader) -> None:
    page, example = explorer.page, store.example(2)
    explorer.open({"section": "try"}, ready=False)
    page.wait_for_selector("#trial-marks[style]", state="attached")  # once it is fitted to the drawn map
    explorer.settle()
    page.fill("#trial-source", example["document"])
    for repeat, summary in enumerate(store.read("scores", 0)["summary"].to_pylist()[: REPEATS + 1]):
        name = "Try a text: edit to comparison" if repeat else "Try a text: the first, which loads the models (once)"
        times[name].append(timed(explorer, "input", _COMPARISON, partial(page.fill, "#trial-summary", summary)))


def time_exports(store: Path, scratch: Path) -> None:
    rows = []
    for ending in WRITERS:
        files = ["-o", scratch / f"kept.{ending}", "--dropped", scratch / f"dropped.{ending}"]
        rows.append([f"`filter` to {ending}", *cells(*measure("filter", store, "--range", "lexical=0.2:", *files))])
    for name, options in {"": [], " to HTML": ["-o", scratch / "report.html"]}.items():
        rows.append([f"`report`{name}", *cells(*measure("report", store, *options))])
    print_table(["command", "seconds", "peak MB"], rows)


def main(folder: Path, *, map_only: bool) -> None:
    store = summlens.open(folder)
    times: Times = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        if store.manifest.examples * len(store.manifest.systems) < ROWS:
            enlarge(store, folder := Path(scratch) / "million")
        browser = launch(playwright)
        started = time.perf_counter()
        with serving("serve", folder) as url:
            urllib.request.urlopen(url).close()
            times["`serve` to first byte (once)"].append(1000 * (time.perf_counter() - started))
            explorer = explore(browser, url, ready=False)
            explorer.page.wait_for_selector("#quadrant-scatter .heatmaplayer image", state="attached", timeout=120_000)
            times["`serve` to drawn map (once)"].append(1000 * (time.perf_counter() - started))
            explorer.wait_until_ready()
            times["`serve` to drawn page (once)"].append(1000 * (time.perf_counter() - started))
            time_million(explorer, times)
            if not map_only:
                time_pages(explorer, times, store.manifest.has_quadrants)
                time_trial(explorer, times, store)
        if not map_only:
            with serving("serve", long_sources(store, Path(scratch))) as url:
                time_long(explore(browser, url), times)
        print_table(
            ["gesture", "median, ms", "slowest, ms"],
            [[name, f"{median(own):,.0f}", f"{max(own):,.0f}"] for name, own in times.items()],
        )
        if not map_only:
            time_exports(folder, Path(scratch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path, metavar="STORE")
    parser.add_argument("--map-only", action="store_true")
    main(**vars(parser.parse_args()))
