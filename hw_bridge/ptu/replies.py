"""Parses what the unit sends: [echo] `*` [result] CR LF, or [echo] `!` message CR LF."""

import re
from dataclasses import dataclass

from hw_bridge.ports import WireFault

MAX_LINE = 256
_LIMIT_HIT = re.compile(rb"![PT]")  # arrives at any time, with no line ending
_REPLY = re.compile(rb"([^*!]*)([*!])(?: ([ -~]*))?")
_NUMBER = re.compile(r"(?:[A-Za-z]+ )*(-?\d{1,9}(?:\.\d{1,9})?)(?: [A-Za-z][A-Za-z/ ]*(?:\^2)?)? ?")


@dataclass(frozen=True)
class Reply:
    echo: str
    accepted: bool
    text: str

    @property
    def number(self) -> float:
        """The one number of a terse or verbose result. Wording differs between units, and is ignored."""
        match = _NUMBER.fullmatch(self.text)
        if not match:
            raise WireFault(f"expected a number, not {self.text!r}")
        return float(match[1])


def without_limit_hits(data: bytes) -> bytes:
    return _LIMIT_HIT.sub(b"", data).strip(b"\r\n")


def parse_reply(line: bytes) -> Reply:
    match = _REPLY.fullmatch(without_limit_hits(line))
    if not match or len(line) > MAX_LINE or not line.isascii():
        raise WireFault(f"an unreadable reply, {line[:60]!r}")
    echo, mark, text = (part.decode() for part in match.groups(b""))
    return Reply(echo.strip(), mark == "*", text)
