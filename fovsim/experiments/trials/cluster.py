"""The same pool on each worker of a Dask cluster, with copies of the user's files and modules."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fovsim.experiments.trials.manifest import Experiment
from fovsim.experiments.trials.pool import Executor, Job, WorkerPool, mirrored
from fovsim.inputs.errors import InputError, needs_extra

with needs_extra("cluster", "A cluster"):
    import distributed

MAX_SENT_BYTES = 1_000_000_000
_WINDOW, _CONNECT_SECONDS = 4096, 10
_PREFIX = "fovsim-trials-"


class _Outpost(distributed.WorkerPlugin):
    """The scheduler gives it to every worker, also to those that join or restart later."""

    def __init__(self, experiment: Experiment, timeout: float) -> None:
        if sum(file.stat().st_size for file in experiment.files) > MAX_SENT_BYTES:
            raise InputError(
                f"Your files come to over {MAX_SENT_BYTES // 10**9} GB. Use fewer or smaller ones."
            )
        self._files = {file: file.read_bytes() for file in experiment.files}
        self._module_folders = sorted({place.parent for place in experiment.modules.values()})
        self._payload, self._timeout, self._cwd = experiment.payload, timeout, Path.cwd()
        self.version = version("fovsim")

    def setup(self, worker: distributed.Worker) -> None:
        self._root = root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=worker.local_directory)).resolve()
        mirrored(root, self._cwd).mkdir(parents=True, exist_ok=True)
        while self._files:
            file, contents = self._files.popitem()
            mirrored(root, file).parent.mkdir(parents=True, exist_ok=True)
            mirrored(root, file).write_bytes(contents)
        folders = [mirrored(root, folder) for folder in self._module_folders]
        self.workers = WorkerPool(self._payload, self._timeout, root, mirrored(root, self._cwd), folders)

    def teardown(self, worker: distributed.Worker) -> None:
        self.workers.close()
        shutil.rmtree(self._root, ignore_errors=True)


def _run(name: str, job: Job) -> dict[str, Any]:
    worker = distributed.get_worker()
    outpost: Any = worker.plugins[name]
    if outpost.version != version("fovsim"):
        raise InputError(f"{worker.address} has fovsim {version('fovsim')}. Install {outpost.version} there.")
    try:
        return outpost.workers.run(job)
    except (RuntimeError, ValueError):  # the pool was closed under it: this worker is shutting down
        raise distributed.Reschedule from None


def _collect(future: distributed.Future) -> dict[str, Any]:
    try:
        return future.result()
    except distributed.KilledWorker:
        return {"error": "Every cluster worker that tried it died."}
    except CancelledError:
        raise ConnectionError("The cluster has gone. Repeat the command to resume.") from None


@contextmanager
def cluster_pool(address: str, experiment: Experiment, timeout: float, run_name: str) -> Iterator[Executor]:
    """A resumed run has the same `run_name`, and so replaces what the killed one left on the workers."""
    outpost, name = _Outpost(experiment, timeout), _PREFIX + uuid.uuid5(uuid.NAMESPACE_URL, run_name).hex
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}' ({error}). Give tcp://HOST:PORT."
        ) from None
    with client:
        client.register_plugin(outpost, name=name)
        try:
            yield Executor(lambda job: client.submit(_run, name, job, pure=False), _collect, _WINDOW)
        finally:
            if client.status == "running":
                client.cancel([distributed.Future(key, client) for key in list(client.futures)])
                client.unregister_worker_plugin(name)
