"""The errors that commands print without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file or field and the remedy; commands print it as it is."""


class HeadError(RuntimeError):
    """A head could not do what was asked."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """An error that lists the valid names and suggests the nearest."""
    names = sorted(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return InputError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}.")
