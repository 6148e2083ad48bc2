"""COLLADA files, in metres. As in ROS, <up_axis> is ignored."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import collada
import numpy as np
from collada.common import DaeBrokenRefError, DaeUnsupportedError

from fovsim.sim.models.files import MAX_ELEMENTS, read_xml
from fovsim.sim.models.mesh import Mesh, check_size, placed


def read_collada(path: Path) -> list[Mesh]:
    read_xml(path, "COLLADA file")  # refuses entities and deep nesting, which pycollada would follow
    with path.open("rb") as file:
        document = collada.Collada(file, ignore=[DaeUnsupportedError, DaeBrokenRefError])
    if document.scene is None:
        raise ValueError("it has no <scene>")
    unit = document.assetInfo.unitmeter or 1.0
    instances = list(_instances(document.scene.nodes, np.diag([unit, unit, unit, 1])))
    check_size(sum(len(shape) for node, _ in instances for shape in node.geometry.primitives))
    meshes = []
    for node, transform in instances:
        effects = {material.symbol: material.target.effect for material in node.materials}
        for shape in node.geometry.primitives:
            triangles = shape.triangleset() if isinstance(shape, collada.polylist.Polylist) else shape
            if isinstance(triangles, collada.triangleset.TriangleSet) and len(triangles):
                mesh = _mesh(triangles, getattr(effects.get(shape.material), "diffuse", None))
                vertices, faces, normals = placed(mesh, transform)
                meshes.append(replace(mesh, vertices=vertices, faces=faces, normals=normals))
    return meshes


def _instances(roots: list[Any], transform: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
    """Nodes may use one another, so a small file can stand for any number of them."""
    pending, count = [(node, transform) for node in roots], 0
    while pending:
        node, transform = pending.pop()
        if isinstance(node, collada.scene.GeometryNode):
            yield node, transform
        elif isinstance(node, collada.scene.Node):
            transform, count = transform @ node.matrix, count + len(node.children)
            pending += [(child, transform) for child in node.children]
        if count > MAX_ELEMENTS // 10:
            raise ValueError(f"it places over {MAX_ELEMENTS // 10} nodes")


def _mesh(triangles: Any, diffuse: Any) -> Mesh:
    corners = triangles.vertex_index.ravel()
    mesh = Mesh(triangles.vertex[corners].astype(float), np.arange(len(corners)).reshape(-1, 3))
    if triangles.normal is not None:
        mesh = replace(mesh, normals=triangles.normal[triangles.normal_index.ravel()].astype(float))
    if triangles.texcoordset:
        mesh = replace(mesh, uv=triangles.texcoordset[0][triangles.texcoord_indexset[0].ravel(), :2])
    if isinstance(diffuse, collada.material.Map):
        return replace(mesh, texture=diffuse.sampler.surface.image.path)
    return mesh if diffuse is None else replace(mesh, colour=tuple(np.clip(diffuse[:3], 0, 1).tolist()))
