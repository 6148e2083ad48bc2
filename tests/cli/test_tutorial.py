"""docs/tutorial.md from top to bottom, with a smaller study."""

import re
import shlex
import shutil
from pathlib import Path

PAGE = "docs/tutorial.md"
PICTURES = Path(__file__).parents[2] / "docs/tutorial"
CUTS = {
    "0.05,0.1,0.2 --seeds 0:10": "0.2 --seeds 0:1 --jobs 1 --no-figures",
    "tele --head": "tele --places 8 --head",
}


def without_decimals(line):
    return re.sub(r"[-+]?\d+\.\d+|pixel +\d+, +\d+|\d+ fixations", "#", " ".join(line.split()))


def test_the_commands_print_what_the_page_shows(doc_examples, fovsim_here):
    for name in ("exit.jpg", "hall.jpg"):
        shutil.copy(PICTURES / name, name)
    for name, text in zip(("room.yaml", "checked.yaml"), doc_examples(PAGE, "yaml"), strict=True):
        Path(name).write_text(text)
    runs = [
        fovsim_here(*shlex.split(line)[1:]) for line in "".join(doc_examples(PAGE, "sh", CUTS)).splitlines()
    ]
    assert [run.returncode for run in runs] == [0, 0, 0, 0, 1, 0, 0, 0], [run.stderr for run in runs]

    photo, room, study, _, check, _, _, rehearsal = (run.stdout for run in runs)
    assert "they found 100.0% and 100.0%" in study  # one seed is too few for the page's verdict
    shown = [block for block in doc_examples(PAGE, "text") if "is better than" not in block]
    for block, printed in zip(shown, (photo, room, check, rehearsal), strict=True):
        lines = set(map(without_decimals, block.splitlines())) - {"..."}
        assert lines <= set(map(without_decimals, printed.splitlines()))
