"""The JSON and the arrays of a glTF 2.0 file, whether .gltf or .glb."""

import json
import struct
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.sim.models.files import find_named

Json = dict[str, Any]
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    """Reads the JSON at once, and buffers when they are asked for."""

    def __init__(self, path: Path) -> None:
        self._path, self._buffer = path, cache(self._read_buffer)
        with path.open("rb") as file:
            start = file.read(20)
            if start.startswith(b"glTF"):
                version, _, length = struct.unpack("<III", start[4:16])
                text = (
                    file.read(min(length, path.stat().st_size))
                    if version == 2
                    else b'{"asset": {"version": "1"}}'
                )
            elif path.suffix.lower() == ".glb":
                raise ValueError("it does not start as a GLB file does")
            else:
                text = start + file.read()
            self._binary_start = file.tell() + 8
        self.json: Json = json.loads(text.rstrip(b"\0") if start.startswith(b"glTF") else text)

    def names(self, *kinds: str) -> list[str]:
        """Of the files that hold its "buffers" or "images"."""
        uris = (item.get("uri", "data:") for kind in kinds for item in self.json.get(kind, ()))
        return [uri for uri in uris if not uri.startswith("data:")]

    def embedded(self, item: Json) -> np.ndarray | None:
        """The bytes of an image or a buffer, unless they have a file of their own."""
        if "bufferView" in item:
            return self._view(item["bufferView"])
        if item["uri"].startswith("data:"):
            return np.frombuffer(b64decode(item["uri"].partition(",")[2] + "=="), np.uint8)
        return None

    def array(self, index: int) -> np.ndarray:
        """An accessor, with a row for each element."""
        accessor = self.json["accessors"][index]
        kind, shape = _TYPES[accessor["componentType"]], (accessor["count"], _WIDTHS[accessor["type"]])
        values = self._rows(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape, kind)
        if sparse := accessor.get("sparse"):
            places = sparse["indices"]
            rows = self._rows(places, _TYPES[places["componentType"]], (sparse["count"], 1))[:, 0]
            values[rows] = self._rows(sparse["values"], kind, (sparse["count"], shape[1]))
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(kind).max, -1)
        return values.astype(float if values.dtype.kind == "f" else int)

    def _rows(self, place: Json, kind: str, shape: tuple[int, int]) -> np.ndarray:
        size, view = np.dtype(kind).itemsize, place["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride") or shape[1] * size
        data, start = self._view(view), place.get("byteOffset", 0)
        if min(start, stride) < 0 or start + (shape[0] - 1) * stride + shape[1] * size > len(data):
            raise ValueError("it is cut short, or an accessor runs past its buffer")
        return np.ndarray(shape, kind, data, start, (stride, size)).copy()

    def _view(self, index: int) -> np.ndarray:
        view = self.json["bufferViews"][index]
        return self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _read_buffer(self, index: int) -> np.ndarray:
        buffer = self.json["buffers"][index]
        if "uri" not in buffer:
            return np.fromfile(self._path, np.uint8, offset=self._binary_start)
        data = self.embedded(buffer)
        return np.fromfile(find_named(buffer["uri"], self._path), np.uint8) if data is None else data
