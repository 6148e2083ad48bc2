"""The transformer, written once over steps that `cpu.py` and `cuda.py` each provide."""

from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

SIDE, PATCH = 168, 14
GRID = SIDE // PATCH
WIDTH, HEADS, LAYERS = 384, 6, 12
EPSILON = 1e-6
MEAN, DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])  # ImageNet's

Tensor = Any
"""(pictures, tokens, values)."""


class Linear(NamedTuple):
    matrix: np.ndarray
    """(inputs, outputs)."""
    offset: np.ndarray


class Norm(NamedTuple):
    scale: np.ndarray
    offset: np.ndarray


class Layer(NamedTuple):
    before_attention: Norm
    query_key_value: Linear
    attended: Linear
    before_expansion: Norm
    expansion: Linear
    contraction: Linear


class Network(NamedTuple):
    embedding: Linear
    """Its offset has a row for each token, with the token's position."""
    layers: list[Layer]
    last: Norm


class Steps(Protocol):
    def embed(self, patches: Tensor, embedding: Linear) -> Tensor: ...
    def linear(self, tokens: Tensor, linear: Linear) -> Tensor: ...
    def normalise(self, tokens: Tensor, norm: Norm) -> Tensor: ...
    def attend(self, query_key_value: Tensor) -> Tensor: ...
    def gelu(self, tokens: Tensor) -> Tensor: ...
    def add(self, first: Tensor, second: Tensor) -> Tensor: ...
    def first(self, tokens: Tensor, count: int) -> Tensor: ...


_RADII = np.hypot(*(np.indices((GRID, GRID)) - (GRID - 1) / 2)).ravel()
OUTWARDS = np.argsort(_RADII, kind="stable")
"""The patches from the middle to the corners, which is the order of their tokens after the class token."""
KEPT = {3: 112, 7: 88}
"""How many patches go on after these layers' attention. By then the corners have told what they know."""


def patches(pictures: np.ndarray) -> np.ndarray:
    """float32 (pictures, tokens, values) from (pictures, SIDE, SIDE, 3) in [0, 255]. The first is blank."""
    cut = pictures.reshape(-1, GRID, PATCH, GRID, PATCH * 3).swapaxes(2, 3).reshape(-1, GRID**2, PATCH**2 * 3)
    return np.pad(cut[:, OUTWARDS].astype(np.float32), ((0, 0), (1, 0), (0, 0)))


def forward(steps: Steps, network: Network, patches: Tensor) -> Tensor:
    tokens = steps.embed(patches, network.embedding)
    for index, layer in enumerate(network.layers):
        mixed = steps.attend(
            steps.linear(steps.normalise(tokens, layer.before_attention), layer.query_key_value)
        )
        if index in KEPT:
            tokens, mixed = (steps.first(each, 1 + KEPT[index]) for each in (tokens, mixed))
        tokens = steps.add(tokens, steps.linear(mixed, layer.attended))
        expanded = steps.linear(steps.normalise(tokens, layer.before_expansion), layer.expansion)
        tokens = steps.add(tokens, steps.linear(steps.gelu(expanded), layer.contraction))
    return steps.normalise(tokens, network.last)


def assembled(tensors: dict[str, np.ndarray]) -> Network:
    """From the tensors as `transformers` names them, with every constant factor folded into a matrix."""

    def norm(name: str) -> Norm:
        return Norm(tensors[f"{name}.weight"], tensors[f"{name}.bias"])

    def linear(*names: str, scale: np.ndarray | float = 1.0) -> Linear:
        matrix, offset = (
            np.concatenate([tensors[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )
        return Linear(np.ascontiguousarray(matrix.T * scale), offset * scale)

    def layer(name: str) -> Layer:
        return Layer(
            norm(f"{name}.norm1"),
            linear(*(f"{name}.attention.attention.{part}" for part in ("query", "key", "value"))),
            linear(f"{name}.attention.output.dense", scale=tensors[f"{name}.layer_scale1.lambda1"]),
            norm(f"{name}.norm2"),
            linear(f"{name}.mlp.fc1"),
            linear(f"{name}.mlp.fc2", scale=tensors[f"{name}.layer_scale2.lambda1"]),
        )

    layers = [layer(f"encoder.layer.{index}") for index in range(LAYERS)]
    return Network(_embedding(tensors), layers, norm("layernorm"))


def _embedding(tensors: dict[str, np.ndarray]) -> Linear:
    filters = (
        tensors["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0) / DEVIATION[:, None]
    )
    offset = tensors["embeddings.patch_embeddings.projection.bias"] - MEAN @ filters.sum(axis=(0, 1))
    own, *learnt = tensors["embeddings.position_embeddings"][0]
    side = round(len(learnt) ** 0.5)
    planes = np.reshape(learnt, (side, side, WIDTH)).transpose(2, 0, 1)
    positions = np.stack(
        [cv2.resize(plane, (GRID, GRID), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes], 1
    )
    offsets = np.vstack([own + tensors["embeddings.cls_token"][0], positions[OUTWARDS] + offset])
    return Linear(filters.reshape(-1, WIDTH).astype(np.float32), offsets.astype(np.float32))
