"""Files at ten times the usual size, drawn from the shipped assets."""

from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import trimesh

import fovsim
from fovsim.inputs.images import list_images, read_image
from fovsim.sim.models.shipped import ASSETS

PHOTOGRAPH = 4000, 3000
SCENARIOS = {
    "photographs": "distractors: {images: large/, count: 24}\ntarget: {image: large_sign.jpg}",
    "posters": "room: {size: [9, 9, 3.5], furniture: 0}\ndistractors: {count: 300, longer_side: 0.2}",
    "triangles": "objects: [{mesh: ball.obj, position: [2.2, -1.2, 1.0], support: fixed}]",
    "cameras": "rig:\n" + "".join(f"  {n}: {{resolution: [1280, 960]}}\n" for n in ("left", "right", "tele")),
}


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    posters = [read_image(path) for path in list_images(ASSETS / "posters")[0]]
    sign = read_image(ASSETS / "signs" / "exit.png")
    with fovsim.open_head() as head:
        view = head.grab("left", (2000, 1500)).image
    view[500:780, 800:1200] = cv2.resize(sign, (400, 280), interpolation=cv2.INTER_AREA)
    _save(folder / "sign.png", sign)
    _save(folder / "small.jpg", cv2.resize(view, (640, 480), interpolation=cv2.INTER_AREA))
    _save(folder / "large.jpg", cv2.resize(view, PHOTOGRAPH))
    _save(folder / "large_sign.jpg", cv2.resize(sign, (4140, 2900)))
    for number, poster in enumerate(posters[:24]):
        _save(folder / "large" / f"{number}.jpg", cv2.resize(poster, PHOTOGRAPH))
    for number, poster in enumerate(islice(cycle(posters), 100)):
        face = cv2.resize(poster[..., ::-1] if number >= len(posters) else poster, (160, 160))
        for shot in range(10):
            turn = cv2.getRotationMatrix2D((80, 80), rng.uniform(-20, 20), rng.uniform(0.8, 1.2))
            turn[:, 2] += 80, 40
            picture = cv2.warpAffine(face, turn, (320, 240), borderValue=rng.uniform(60, 200, 3))
            for classes in (10, 100):
                if number < classes:
                    _save(folder / f"{classes}_classes" / str(number) / f"{shot}.jpg", picture)
    trimesh.creation.icosphere(8, 0.3).export(folder / "ball.obj")  # 1,310,720 triangles
    for name, changes in SCENARIOS.items():
        (folder / f"{name}.yaml").write_text(f"extends: exit_signs\n{changes}\n")


def _save(path: Path, image: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image[..., ::-1])
