"""Writes a model as URDF, OBJ, MTL and texture, and describes it for the catalogue."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from . import atlas
from .model import Collider, Model
from .shape import Shape

MTL = "newmtl atlas\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nmap_Kd texture.jpg\n"
URDF = """<?xml version="1.0"?>
<robot name="{name}">
  <link name="body">
    <contact><lateral_friction value="0.8"/>{rolling}</contact>
    <inertial>
      <origin xyz="{centre}"/>
      <mass value="{mass:g}"/>
      <inertia ixx="{0:.3g}" iyy="{1:.3g}" izz="{2:.3g}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
{collisions}
  </link>
</robot>
"""
ROLLING = '<rolling_friction value="0.003"/><spinning_friction value="0.003"/>'  # or a ball never stops


def _rounded(values: np.ndarray, decimals: int = 4) -> np.ndarray:
    return np.round(values, decimals) + 0.0  # adding zero turns −0 into 0


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:g}" for value in _rounded(np.array(values)))


def _obj(shape: Shape, tiles: list[np.ndarray]) -> str:
    """OBJ text in which corners share positions, UVs and normals, to keep it short."""
    points, uvs, normals = [], [], []
    for patch, (origin, extent) in zip(shape.patches, tiles, strict=True):
        triangles = patch.triangles()
        points.append(_rounded(patch.points).reshape(-1, 3)[triangles])
        uvs.append(_rounded(origin + extent * patch.uv).reshape(-1, 2)[triangles])
        normals.append(_rounded(patch.normals, 2).reshape(-1, 3)[triangles])
    edges = np.diff(np.concatenate(points), axis=1)
    has_area = (
        np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) > 1e-10
    )  # poles and creases have none
    lines, indices = ["mtllib mesh.mtl", "usemtl atlas"], []
    for tag, values in (("v", points), ("vt", uvs), ("vn", normals)):
        per_corner = np.concatenate(np.concatenate(values)[has_area])
        table, index = np.unique(per_corner, axis=0, return_inverse=True)
        lines += [f"{tag} {_numbers(row)}" for row in table]
        indices.append(index.reshape(-1, 3) + 1)
    lines += ["f " + " ".join(f"{v}/{vt}/{vn}" for v, vt, vn in face) for face in np.stack(indices, axis=-1)]
    return "\n".join(lines) + "\n"


def _collision(collider: Collider) -> str:
    size = collider.bounds[1] - collider.bounds[0]
    geometry = {
        "box": f'<box size="{_numbers(size)}"/>',
        "cylinder": f'<cylinder radius="{size[:2].min() / 2:.4g}" length="{size[2]:.4g}"/>',
        "sphere": f'<sphere radius="{size[2] / 2:.4g}"/>',
    }[collider.primitive]
    origin = _numbers(collider.bounds.mean(axis=0))
    return f'    <collision><origin xyz="{origin}"/><geometry>{geometry}</geometry></collision>'


def _urdf(name: str, model: Model, colliders: list[Collider]) -> str:
    """Mass is spread evenly over the colliders' bounds: Ixx = Σ mᵢ·((dy² + dz²)/12 + y² + z²)."""
    bounds = np.array([collider.bounds for collider in colliders])
    sizes, centres = bounds[:, 1] - bounds[:, 0], bounds.mean(axis=1)
    shares = sizes.prod(axis=1) / sizes.prod(axis=1).sum()
    centre = shares @ centres
    spread = model.mass * shares @ (sizes**2 / 12 + (centres - centre) ** 2)
    return URDF.format(
        *(spread.sum() - spread),
        name=name,
        mass=model.mass,
        centre=_numbers(centre),
        rolling=ROLLING if colliders[0].primitive == "sphere" else "",
        collisions="\n".join(map(_collision, colliders)),
    )


def export(model: Model, folder: Path) -> dict[str, Any]:
    """Write the four files, with the origin in the middle of the footprint. Returns the catalogue entry."""
    low, high = model.shape.bounds()
    shift = -np.array([*(low + high)[:2] / 2, low[2]])
    texture, tiles = atlas.pack([patch.paint for patch in model.shape.patches], model.atlas_size)
    colliders = [Collider(primitive, bounds + shift) for primitive, bounds in model.colliders]

    folder.mkdir(exist_ok=True)
    texture.save(folder / "texture.jpg", quality=85, subsampling=0, optimize=True)
    (folder / "mesh.obj").write_text(_obj(model.shape.moved(*shift), tiles))
    (folder / "mesh.mtl").write_text(MTL)
    (folder / "model.urdf").write_text(_urdf(folder.name, model, colliders))

    entry: dict[str, Any] = {"kind": model.kind, "size": _rounded(high - low).tolist()}
    if model.glows:
        entry["glows"] = True
    if model.elevation is not None:
        entry["elevation"] = model.elevation
    for near, far in (space + shift for space in model.free_spaces):
        centre, size = _rounded(np.array([*(near + far)[:2] / 2, near[2]])), _rounded(far - near).tolist()
        entry.setdefault("surfaces", []).append(
            {"centre": centre.tolist(), "size": size[:2], "clearance": size[2]}
        )
    return entry
