"""Textured meshes as one binary glTF file, with their light baked in, so that the browser adds none."""

import io
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import trimesh
from PIL import Image
from trimesh.exchange.gltf import export_glb
from trimesh.visual.material import PBRMaterial

from fovsim.sim.textures import Texture

_UNLIT = "KHR_materials_unlit"
_GAMMA = 2.2  # glTF's vertex colours are linear, and the room's light is a factor on pixel values


class Mesh(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    light: np.ndarray
    """(vertices,), 1 for the texture as it is."""
    jpeg: bytes


def as_jpeg(image: np.ndarray) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@lru_cache(maxsize=512)
def texture_jpeg(texture: Texture, longest_side: int) -> bytes:
    level = ((max(texture.width, texture.height) - 1) // longest_side).bit_length()
    return as_jpeg(np.ascontiguousarray(texture.image(level)))


def to_glb(meshes: Iterable[Mesh]) -> bytes:
    by_texture = defaultdict(list)
    for mesh in meshes:
        by_texture[mesh.jpeg].append(mesh)
    scene = trimesh.Scene({str(number): _joined(group) for number, group in enumerate(by_texture.values())})
    return export_glb(scene, include_normals=False, tree_postprocessor=_unlight)


def _joined(meshes: list[Mesh]) -> trimesh.Trimesh:
    vertices, faces = trimesh.util.append_faces([m.vertices for m in meshes], [m.faces for m in meshes])
    uv, light = np.concatenate([m.uv for m in meshes]), np.concatenate([m.light for m in meshes])
    material = PBRMaterial(baseColorTexture=Image.open(io.BytesIO(meshes[0].jpeg)))
    visual = trimesh.visual.TextureVisuals(uv=uv * (1, -1) + (0, 1), material=material)
    colours = np.full((len(light), 4), 255, np.uint8)
    colours[:, :3] = 255 * light.clip(0, 1)[:, None] ** _GAMMA
    visual.vertex_attributes["color"] = colours
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


def _unlight(tree: dict[str, Any]) -> None:
    tree["extensionsUsed"] = [_UNLIT]
    for material in tree["materials"]:
        material["extensions"] = {_UNLIT: {}}
