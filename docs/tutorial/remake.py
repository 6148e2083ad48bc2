"""Makes the tutorial's two input pictures, runs its commands, and pictures their output.

It needs the extra `dev` and Chromium. It prints what the commands print, to compare with the page.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from fovsim.inputs.images import read_image
from fovsim.sim.effects.snapshot import snapshots_of
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.simulation import Simulation

HERE = Path(__file__).parent
HALL = {
    "extends": "exit_signs",
    "target": {"places": [[3.2, -0.3, 1.7]]},
    "look_alikes": {"images": "fovsim:signs/exit_word_2.png", "count": 4},
    "light": {"brightness": 1.25},
    "snapshot": {"width": 360, "slant_deg": 20, "margin": [0.1, 0.18], "light": 0.9},
    "rig": {"left": {"resolution": [2000, 1200], "fov_deg": 65, "distortion": [0, 0, 0, 0, 0]}},
}
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def make_inputs() -> None:
    simulation = Simulation(HALL)
    Image.fromarray(simulation.reset(0).grab("left").image).save(HERE / "hall.jpg", quality=60)
    signs = {"exit": [read_image(ASSETS / "signs/exit.png")]}
    (snapshot,) = snapshots_of(signs, simulation.scenario, 1)["exit"]
    Image.fromarray(snapshot).save(HERE / "exit.jpg", quality=85)
    simulation.close()


def follow_the_page(folder: Path) -> None:
    text = HERE.with_suffix(".md").read_text(encoding="utf-8")
    for name in ("exit.jpg", "hall.jpg"):
        shutil.copy(HERE / name, folder)
    for name, contents in re.findall(r"as `(\S+)`:\s+```yaml\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(contents, encoding="utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        print(f"\n$ {line}", flush=True)
        is_meant_to_fail = line.endswith("check --head rig.yaml")
        subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=folder, check=not is_meant_to_fail)


def screenshot(page: Page, *selectors: str) -> Image.Image:
    """Of the smallest box that holds the first match of each."""
    boxes = [page.locator(selector).first.bounding_box() for selector in selectors]
    left, top = (min(box[axis] for box in boxes) for axis in "xy")
    right = max(box["x"] + box["width"] for box in boxes)
    bottom = max(box["y"] + box["height"] for box in boxes)
    clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def picture_the_output(folder: Path) -> None:
    for result in ("detection_rate", "false_positives"):
        shutil.copy(folder / f"study/figures/{result}-by-target_size.svg", HERE / f"{result}.svg")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 900, "height": 800})
        page.goto((folder / "photo/report.html").as_uri())
        screenshot(page, "section svg").save(HERE / "photo.webp")
        cards = [screenshot(page, f"#fixation-{number}") for number in (1, 2)]
        pair = Image.new("RGB", (2 * cards[0].width + 16, max(card.height for card in cards)), "white")
        for card, left in zip(cards, (0, cards[0].width + 16), strict=True):
            pair.paste(card, (left, 0))
        pair.save(HERE / "fixations.webp", quality=90)
        page.set_viewport_size({"width": 1250, "height": 800})
        page.goto((folder / "first/report.html").as_uri())
        screenshot(page, ".figures", "section svg").save(HERE / "room.webp", quality=90)


if __name__ == "__main__":
    make_inputs()
    with TemporaryDirectory() as name:
        follow_the_page(Path(name))
        picture_the_output(Path(name))
