"""The CPU's array operations for HMAX, on float32. They know nothing of layers, bands or classes."""

import cv2
import numpy as np

from fovsim.vision.core.kernel_options import kernel


def filter_dense(image: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Correlate (h, w) with a square kernel, reflecting the borders."""
    return cv2.filter2D(image, -1, taps, borderType=cv2.BORDER_REFLECT)


def filter_separable(image: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Correlate (h, w) with `columns.T @ rows`, reflecting the borders. Both are (rank, side) and even."""
    padded = cv2.copyMakeBorder(image, *[rows.shape[1] // 2] * 4, cv2.BORDER_REFLECT)
    return _filter_padded(padded, columns, rows)


def window_norm(image: np.ndarray, side: int) -> np.ndarray:
    """√Σ pixel² over the square window round each pixel, and never 0."""
    energy = cv2.boxFilter(image * image, -1, (side, side), normalize=False, borderType=cv2.BORDER_REFLECT)
    return np.sqrt(np.maximum(energy, 1e-8, out=energy), out=energy)


def mean_pool(image: np.ndarray, stride: int) -> np.ndarray:
    """Means over windows of side 2·stride, laid out as `max_pool`; `image` is (h, w) or (h, w, channels)."""
    blurred = cv2.blur(image, (2 * stride, 2 * stride))
    return blurred[
        stride : image.shape[0] - stride + 1 : stride, stride : image.shape[1] - stride + 1 : stride
    ]


def max_pool(image: np.ndarray, stride: int) -> np.ndarray:
    """Maxima of (h, w) over the whole windows of side 2·stride that start at multiples of the stride."""
    rows, columns = image.shape[0] // stride, image.shape[1] // stride
    strips = image[: rows * stride].reshape(rows, stride, -1).max(axis=1)
    cells = np.maximum.reduce([strips[:, offset : columns * stride : stride] for offset in range(stride)])
    cells = np.maximum(cells[:-1], cells[1:])
    return np.maximum(cells[:, :-1], cells[:, 1:])


def nearest_squared_l2(patches: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """For each prototype (k, d), the least ‖patch − prototype‖² among the patches (n, d)."""
    partial = (patches**2).sum(axis=1)[:, None] - 2 * (patches @ prototypes.T)
    return np.maximum(partial.min(axis=0, initial=np.inf) + (prototypes**2).sum(axis=1), 0)


@kernel
def nearest_l1(patches: np.ndarray, prototype_columns: np.ndarray) -> np.ndarray:
    """For each prototype, a column of (d, k), the least mean |patch − prototype| among the patches (n, d).

    Values lie in [0, 1] and d is a multiple of 4. Without patches the distance is 1.
    """
    length, count = prototype_columns.shape
    nearest = np.full(count, length, np.float32)
    sums = np.empty(count, np.float32)
    for patch in patches:
        sums[:] = 0
        for i in range(0, length, 4):  # four terms to each load and store of the sums
            a, b, c, d = patch[i], patch[i + 1], patch[i + 2], patch[i + 3]
            p, q = prototype_columns[i], prototype_columns[i + 1]
            r, s = prototype_columns[i + 2], prototype_columns[i + 3]
            for k in range(count):
                sums[k] += abs(a - p[k]) + abs(b - q[k]) + abs(c - r[k]) + abs(d - s[k])
        for k in range(count):
            nearest[k] = min(nearest[k], sums[k])
    for k in range(count):
        nearest[k] /= length
    return nearest


@kernel
def _filter_padded(padded: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rank 3 in one pass. Even kernels let each pair of mirrored pixels share a multiplication."""
    half = rows.shape[1] // 2
    height, width = padded.shape[0] - 2 * half, padded.shape[1] - 2 * half
    response = np.zeros((height, width), np.float32)
    first, second, third = np.empty((3, padded.shape[1]), np.float32)
    for y in range(height):
        first[:] = second[:] = third[:] = 0
        for tap in range(half + 1):
            share = np.float32(0.5 if tap == half else 1)  # the middle tap is its own mirror image
            a, b, c = share * columns[0, tap], share * columns[1, tap], share * columns[2, tap]
            above, below = padded[y + tap], padded[y + 2 * half - tap]
            for x in range(len(above)):
                pair = above[x] + below[x]
                first[x] += a * pair
                second[x] += b * pair
                third[x] += c * pair
        line = response[y]
        for tap in range(half + 1):
            share = np.float32(0.5 if tap == half else 1)
            a, b, c = share * rows[0, tap], share * rows[1, tap], share * rows[2, tap]
            p, q, r = first[tap:], second[tap:], third[tap:]
            s, t, u = first[2 * half - tap :], second[2 * half - tap :], third[2 * half - tap :]
            for x in range(width):
                line[x] += a * (p[x] + s[x]) + b * (q[x] + t[x]) + c * (r[x] + u[x])
    return response
