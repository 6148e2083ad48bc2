"""Everything that initialises rclpy runs in a network namespace of its own, with only loopback up."""

import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PATIENCE = 280
# Fast DDS also talks through shared memory, which a network namespace does not separate.
_HOLD = "ip link set lo up && mount -t tmpfs tmpfs /dev/shm && echo up && exec cat"


class Process:
    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT, **options)

    @property
    def output(self):
        return self._log.read_text()

    def finish(self):
        return self.popen.wait(PATIENCE)

    def result(self):
        """Of a client."""
        assert self.finish() == 0, self.output
        return json.loads(self.output.partition("RESULT ")[2].splitlines()[0])


class Network:
    def __init__(self, enter, folder):
        self._enter, self._folder, self.processes = enter, folder, []

    def nodes(self, *arguments):
        return self._start("-m", "fovsim", "ros", *arguments)

    def client(self, name):
        return self._start(HERE / "plain_clients.py", name, ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")

    def wait_for(self, process, text):
        """Fails at once if any process has failed."""
        deadline = time.monotonic() + PATIENCE
        while text not in process.output:
            failed = [each.output for each in self.processes if (each.popen.poll() or 0) > 0]
            assert not failed, failed[0]
            assert time.monotonic() < deadline, process.output
            time.sleep(0.05)

    def _start(self, *arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
        environment |= {"ROS_HOME": str(self._folder), "OMP_NUM_THREADS": "1", **variables}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
        command = [*self._enter, sys.executable, *map(str, arguments)]
        log = self._folder / f"{len(self.processes)}.log"
        self.processes.append(Process(command, log, env=environment))
        return self.processes[-1]


@pytest.fixture
def network(tmp_path):
    for package in ("rclpy", "sensor_msgs", "diagnostic_msgs", "visualization_msgs"):
        if not find_spec(package):
            pytest.skip(f"ROS 2's {package} is not installed")
    is_root = sys.platform == "linux" and os.geteuid() == 0
    unshare = ["unshare", "--net", "--mount", *([] if is_root else ["--map-root-user"]), "sh", "-c", _HOLD]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        holder = subprocess.Popen(unshare, text=True, **pipes)
    except FileNotFoundError:
        pytest.skip("there is no unshare, to keep ROS 2's discovery off the network")
    with holder:
        if holder.stdout.readline() != "up\n":
            pytest.skip(f"cannot make a network namespace: {holder.stderr.read().strip()}")
        enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount", f"--wd={tmp_path}"]
        network = Network(enter if is_root else [*enter, "--user", "--preserve-credentials"], tmp_path)
        yield network
        for process in network.processes:
            process.popen.kill()
            process.popen.wait()
