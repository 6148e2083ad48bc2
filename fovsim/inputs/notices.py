"""Warnings about input that is used all the same."""

import logging
from functools import lru_cache


@lru_cache(maxsize=1024)
def warn_once(message: str) -> None:
    """A command may load the same files several times."""
    logging.getLogger("fovsim").warning("%s", message)
