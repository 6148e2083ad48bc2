"""The 45 top-down weights of Xu et al., and the two ways of adapting them to confirmed targets."""

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError

CHANNELS = ("I", "RG", "BY", "O0", "O45", "O90", "O135")
SCALES = (
    "2 near",
    "2 far",
    "3 near",
    "3 far",
    "4 near",
    "4 far",
)  # the centre's pyramid level, and which surround

# Eq. 1: the order of every weight vector, measurement and stack of maps.
NAMES = ("CM-I", "CM-C", "CM-O", *(f"FM-{name} {scale}" for name in CHANNELS for scale in SCALES))

# Eq. 4: the weights of a group sum to the group's size: 3, 6, 12 and 24.
GROUPS = {
    "conspicuity": slice(0, 3),
    "intensity": slice(3, 9),
    "colour": slice(9, 21),
    "orientation": slice(21, 45),
}
NO_EVIDENCE = 1e-9


def as_weights(values: ArrayLike, allow_nan: bool = False) -> np.ndarray:
    """A checked float64 copy, shape (45,)."""
    weights = np.array(values, dtype=np.float64)
    if weights.shape != (len(NAMES),):
        raise InputError(f"Give {len(NAMES)} weights in the order of NAMES, not the shape {weights.shape}.")
    if not ((np.isfinite(weights) & (weights >= 0)) | (allow_nan & np.isnan(weights))).all():
        raise InputError("Weights must be finite and not negative.")
    return weights


def contributions(strengths: np.ndarray) -> np.ndarray:
    """Eqs. 2, 3 and 5: zᵢ = T·Vᵢ/ΣV within each group of size T, or NaN where ΣV is nil. Shapes (45,)."""
    measurement = np.full(len(NAMES), np.nan)
    for group in GROUPS.values():
        if strengths[group].sum() >= NO_EVIDENCE:
            measurement[group] = strengths[group] / strengths[group].mean()
    return measurement


class LatestWeights:
    """Strategy (c): the latest measurement becomes the weights. `values` starts at ones."""

    def __init__(self) -> None:
        self.values = np.ones(len(NAMES))

    def update(self, measurement: ArrayLike) -> None:
        """Take in z, shape (45,); a group with NaN keeps its weights. `values` becomes a new array."""
        z = as_weights(measurement, allow_nan=True)
        values = self.values.copy()
        for name, group in GROUPS.items():
            if not np.isnan(z[group]).any():
                gain = self._next_gain(name)
                values[group] = (1 - gain) * values[group] + gain * z[group]
        self.values = values

    def _next_gain(self, group: str) -> float:
        return 1.0


class KalmanWeights(LatestWeights):
    """Strategy (d): a random walk, observed directly.

        P ← P+Q;  K = P/(P+R);  W ← W+K(z−W);  P ← (1−K)P

    One gain per group makes each update a convex blend, which keeps the group's sum and W ≥ 0.
    """

    def __init__(
        self, variance: float = 1.0, process_noise: float = 0.001, measurement_noise: float = 0.01
    ) -> None:
        if not (min(variance, process_noise) >= 0 and measurement_noise > 0):
            raise InputError("variance and process_noise must be at least 0, and measurement_noise above 0.")
        super().__init__()
        self.variances = dict.fromkeys(GROUPS, variance)
        self.process_noise = process_noise
        self.measurement_noise = measurement_noise

    def _next_gain(self, group: str) -> float:
        predicted = self.variances[group] + self.process_noise
        gain = predicted / (predicted + self.measurement_noise)
        self.variances[group] = (1 - gain) * predicted
        return gain
