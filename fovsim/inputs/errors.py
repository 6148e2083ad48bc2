"""The errors that commands print without a traceback, and warnings about input that is used all the same."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache

_SECRET_URL = re.compile(r"\b(rts?ps?|rtmps?|[a-z]{2,9}(?=:/\S{0,2000}[@=])):/\S*", re.IGNORECASE)


def without_secrets(text: str) -> str:
    """A camera's URL may hold a password before its host, in its path or in its query."""
    return _SECRET_URL.sub(r"\1://...", text)


class _PrintedError(Exception):
    def __init__(self, message: object = "") -> None:
        super().__init__(without_secrets(str(message)))


class InputError(_PrintedError, ValueError):
    """Bad input. The message names the file or field and the remedy; commands print it as it is."""


class HeadError(_PrintedError, RuntimeError):
    """A head could not do what was asked."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """An error that lists the valid names and suggests the nearest."""
    names = sorted(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return InputError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}.")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Round an import: turns its failure into an error that says what to install."""
    try:
        yield
    except ImportError as error:
        missing = error.name or str(error).strip()
        raise InputError(
            f"{purpose} needs the extra '{extra}' (cannot import {missing}). "
            f"In fovsim's folder, run: pip install '.[{extra}]'"
        ) from None


@lru_cache(maxsize=1024)
def warn_once(message: str) -> None:
    """A command may load the same files several times."""
    logging.getLogger("fovsim").warning("%s", message)
