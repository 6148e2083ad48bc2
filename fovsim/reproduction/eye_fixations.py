"""How well STC predicts where people look, with and without its distance cut-off."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from fovsim.experiments.trials.statistics import mean
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import list_images, read_image
from fovsim.reproduction.findings import Finding, Section, Setup, stated
from fovsim.vision.saliency_metrics import auc_judd, nss, relative_points, shuffled_auc
from fovsim.vision.stc import cpu
from fovsim.vision.stc.model import STC

Model = Callable[[np.ndarray], np.ndarray]
_PICTURES_PER_RUN = 50


def score_models(models: Mapping[str, Model], paths: Sequence[Path]) -> np.ndarray:
    """AUC-Judd, shuffled AUC and NSS, shape (models, pictures, 3). `points/` lies beside `images/`."""
    masks = [read_image(path.parents[1] / "points" / f"{path.stem}.png")[..., 0] > 0 for path in paths]
    points = [relative_points(mask) for mask in masks]
    scores = np.empty((len(models), len(paths), 3))
    for index, (path, mask) in enumerate(zip(paths, masks, strict=True)):
        image, others = read_image(path), points[:index] + points[index + 1 :]
        for row, model in enumerate(models.values()):
            heat = model(image)
            scores[row, index] = auc_judd(heat, mask), shuffled_auc(heat, mask, others), nss(heat, mask)
    return scores


def centre_alone(image: np.ndarray) -> np.ndarray:
    return STC(centre_prior=True, templates=16)(np.zeros_like(image))


def without_cut_off(image: np.ndarray) -> np.ndarray:
    """The kernel's cut-off is fixed, but scores are linear in the weight, and 1 − d = 2·(1 − d/2) − 1."""
    collate = cpu.collate

    def uncut(templates: np.ndarray, positions: np.ndarray, gains: np.ndarray, offset: float) -> np.ndarray:
        halved, flat = (np.array(collate(templates, positions * scale, gains, offset)) for scale in (0.5, 0))
        return 2 * halved - flat

    with patch.object(cpu, "collate", uncut):
        return STC(profile="paper")(image)


def measure(setup: Setup) -> Section:
    assert setup.data
    paths = list_images(setup.data / "fixations/images")[0][: _PICTURES_PER_RUN * setup.runs]
    if len(paths) < 2:
        raise InputError(f"{setup.data / 'fixations/images'} needs at least two pictures.")
    models: dict[str, Model] = {
        "STC": STC(profile="paper"),
        "STC without the cut-off": without_cut_off,
        "STC with a centre prior": STC(profile="paper", centre_prior=True),
        "The centre prior alone": centre_alone,
    }
    scores = score_models(models, paths)
    findings = [
        Finding("ROC area on Judd's benchmark", "0.794", f"{stated(mean(scores[0, :, 0]), 3)} on MIT1003"),
        Finding(
            "The cut-off's effect on it",
            "none",
            stated(mean(scores[0, :, 0] - scores[1, :, 0]), 3) + " gained",
        ),
    ]
    rows = [
        [name, *(stated(mean(column), 3) for column in each.T)]
        for name, each in zip(models, scores, strict=True)
    ]
    method = (
        f"{len(paths)} photographs of MIT1003 (Judd, Ehinger, Durand and Torralba, 2009). "
        "The benchmark's own fixations, MIT300, are not public."
    )
    numbers = dict(zip(models, scores.mean(1).tolist(), strict=True))
    return Section(
        "Eye fixations", method, findings, numbers, [["Model", "AUC-Judd", "Shuffled AUC", "NSS"], *rows]
    )
