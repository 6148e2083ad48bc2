"""Imports that need one of fovsim's extras."""

from collections.abc import Iterator
from contextlib import contextmanager

from fovsim.inputs.errors import InputError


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
