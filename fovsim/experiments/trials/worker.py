"""A worker process: it takes jobs from one pipe and puts replies in another."""

import os
import pickle
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO


def serve(jobs: BinaryIO, replies: BinaryIO) -> None:
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read, args=(jobs, inbox), daemon=True).start()
    import cv2

    from fovsim.experiments.trials.jobs import JobRunner

    cv2.setNumThreads(1)
    briefing = inbox.get()
    if briefing is None:
        return
    runner = JobRunner(*briefing)
    for job in iter(inbox.get, None):
        with suppress(BrokenPipeError):
            replies.write(pickle.dumps(runner.do(*job)))
            replies.flush()
    runner.clear()


def _read(jobs: BinaryIO, inbox: SimpleQueue) -> None:
    """The pipe closes however the parent ends. The worker then goes too, even in mid-episode."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(jobs))
    inbox.put(None)
    time.sleep(0.5)
    os._exit(0)
