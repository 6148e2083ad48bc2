"""Seeds and sweeps as they are typed on the command line."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from fovsim.inputs.errors import InputError
from fovsim.inputs.yaml_files import TypedLoader, check_extent


class _ValueLoader(TypedLoader):
    """Reads values as a scenario file does. They also label conditions, so 1e-3 must be a number already."""


_ValueLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


def parse_seeds(text: str) -> Iterator[int]:
    parts = [re.fullmatch(r"\s*(\d{1,19})(?::(\d{1,19}))?\s*", part) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or int(part[1]) + 1)) for part in parts if part]
    if len(ranges) < len(parts) or not all(ranges):
        raise InputError(f"--seeds {text}: write 0:100 for the seeds 0 to 99, or a list such as 3,7,20:30.")
    return chain(*ranges)


def parse_sweep(assignments: list[str]) -> dict[str, list[Any]]:
    sweep = {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        values = _values(text)
        if not (values and isinstance(values, list) and re.fullmatch(r"\w+(\.\w+)*", key)):
            raise InputError(
                f"--set {assignment}: write KEY=V1,V2 with YAML values, such as target.count=2,4 or "
                "'target.size=[0.2,0.14],[0.3,0.2]'."
            )
        if key in sweep:
            raise InputError(f"--set {key} is given twice. List its values together: {key}=V1,V2.")
        sweep[key] = values
    return sweep


def parse_labels(assignments: list[str]) -> dict[str, str]:
    labels = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--label {assignment}: write NAME=TEXT, such as 'kalman=Kalman filter'.")
        labels[key.strip()] = text
    return labels


def _values(text: str) -> Any:
    """None unless JSON can hold them, as the folder must."""
    try:
        listed = f"[{text}]".encode()
        check_extent(listed, Path("--set"))
        return json.loads(json.dumps(yaml.load(listed, _ValueLoader)))
    except (yaml.YAMLError, TypeError, ValueError):
        return None
