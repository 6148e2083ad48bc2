"""Lets `make_vec` fork its workers after this process has used OpenCV.

A child inherits OpenCV's thread pool without its threads, and may then wait for them for ever. So the pool is
put away for the moment of the fork. Workers stay at one thread, which also keeps them off each other's cores.
"""

import os

import cv2

_threads: list[int] = []


def _put_pool_away() -> None:
    _threads.append(cv2.getNumThreads())
    cv2.setNumThreads(1)


def make_forking_safe() -> None:
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(before=_put_pool_away, after_in_parent=lambda: cv2.setNumThreads(_threads.pop()))
