"""Gives meshes their textures, and puts them in a link's frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh import Mesh, placed
from fovsim.sim.models.model import Part
from fovsim.sim.models.obj import read_materials
from fovsim.sim.models.textures import WHITE, Colour, Texture, load_texture, mipmaps, plain_texture

_UNPAINTED = (0.75, 0.75, 0.75)


@dataclass(frozen=True)
class Paint:
    """What a URDF's material adds to the mesh's own."""

    colour: Colour | None = None
    texture: Path | None = None


def to_parts(
    meshes: list[Mesh], source: Path, transform: np.ndarray, paint: Paint, link: str, files: set[Path]
) -> Iterator[Part]:
    """`transform` (4, 4) takes `source`'s meshes into the link's frame. Adds what it reads to `files`."""
    libraries = list(_libraries(meshes[0], source, paint))
    files.update(libraries)
    materials = {name: (*look, path) for path in libraries for name, look in read_materials(path).items()}
    skins: dict[tuple[int, bool], Texture] = {}
    tint = paint.colour or WHITE
    for mesh in meshes:
        vertices, faces, normals = placed(mesh, transform)
        assert normals is not None
        normals = normals / (np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-12)
        uv = np.zeros((len(vertices), 2), np.float32) if mesh.uv is None else mesh.uv * (1, -1) + (0, 1)
        tiled = bool(uv.min() < -0.01 or uv.max() > 1.01)
        colour, name, naming_file = materials.get(mesh.material, (mesh.colour, mesh.texture, source))
        if picture := paint.texture or (name and find_named(name, naming_file)):
            files.add(picture)
            texture = load_texture(picture, None, tiled, tint)
        elif mesh.image is not None:
            if (key := (id(mesh.image), tiled)) not in skins:
                skins[key] = Texture(mipmaps(mesh.image, tiled, tint))
            texture = skins[key]
        else:  # exporters write white to mean "the mesh's own colour"
            texture = plain_texture((colour if tint == WHITE else None) or paint.colour or _UNPAINTED)
        vertices, normals, uv = (np.array(each, np.float32, order="C") for each in (vertices, normals, uv))
        yield Part(vertices, normals, uv, np.array(faces, np.int32, order="C"), texture, link)


def _libraries(mesh: Mesh, source: Path, paint: Paint) -> Iterator[Path]:
    for name in mesh.libraries:
        try:
            yield find_named(name, source)
        except InputError:
            if paint == Paint():
                raise
            warn_once(f"{source}: cannot find '{name}', so it has only the URDF's material.")
