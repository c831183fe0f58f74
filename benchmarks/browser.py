"""Drives the real command in a real browser, for the page's benchmark and its tests."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, Playwright

_PLOT = "document.querySelector('#quadrant-scatter .js-plotly-plot')"


def launch(playwright: Playwright) -> Browser:
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])  # WebGL without a GPU


@contextmanager
def serving(*arguments: object) -> Iterator[str]:
    command = [sys.executable, "-m", "summlens", *map(str, arguments), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


class Explorer:
    def __init__(self, page: Page, url: str) -> None:
        url, _, self._entry = url.partition("?")  # the token, where the server has one
        self.page, self.url = page, url
        self.faults: list[str] = []
        page.on("console", lambda message: self.faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda r: None if r.url.startswith((url, "data:", "blob:")) else self.faults.append(r.url))

    def open(self, view: dict[str, Any], *, ready: bool = True) -> None:
        if self._entry:
            self.page.context.request.get(f"{self.url}?{self._entry}", max_redirects=0)  # which sets the cookie
        self.page.goto(f"{self.url}?{urlencode({name: json.dumps(value) for name, value in view.items()})}")
        if ready:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        self.page.wait_for_selector(".card", timeout=120_000)  # a busy machine is no fault of the page
        self.settle()

    def settle(self) -> None:
        """Waits until no view is waiting for the server, and the scatter is drawn."""
        self.page.evaluate(
            f"""async () => {{
                const frame = () => new Promise(requestAnimationFrame);
                const isBlank = () => document.body.dataset.section === "explore" && !{_PLOT}?.layout?.meta;
                const busy = () => isBlank() || dash_stores[0].getState().isLoading;
                const deadline = Date.now() + 60_000;
                for (let calm = 0; calm < 3; await frame()) {{
                    calm = busy() ? 0 : calm + 1;
                    if (Date.now() > deadline) throw new Error("The page does not come to rest.");
                }}
            }}"""
        )

    def layout(self) -> Any:
        return self.page.evaluate(f"{_PLOT}.layout")

    def traces(self) -> Any:
        """Each with its type and name, and with `x`, `y` and `keys` if it draws points."""
        return self.page.evaluate(
            f"""{_PLOT}._fullData.map(t => ({{
                type: t.type, name: t.name, x: [...t.x], y: [...t.y], keys: [...(t.customdata ?? [])]
            }}))"""
        )

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        left, right, bottom, top = self.layout()["meta"]["frame"]
        box = self.page.locator("#quadrant-scatter .nsewdrag").bounding_box()
        assert box
        across, down = (x - left) / (right - left), (top - y) / (top - bottom)
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def lone_point(self) -> tuple[int, float, float]:
        """The key and place of the drawn point that is farthest from any other."""
        points = [p for t in self.traces() if t["keys"] for p in zip(t["keys"], t["x"], t["y"], strict=True)]
        return max(
            points[:300],
            key=lambda p: min((abs(p[1] - q[1]) + abs(p[2] - q[2]) for q in points if q is not p), default=0),
        )

    def drag(self, *pixels: tuple[float, float]) -> None:
        self.page.mouse.move(*pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.page.mouse.move(*pixel, steps=3)
        self.page.mouse.up()

    def click_point(self, x: float, y: float) -> None:
        self.page.mouse.move(*self.pixel(x, y))
        self.page.wait_for_selector("#tooltip .preview")
        self.page.mouse.down()
        self.page.mouse.up()
