"""PyBullet clients that keep off the console."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@contextmanager
def silenced() -> Iterator[None]:
    """PyBullet prints banners and warnings from C, which would spoil `--json` and progress bars."""
    _C_LIBRARY.fflush(None)
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with Path(os.devnull).open("wb") as nowhere:
            for descriptor in saved:
                os.dup2(nowhere.fileno(), descriptor)
        yield
    finally:
        _C_LIBRARY.fflush(None)
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def connect(window: bool = False) -> Any:
    """A client of its own, so that worlds in one process never meet. It disconnects when dropped.

    With `window`, PyBullet ends the whole process if it cannot open one.
    """
    with silenced():
        import pybullet
        from pybullet_utils.bullet_client import BulletClient

        return BulletClient(pybullet.GUI if window else pybullet.DIRECT)
