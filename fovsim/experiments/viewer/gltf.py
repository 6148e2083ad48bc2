"""Textured meshes as one binary glTF file, with their light baked in, so that the browser adds none."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.visual.material import PBRMaterial

from fovsim.sim.textures import Texture

_UNLIT = "KHR_materials_unlit"


class Mesh(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    light: np.ndarray
    """(vertices,), 1 for the texture as it is."""
    jpeg: bytes


def as_linear(shares: np.ndarray) -> np.ndarray:
    """Pixel values from 0 to 1 as the bytes of vertex colours, which the browser takes to be linear."""
    return (255 * shares.clip(0, 1) ** 2.2).astype(np.uint8)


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
    jpegs = list(by_texture)

    def add_textures(tree: dict[str, Any]) -> None:
        """Here, because trimesh would decode, hash and encode each picture again."""
        tree["extensionsUsed"] = [_UNLIT]
        tree["images"] = [{"uri": f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"} for jpeg in jpegs]
        tree["textures"] = [{"source": index} for index in range(len(jpegs))]
        for material in tree["materials"]:
            material["extensions"] = {_UNLIT: {}}
            material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": int(material["name"])}}

    scene = trimesh.Scene({str(index): _joined(by_texture[jpeg], index) for index, jpeg in enumerate(jpegs)})
    return export_glb(scene, include_normals=False, tree_postprocessor=add_textures)


def _joined(meshes: list[Mesh], texture: int) -> trimesh.Trimesh:
    vertices, faces = trimesh.util.append_faces([m.vertices for m in meshes], [m.faces for m in meshes])
    uv, light = np.concatenate([m.uv for m in meshes]), np.concatenate([m.light for m in meshes])
    material = PBRMaterial(name=str(texture))
    visual = trimesh.visual.TextureVisuals(uv=uv * (1, -1) + (0, 1), material=material)
    colours = np.full((len(light), 4), 255, np.uint8)
    colours[:, :3] = as_linear(light)[:, None]
    visual.vertex_attributes["color"] = colours
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)
