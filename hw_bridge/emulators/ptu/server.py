"""Serves an emulated controller in real time, on a pseudo-terminal or a loopback TCP port."""

import os
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from hw_bridge.clock import Clock
from hw_bridge.emulators.ptu.controller import Controller

_LONGEST_WAIT = 0.25


def serve_terminal(controller: Controller, announce: Callable[[str], None], clock: Clock) -> NoReturn:
    import pty  # not on Windows
    import tty

    master, terminal = pty.openpty()  # holding both ends lets clients come and go
    tty.setraw(terminal)
    os.set_blocking(master, False)
    announce(os.ttyname(terminal))
    while True:
        _relay(controller, master, clock)


def serve_tcp(controller: Controller, port: int, announce: Callable[[str], None], clock: Clock) -> NoReturn:
    """One client at a time, each greeted as an E-series unit would."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        announce(f"socket://127.0.0.1:{listener.getsockname()[1]}")
        while True:
            with listener.accept()[0] as client, suppress(ConnectionError):
                client.setblocking(False)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                controller.greet(clock.now())
                _relay(controller, client.fileno(), clock)


def _relay(controller: Controller, descriptor: int, clock: Clock) -> None:
    """Returns when the client hangs up."""
    while True:
        wait = controller.output[0][0] - clock.now() if controller.output else _LONGEST_WAIT
        if select.select([descriptor], [], [], min(max(wait, 0), _LONGEST_WAIT))[0]:
            if not (data := os.read(descriptor, 4096)):
                return
            controller.receive(data, clock.now())
        if data := controller.take_output(clock.now()):
            with suppress(BlockingIOError):  # with nobody reading, a real line loses them too
                os.write(descriptor, data)
