"""Everything that initialises rclpy runs in a network namespace of its own, with only loopback up."""

from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.stand_in.network import private_network

HERE = Path(__file__).parent


@pytest.fixture
def network(tmp_path):
    for package in ("rclpy", "sensor_msgs", "diagnostic_msgs", "visualization_msgs"):
        if not find_spec(package):
            pytest.skip(f"ROS 2's {package} is not installed")
    with ExitStack() as stack:
        try:
            network = stack.enter_context(private_network(tmp_path))
        except OSError as error:
            pytest.skip(f"cannot make a network namespace: {error}")
        network.paths.append(str(HERE))
        network.nodes = partial(network.fovsim, "ros")
        network.client = partial(
            network.start, HERE / "plain_clients.py", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST"
        )
        yield network
