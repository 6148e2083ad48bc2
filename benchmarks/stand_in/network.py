"""Python processes in a network namespace with only loopback up, which ROS 2's discovery cannot leave."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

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
        self.paths = [str(Path(__file__).parents[2])]

    def fovsim(self, *arguments):
        return self.start("-m", "fovsim", *arguments)

    def robot(self, scenario, seed):
        node = "-m", "benchmarks.stand_in.node", scenario, seed
        return self.start(*node, ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")

    def wait_for(self, process, text):
        """Fails at once if any process has failed."""
        deadline = time.monotonic() + PATIENCE
        while text not in process.output:
            failed = [each.output for each in self.processes if (each.popen.poll() or 0) > 0]
            assert not failed, failed[0]
            assert time.monotonic() < deadline, process.output
            time.sleep(0.05)

    def start(self, *arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
        environment |= {"ROS_HOME": str(self._folder), "OMP_NUM_THREADS": "1", **variables}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [*self.paths, os.environ.get("PYTHONPATH")]))
        command = [*self._enter, sys.executable, *map(str, arguments)]
        log = self._folder / f"{len(self.processes)}.log"
        self.processes.append(Process(command, log, env=environment))
        return self.processes[-1]


@contextmanager
def private_network(folder):
    """Its processes work in `folder`, and end with it. Raises OSError if it cannot be made."""
    is_root = sys.platform == "linux" and os.geteuid() == 0
    unshare = ["unshare", "--net", "--mount", *([] if is_root else ["--map-root-user"]), "sh", "-c", _HOLD]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(unshare, text=True, **pipes) as holder:
        if holder.stdout.readline() != "up\n":
            raise OSError(holder.stderr.read().strip())
        enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount", f"--wd={folder}"]
        network = Network(enter if is_root else [*enter, "--user", "--preserve-credentials"], folder)
        try:
            yield network
        finally:
            for process in network.processes:
                process.popen.kill()
                process.popen.wait()
