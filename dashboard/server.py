"""Serves the page on this machine alone."""

import errno
import logging
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from waitress.server import create_server

from summlens.dashboard.app import create_app
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store.index import Index
from summlens.pipeline.store.queries import Queries
from summlens.pipeline.store.store import Store

HOST = "127.0.0.1"
_USUAL_PORTS = range(8050, 8100)


class Server:
    """Takes its port at once, so that a busy one is known before any long work."""

    def __init__(self, port: int | None, *, browser: bool, say: Callable[[str], None]) -> None:
        self._socket = _listen(port)
        self._browser, self._say = browser, say

    def show(self, store: Store) -> None:
        index = Index(store)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a redraw is a burst of requests, by design
        server = create_server(create_app(Queries(index)).server, sockets=[self._socket], threads=8)
        threading.Thread(target=_warm, args=[index], daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        url = f"http://{HOST}:{self._socket.getsockname()[1]}/"
        self._say(f"Serving {store.manifest.name} at {url} (Ctrl-C stops it)")
        if self._browser:
            webbrowser.open(url)

    def wait(self) -> None:
        with suppress(KeyboardInterrupt):
            while not threading.Event().wait(1):  # on Windows, an endless wait would be deaf to Ctrl-C
                pass


def _warm(index: Index) -> None:
    with suppress(SummLensError):  # the page meets the same error, and shows it
        index.refresh()


def _listen(port: int | None) -> socket.socket:
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            return socket.create_server((HOST, candidate))
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise SummLensError(f"Port {port} cannot be used: {reason}. Give another with --port, or leave that out.")
