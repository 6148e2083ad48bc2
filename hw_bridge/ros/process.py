"""Runs any of the five nodes in this process, on one thread."""

import os
import signal
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from fovsim.inputs.errors import InputError
from hw_bridge.ros import topics
from hw_bridge.ros.middleware import describe_discovery
from hw_bridge.ros.records import SearchStatus

_SPIN_SECONDS = 0.1
_SIGNALS = signal.SIGINT, signal.SIGTERM


class _Interruption:
    """Raises at once, which halts a moving head. Later signals must not cut the closing short."""

    def __init__(self) -> None:
        self.has_come = False
        for number in _SIGNALS:
            signal.signal(number, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        self.has_come = True
        self.ignore()
        raise KeyboardInterrupt

    def ignore(self) -> None:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def run(make_nodes: Callable[..., dict[str, Any]], once: bool, ros_arguments: list[str]) -> None:
    """`make_nodes` is given an `ExitStack` for what it opens, and a function that lets the nodes work."""
    interruption = _Interruption()
    with ExitStack() as resources:
        try:
            _start_ros(ros_arguments)
            resources.callback(rclpy.try_shutdown)
            executor = SingleThreadedExecutor()
            resources.callback(executor.shutdown)

            def spin() -> None:
                if interruption.has_come:  # a library has swallowed the exception
                    raise KeyboardInterrupt
                executor.spin_once(_SPIN_SECONDS)

            nodes = make_nodes(resources, spin)
            for node in nodes.values():
                resources.callback(node.close)
                executor.add_node(node.ros)
                node.log.info(f"Ready in {node.ros.get_namespace()}, {describe_discovery(os.environ)}")
            _serve(nodes, once, spin)
        except BaseException:
            if not interruption.has_come:  # inside rclpy's C code, the interrupt turns into other errors
                raise
        finally:
            interruption.ignore()


def _start_ros(arguments: list[str]) -> None:
    try:
        rclpy.init(args=["fovsim", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except Exception as error:  # rclpy's classes for these are private, and differ between releases
        raise InputError(f"ROS 2 did not start. Check what follows --ros-args. {error}") from None


def _serve(nodes: dict[str, Any], once: bool, spin: Callable[[], None]) -> None:
    done = False

    def hear(_: int, status: SearchStatus) -> None:
        nonlocal done
        done = status.done

    if once:  # on the head, if it is here, so that a recording has heard the last status too
        next(iter(nodes.values())).listen(topics.SEARCH_STATUS, hear)
    attention = nodes.get("visual_attention")
    while not done:
        if attention and attention.is_due:
            attention.search_room()
        spin()
