"""Serves the page: on this machine alone, or to whoever has the token."""

import errno
import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

from waitress.server import create_server

from summlens.dashboard.app import create_app
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.generate.choices import by_system

_USUAL_PORTS = range(8050, 8100)


class Server:
    """Takes its port at once, so that a busy one is known before any long work."""

    def __init__(self, port: int | None, host: str = "127.0.0.1", models: Sequence[str] = ()) -> None:
        self._models = by_system(models)
        self._socket, self._host = _listen(host, port), host
        self._address = ipaddress.ip_address(self._socket.getsockname()[0])
        self._token = None if self._address.is_loopback else secrets.token_urlsafe(24)

    def start(self, queries: Queries) -> str:
        """Serves in the background for as long as the process lives, and gives the address."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a redraw is a burst of requests, by design
        app = create_app(queries, self._host, self._token, self._models)
        server = create_server(app.server, sockets=[self._socket], threads=8)
        threading.Thread(target=_warm, args=[queries.index], daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        name = (
            socket.gethostname()
            if self._address.is_unspecified
            else f"[{self._host}]"
            if ":" in self._host
            else self._host
        )
        return f"http://{name}:{self._socket.getsockname()[1]}/" + (f"?token={self._token}" if self._token else "")


def _warm(index: Index) -> None:
    with suppress(SummLensError):  # the page meets the same error, and shows it
        index.refresh()


def _listen(host: str, port: int | None) -> socket.socket:
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise SummLensError(f"{host}, port {port or 'any'}, cannot be used: {reason}. Give another --host or --port.")
