"""Serves the page on this machine alone."""

import errno
import logging
import socket
import threading
from contextlib import suppress

from waitress.server import create_server

from summlens.dashboard.app import create_app
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store.index import Index
from summlens.pipeline.store.queries import Queries

HOST = "127.0.0.1"
_USUAL_PORTS = range(8050, 8100)


class Server:
    """Takes its port at once, so that a busy one is known before any long work."""

    def __init__(self, port: int | None) -> None:
        self._socket = _listen(port)

    def start(self, queries: Queries) -> str:
        """Serves in the background for as long as the process lives, and gives the address."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a redraw is a burst of requests, by design
        server = create_server(create_app(queries).server, sockets=[self._socket], threads=8)
        threading.Thread(target=_warm, args=[queries.index], daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        return f"http://{HOST}:{self._socket.getsockname()[1]}/"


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
