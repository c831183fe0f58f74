"""Serves the page: on this machine alone, or to whoever has the token."""

import errno
import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Sequence
from pathlib import Path
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from summlens.dashboard.privacy import behind_proxy, checked_url
from summlens.dashboard.start.site import folder_site, store_site
from summlens.dashboard.start.workspace import UPLOAD_LIMIT
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.generate.choices import by_system

_USUAL_PORTS = range(8050, 8100)


class Server:
    """Takes its port at once, so that a busy one is known before any long work."""

    def __init__(
        self, port: int | None, host: str = "127.0.0.1", models: Sequence[str] = (), public_url: str | None = None
    ) -> None:
        """`public_url` is where a proxy offers it."""
        self._models, self._public_url = by_system(models), public_url and checked_url(public_url)
        self._socket, self._host = _listen(host, port), host
        self._address = ipaddress.ip_address(self._socket.getsockname()[0])
        self._token = secrets.token_urlsafe(24)

    def start(self, queries: Queries) -> str:
        """Serves a store in the background for as long as the process lives, and gives the address."""
        token = None if self._address.is_loopback and not self._public_url else self._token
        return self._serve(store_site(queries, self._host, token, self._models), token)

    def start_in(self, folder: Path) -> str:
        """The same for the start page. It opens a folder's files, so it keeps out this machine's other accounts."""
        return self._serve(folder_site(folder, self._host, self._token, self._models), self._token)

    def _serve(self, site: WSGIApplication, token: str | None) -> str:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a redraw is a burst of requests, by design
        site = behind_proxy(site, self._public_url) if self._public_url else site
        # Waitress refuses a larger body on its headers, before it takes any of it.
        server = create_server(site, sockets=[self._socket], threads=8, max_request_body_size=UPLOAD_LIMIT + 1)
        threading.Thread(target=server.run, daemon=True).start()
        name = socket.gethostname() if self._address.is_unspecified else self._host
        own = f"http://{f'[{name}]' if ':' in name else name}:{self._socket.getsockname()[1]}/"
        return (self._public_url or own) + (f"?token={token}" if token else "")


def _listen(host: str, port: int | None) -> socket.socket:
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise SummLensError(f"{host}, port {port or 'any'}, cannot be used: {reason}. Give another --host or --port.")
