"""The two files that a single search leaves in its folder."""

import json
from pathlib import Path
from typing import Any

from fovsim.inputs.errors import InputError
from fovsim.inputs.outputs import claim_output
from fovsim.inputs.writing import Outputs

REPORT, RESULT = "report.html", "result.json"


def claim_result(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    for name in (REPORT, RESULT):
        claim_output(folder / name, overwrite)


def write_result(folder: Path, result: dict[str, Any], page: str, overwrite: bool) -> None:
    with Outputs(overwrite) as outputs:
        outputs.write(folder / REPORT, page)
        outputs.write(folder / RESULT, json.dumps(result, indent=1))
