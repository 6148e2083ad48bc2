"""Serves an emulated controller in real time, on a pseudo-terminal or a loopback port."""

import os
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from hw_bridge.clock import Clock
from hw_bridge.emulators.network import PacketDevice
from hw_bridge.emulators.wire import WireDevice

_LONGEST_WAIT = 0.05


def serve_terminal(controller: WireDevice, announce: Callable[[str], None], clock: Clock) -> NoReturn:
    import pty  # not on Windows
    import tty

    master, terminal = pty.openpty()  # holding both ends lets clients come and go
    tty.setraw(terminal)
    os.set_blocking(master, False)
    announce(os.ttyname(terminal))
    while True:
        _relay(controller, master, clock)


def serve_tcp(controller: WireDevice, port: int, announce: Callable[[str], None], clock: Clock) -> NoReturn:
    """One client at a time."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        announce(f"127.0.0.1:{listener.getsockname()[1]}")
        while True:
            with listener.accept()[0] as client, suppress(ConnectionError):
                client.setblocking(False)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                controller.greet(clock.now())
                _relay(controller, client.fileno(), clock)


def serve_udp(device: PacketDevice, port: int, announce: Callable[[str], None], clock: Clock) -> NoReturn:
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", port))
        announce(f"127.0.0.1:{listener.getsockname()[1]}")

        def answer(sender: tuple[str, int], packet: bytes, time: float) -> None:
            listener.sendto(packet, sender)

        while True:
            if select.select([listener], [], [], _LONGEST_WAIT)[0]:
                with suppress(ConnectionError):  # how Windows reports that an earlier client has left
                    packet, sender = listener.recvfrom(4096)
                    device.receive(packet, clock.now(), partial(answer, sender))
            device.advance(clock.now())


def _relay(controller: WireDevice, descriptor: int, clock: Clock) -> None:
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
