import glob
import re
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.commands.options import (
    LOOPBACK,
    NoBrowser,
    OfferedModels,
    Port,
    opened_despite_damage,
    option,
)
from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.store import Store


def demo(port: Port = None, no_browser: NoBrowser = False, model: OfferedModels = None) -> None:
    """Open the bundled sample in the browser."""
    from summlens.demo import demo_store

    _shower(port, LOOPBACK, no_browser, model, None)(api.open(demo_store()))
    _wait()


def serve(
    context: typer.Context,
    path: Annotated[
        str | None,
        typer.Argument(metavar="[STORE|INPUT]", help="A store, or an input to score behind the page."),
    ] = None,
    port: Port = None,
    host: Annotated[str, option("ADDRESS", "Beyond loopback, visitors need the token that is printed.")] = LOOPBACK,
    no_browser: NoBrowser = False,
    model: OfferedModels = None,
    public_url: Annotated[str | None, option("URL", "The address at which a proxy offers the page.")] = None,
) -> None:
    """Open a store in the browser, or with no argument the start page, where a file can be chosen and scored.

    An input takes the options of `score`, and goes to INPUT.summlens by default.
    """
    show = _shower(port, host, no_browser, model, public_url)
    if path is None:
        show(Path.cwd())
    else:
        _show_named(context, path, show)
    _wait()


def _show_named(context: typer.Context, path: str, show: Callable[[Store], None]) -> None:
    root: Any = context.find_root().command
    scoring, words = root.commands["score"], [path, *context.args]
    # Only score's own parser knows which of the words are inputs, and which are the values of its options.
    inputs = scoring.make_context("summlens serve", ["-o", "unused", *words]).params["input"] or ()
    if stores := [name for name in inputs if (Path(name) / "manifest.json").exists()]:
        if context.args:
            words.remove(stores[0])
            raise SummLensError(f"{stores[0]} is a store already, so it takes no {words[0]}.")
        show(opened_despite_damage(stores[0]))
    elif not (context.args or path == "-" or glob.glob(path) or Path(path).exists()):  # noqa: PTH207
        show(api.open(path))  # which says that there is no such store
    else:
        beside = ["-o", _store_beside(inputs[0])] if inputs else []
        with scoring.make_context("summlens serve", [*beside, *words], obj=show) as own:
            scoring.invoke(own)


def _store_beside(input: str) -> str:
    if input == "-":
        return "stdin.summlens"
    if not (path := Path(input)).exists():  # a pattern, or a hub name
        return re.sub(r"[^\w.-]+", "_", input) + ".summlens"
    return f"{path.resolve() if path.name in ('', '..') else path}.summlens"


def _shower(
    port: int | None, host: str, no_browser: bool, models: list[str] | None, public_url: str | None
) -> Callable[[Store | Path], None]:
    from summlens import startup, terminal

    with startup.uncollected():
        from summlens.dashboard.server import Server

    server = Server(port, host, models or (), public_url)

    def show(what: Store | Path) -> None:
        if isinstance(what, Path):
            name, url = f"the files and stores in {what}", server.start_in(what)
        else:
            name, url = what.manifest.name, server.start(what.queries)
        terminal.say(f"Serving {name} at {url} (Ctrl-C stops it)")
        if not no_browser:
            webbrowser.open(url)

    return show


def _wait() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)
