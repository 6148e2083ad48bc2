"""A viser server that answers only its own page.

Any page that is open in the user's browser can reach a loopback port, and this one may move a robot. viser
checks neither Origin nor Host, moves to another port unasked, and lets a page open a public tunnel.
"""

import io
import ipaddress
import socket
from collections.abc import Callable
from contextlib import redirect_stdout
from http import HTTPStatus
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from fovsim.inputs.errors import InputError

_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot serve on {host}, port {port}: {reason}. "
            "Choose another --host or --port; --port 0 takes a free one."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class PrivateServer(viser.ViserServer):
    """`on_look` gets the query of each `/look` request, on the server's thread."""

    def __init__(self, listener: socket.socket, host: str, on_look: Callable[[dict[str, str]], None]) -> None:
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), machine, f"{machine}.local"}
        self._on_look = on_look
        serve = websockets.asyncio.server.serve

        def guarded(handler: Any, *_address: Any, process_request: Any, **options: Any) -> Any:
            self._serve_file = process_request
            return serve(handler, sock=listener, process_request=self._answer, **options)

        with patch("websockets.asyncio.server.serve", guarded), redirect_stdout(io.StringIO()):
            super().__init__("127.0.0.1", 0, "fovsim", verbose=False)
        if self.get_port() != listener.getsockname()[1]:
            self.stop()
            raise InputError(f"viser {viser.__version__} cannot be kept private. Install viser 1.1.")

    def request_share_url(self, verbose: bool = True) -> None:
        """Never."""

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        if not self._is_own_page(request):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the address that fovsim printed.\n")
        path, _, query = request.path.partition("?")
        if path == "/look" and "X-Fovsim" in request.headers:  # another site cannot add a header
            self._on_look(dict(parse_qsl(query)))
            return connection.respond(HTTPStatus.OK, "")
        if request.path != "/":  # viser's page would take its scripts from any server that a query names
            return connection.respond(HTTPStatus.NOT_FOUND, "The viewer is at /, with no query.\n")
        response = self._serve_file(connection, request)
        if response:
            response.headers["Content-Security-Policy"] = _POLICY
        return response

    def _is_own_page(self, request: Request) -> bool:
        """A site can point its own name at this machine, so other names are refused; numbers are safe."""
        try:
            (host,) = request.headers.get_all("Host")
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return all(origin == f"http://{host}" for origin in request.headers.get_all("Origin"))
