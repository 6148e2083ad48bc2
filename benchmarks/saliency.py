"""Saliency: speed, agreement with eye fixations, STC's stability, and its rate control under load.

python -m benchmarks.saliency [speed] [accuracy] [stability] [rate] [--peer PATH_TO_pySaliencyMap]

In FOVSIM_DATA it reads fixations/images/NAME.jpg and fixations/points/NAME.png (non-zero where someone
looked), such as the MIT1003 set of Judd, Ehinger, Durand and Torralba (2009). `rate` needs Linux.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import data_folder, print_table, side_by_side
from fovsim.inputs.images import list_images, read_image
from fovsim.reproduction.eye_fixations import centre_alone, score_models
from fovsim.reproduction.sampling import deviations, rival_on_this_core, run_for
from fovsim.vision import STC, IttiKoch

Model = Callable[[np.ndarray], np.ndarray]
PROFILES = ("robust", "paper")


def load_peer(folder: Path) -> Model:
    """pySaliencyMap without its 10 ms key wait, and without its motion channel, which ours lacks."""
    sys.path.insert(0, str(folder))
    from pySaliencyMap import pySaliencyMap

    class StillImages(pySaliencyMap):
        def MFMGetFM(self, intensity: np.ndarray) -> tuple[None, None]:  # holds the waitKey and the flow
            return None, None

        def MCMGetCM(self, *motion: None) -> float:
            return 0.0

    return lambda image: StillImages(*image.shape[1::-1]).SMGetSM(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))


def spectral_residual(image: np.ndarray) -> np.ndarray:
    """Hou and Zhang (2007) at 64×64, as OpenCV sizes it, blurred by 3% of each side."""
    spectrum = np.fft.fft2(cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (64, 64)))
    log_amplitude = np.log(np.abs(spectrum) + 1e-9)
    residual = log_amplitude - cv2.blur(log_amplitude, (3, 3))
    energy = (
        cv2.GaussianBlur(np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))), (5, 5), 8) ** 2
    )
    return cv2.resize(cv2.GaussianBlur(energy.astype(np.float32), (0, 0), 2), image.shape[1::-1])


def photographs() -> list[Path]:
    return list_images(data_folder() / "fixations/images")[0]


def frame(size: tuple[int, int] = (640, 480), index: int = 3) -> np.ndarray:
    return cv2.resize(read_image(photographs()[index]), size, interpolation=cv2.INTER_AREA)


def speed(peer: dict[str, Model]) -> None:
    models: dict[str, Model] = {f"Itti-Koch {name}": IttiKoch(name) for name in PROFILES}
    models |= {f"STC {name}": STC(profile=name) for name in PROFILES}
    sizes = {(160, 120): 31, (640, 480): 101, (4000, 3000): 3}
    times = {}
    for size, rounds in sizes.items():
        image = frame(size)
        times[size] = side_by_side({name: partial(model, image) for name, model in models.items()}, rounds)
    rows = [[name, *(f"{times[size][name]:.2f}" for size in sizes)] for name in models]
    print_table(["Image to full-size map", *(f"{w}×{h}, ms" for w, h in sizes)], rows)
    image = frame()
    for name, model in peer.items():
        ours, theirs = side_by_side(
            {"ours": partial(models["Itti-Koch robust"], image), name: partial(model, image)}, 101
        ).values()
        print(f"In turns, 640×480: Itti-Koch {ours:.2f} ms, {name} {theirs:.1f} ms, {theirs / ours:.1f}×.\n")


def accuracy(peer: dict[str, Model]) -> None:
    """The robust presets were tuned on the 1st, 3rd, 5th... picture; the others are the held-out half."""
    models: dict[str, Model] = {"Centre prior alone": centre_alone, "Spectral residual": spectral_residual}
    models |= peer
    for label, model in (("Itti-Koch", IttiKoch), ("STC", STC)):
        for name in PROFILES:
            models[f"{label} {name}"] = model(profile=name)
            models[f"{label} {name}, centre prior"] = model(profile=name, centre_prior=True)
    paths = photographs()
    scores = score_models(models, paths)
    rows = []
    for name, table in zip(models, scores, strict=True):
        overall = (
            f"{column.mean():.3f} ± {column.std(ddof=1) / len(paths) ** 0.5:.3f}" for column in table.T
        )
        rows.append([name, *overall, *(f"{score:.3f}" for score in table[1::2, :2].mean(axis=0))])
    header = [f"{len(paths)} pictures, mean ± standard error", "AUC-Judd", "Shuffled AUC", "NSS"]
    print_table([*header, "Held-out AUC-Judd", "Held-out shuffled"], rows)


def stability() -> None:
    """How far two STC runs on one picture lie apart (fig. 4 of Holzbach and Cheng), over 30 pictures."""
    images = [frame(index=index) for index in range(30)]
    rows = []
    for name in PROFILES:
        for templates in (25, 100, 600):
            rows.append([name, templates, *deviations(images, name, templates).mean(0) * (1, 1, 100)])
    print_table(
        ["STC", "Templates", "L1 of unit-sum maps", "Mean difference", "Peaks apart, % of diagonal"], rows
    )


def achieved(model: STC, image: np.ndarray, seconds: float) -> tuple[float, int]:
    """Frames per second by the wall clock, and the median template count."""
    times, counts = np.transpose(run_for(model, image, seconds))
    return 1 / times.mean(), int(np.median(counts))


def rate() -> None:
    image, rows = frame(), []
    for name in PROFILES:
        for hertz in (30, 15):
            controlled = STC(profile=name, rate=hertz)
            controlled(image)
            achieved(controlled, image, 1)
            alone = achieved(controlled, image, 3)
            fixed = STC(profile=name, templates=alone[1])
            with rival_on_this_core():
                loaded, uncontrolled = achieved(controlled, image, 3), achieved(fixed, image, 2)[0]
            rows.append([name, hertz, *alone, *loaded, uncontrolled])
    header = [
        "STC",
        "Asked, Hz",
        "Alone, Hz",
        "Templates per size",
        "With a busy process, Hz",
        "Templates per size",
    ]
    print_table([*header, "Same load, no control, Hz"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all four by default")
    parser.add_argument("--peer", type=Path, help="a checkout of akisatok/pySaliencyMap")
    arguments = parser.parse_args()
    if arguments.peer and not (arguments.peer / "pySaliencyMap.py").is_file():
        parser.error(f"{arguments.peer} holds no pySaliencyMap.py")
    peer = {"pySaliencyMap": load_peer(arguments.peer)} if arguments.peer else {}
    parts: dict[str, Callable[[], None]] = {
        "speed": partial(speed, peer),
        "accuracy": partial(accuracy, peer),
    }
    parts |= {"stability": stability, "rate": rate}
    if not set(arguments.parts) <= set(parts):
        parser.error(f"choose parts from: {', '.join(parts)}")
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for part in arguments.parts or parts:
            parts[part]()


if __name__ == "__main__":
    main()
