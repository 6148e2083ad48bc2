"""A viser server that answers only its own page, at an address with a secret token.

Every user of the machine, and any page in their browsers, can reach a loopback port, and this one may move a
robot. viser checks neither Origin nor Host, moves to another port unasked, and lets a page open a public
tunnel. The token is in the path: viser's page drops the query from its websocket's address, and a cookie
would also go to the machine's other ports.
"""

import io
import ipaddress
import secrets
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


def _origin_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class PrivateServer(viser.ViserServer):
    """`on_look` gets the query of each `/look` request, on the server's thread."""

    def __init__(self, listener: socket.socket, host: str, on_look: Callable[[dict[str, str]], None]) -> None:
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), machine, f"{machine}.local"}
        self._on_look, self._token = on_look, secrets.token_hex(24)
        self.address = f"{_origin_of(listener)}/{self._token}"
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
        path, _, query = request.path.partition("?")
        token, _, page = path.removeprefix("/").partition("/")
        if not (
            secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
            and self._is_own_page(request)
        ):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the whole address that fovsim printed.\n")
        if page.lstrip("/") == "alive":
            return connection.respond(HTTPStatus.OK, "")
        if page.lstrip("/") == "look" and "X-Fovsim" in request.headers:  # another site cannot add a header
            self._on_look(dict(parse_qsl(query)))
            return connection.respond(HTTPStatus.OK, "")
        # viser's page writes this query itself. It would take its scripts from any server that another names.
        if page or query not in ("", f"websocket=ws://{request.headers['Host']}/{token}"):
            return connection.respond(HTTPStatus.NOT_FOUND, "The viewer's address ends with its token.\n")
        response = self._serve_file(connection, Request("/", request.headers))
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
