"""Turns meshes into what every renderer draws: one-sided, solid triangles with a repeating texture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.models.cut_outs import cut_out
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh import Material, Mesh, Picture, Unsupported, placed
from fovsim.sim.models.model import Part
from fovsim.sim.models.obj import read_materials
from fovsim.sim.models.polygons import cut_along
from fovsim.sim.models.skins import Skin
from fovsim.sim.models.textures import WHITE, Colour, Texture, is_grey, plain_texture
from fovsim.sim.models.vertex_colours import painted

_UNPAINTED = (0.75, 0.75, 0.75)
_HALF = 0.5  # where a file asks for blending, what is more opaque than this is drawn
_MOST_REPEATS = 1e9
_INSIDE = 1e-5  # a coordinate of 1 would wrap round to 0


@dataclass(frozen=True)
class Paint:
    """A URDF's material."""

    colour: Colour | None = None
    texture: Path | None = None


def to_parts(
    meshes: list[Mesh], source: Path, transform: np.ndarray, paint: Paint, link: str, files: set[Path]
) -> Iterator[Part]:
    """`transform` (4, 4) takes `source`'s meshes into the link's frame. Adds what it reads to `files`."""
    dresser = _Dresser(source, files)
    meshes = _with_paint(dresser.with_libraries(meshes, paint), paint, source)
    for mesh in _without_glass(meshes, source):
        for piece, texture in dresser.dress(mesh):
            yield _part(placed(piece, transform), texture, link)


def _with_paint(meshes: list[Mesh], paint: Paint, source: Path) -> list[Mesh]:
    """As in RViz, it goes only on what has no colour. As in PyBullet, it also goes over an OBJ file's.

    A grey is usually a placeholder, so it never hides a hue or a picture.
    """
    if paint == Paint():
        return meshes
    is_plain = all(
        mesh.colours is None and not mesh.material.picture and is_grey(mesh.material.colour or WHITE)
        for mesh in meshes
    )
    is_meant = paint.texture or not is_grey(paint.colour or WHITE) or (is_plain and paint.colour != WHITE)
    picture = paint.texture and Picture(str(paint.texture.absolute()))

    def repainted(mesh: Mesh) -> Mesh:
        own = mesh.material
        is_bare = mesh.colours is None and not (own.colour or own.picture)
        if not (is_bare or (is_meant and source.suffix.lower() == ".obj")):
            return mesh
        colour = None if picture else paint.colour
        material = replace(own, colour=colour, picture=picture or own.picture, linear=False)
        return replace(mesh, colours=None, material=material)

    return [repainted(mesh) for mesh in meshes]


def _without_glass(meshes: list[Mesh], source: Path) -> list[Mesh]:
    """No renderer blends. A model that is all glass is drawn solid, which is better than not at all."""
    is_all_glass = all(mesh.material.cutoff is None and mesh.material.opacity < _HALF for mesh in meshes)
    shown = []
    for mesh in meshes:
        material = mesh.material
        if material.cutoff is None:
            is_shown = is_all_glass or material.opacity >= _HALF
            if material.opacity < 0.95 and (is_shown or material.opacity > 0):
                fate = "drawn solid" if is_shown else "left out"
                warn_once(f"{source}: the material '{material.name}' is translucent, and is {fate}.")
            material = replace(material, opacity=float(is_shown), cutoff=_HALF)
        if material.opacity >= (material.cutoff or 0):
            shown.append(replace(mesh, material=material))
    return shown


class _Dresser:
    """Finds each of one file's pictures once."""

    def __init__(self, source: Path, files: set[Path]) -> None:
        self._source, self._files = source, files
        self._skins: dict[Picture, Skin] = {}
        self._naming_files: dict[Picture | None, Path] = {}

    def with_libraries(self, meshes: list[Mesh], paint: Paint) -> list[Mesh]:
        """Gives an OBJ file's meshes the materials of its MTL files."""
        materials: dict[str, Material] = {}
        for name in meshes[0].libraries:
            try:
                library = find_named(name, self._source)
            except InputError:
                if paint == Paint():
                    raise
                warn_once(f"{self._source}: cannot find '{name}', so it has only the URDF's material.")
                continue
            self._files.add(library)
            for material in read_materials(library):
                materials[material.name] = material
                self._naming_files |= {material.picture: library, material.mask: library}
        if materials and paint == Paint():
            for name in sorted({mesh.material.name for mesh in meshes} - {"", *materials}):
                warn_once(f"{self._source}: no MTL file has the material '{name}', so it is grey.")
        found = [(mesh, materials.get(mesh.material.name)) for mesh in meshes]
        return [mesh if material is None else mesh.with_material(material) for mesh, material in found]

    def dress(self, mesh: Mesh) -> list[tuple[Mesh, Texture]]:
        material = mesh.material
        if mesh.uv is None:
            if material.picture:
                self._warn(material, "has a picture but no texture coordinates, so shows one colour of it")
            mesh = replace(mesh, uv=np.zeros((len(mesh.vertices), 2)))
        if not len((mesh := self._cut(mesh)).faces):
            return []
        has_own = material.picture or mesh.colours is not None or material.linear
        tint = material.colour or (WHITE if has_own else _UNPAINTED)
        if mesh.colours is not None and not np.ptp(mesh.colours[:, :3], axis=0).any():
            tint, mesh = tuple((mesh.colours[0, :3] * tint).tolist()), replace(mesh, colours=None)
        if material.picture:
            mesh, texture = self._textured(mesh, material.picture, tint)
        else:
            texture = plain_texture(tint, material.linear)
        if mesh.colours is None:
            return [(mesh, texture)]
        pieces, halvings = painted(mesh, texture, material.linear)
        if halvings:
            self._warn(material, f"has vertex colours, so its picture is {2**halvings} times coarser")
        return pieces

    def _cut(self, mesh: Mesh) -> Mesh:
        material = mesh.material
        if not material.cutoff:
            return mesh
        least = material.cutoff / material.opacity
        if mesh.colours is not None and mesh.colours.shape[1] == 4:
            if material.mask and (alpha := mesh.colours[:, 3]).min() == alpha.max() > 0:
                least /= float(alpha[0])
            else:
                mesh = cut_along(mesh, mesh.colours[:, 3] - least, keep_below=False)
        if material.mask is None or not len(mesh.faces):
            return mesh
        skin = self._skin(material.mask)
        uv, repeats, mirrored = _laid(mesh, material.mask)
        try:
            mesh, halvings = cut_out(
                mesh, uv, lambda: skin.mask(mirrored), (skin.key, mirrored), repeats, 255 * least
            )
        except Unsupported as error:
            raise InputError(
                f"{self._source}: the cut-out of the material '{material.name}' {error}."
            ) from None
        if halvings:
            self._warn(material, f"has so intricate a cut-out that its mask is {2**halvings} times coarser")
        return mesh

    def _textured(self, mesh: Mesh, picture: Picture, tint: Colour) -> tuple[Mesh, Texture]:
        uv, tiled, mirrored = _laid(mesh, picture)
        mesh = replace(mesh, uv=uv)
        for axis in (0, 1):
            if picture.wrap[axis] != "repeat" and not tiled[axis]:
                mesh = _clamped(mesh, axis)
        material = mesh.material
        is_cut = material.mask is not None and material.mask.name == picture.name
        return mesh, self._skin(picture).texture(tint, material.linear, tiled, mirrored, is_cut)

    def _skin(self, picture: Picture) -> Skin:
        if picture not in self._skins:
            self._skins[picture] = Skin(picture, self._naming_files.get(picture, self._source))
            self._files.add(self._skins[picture].file)
        return self._skins[picture]

    def _warn(self, material: Material, text: str) -> None:
        warn_once(f"{self._source}: the material '{material.name}' {text}.")


def _laid(mesh: Mesh, picture: Picture) -> tuple[np.ndarray, tuple[bool, ...], tuple[bool, ...]]:
    """Its coordinates on the picture; and for u and v, whether that repeats, and whether it is mirrored."""
    assert mesh.uv is not None
    with np.errstate(all="ignore"):
        uv = np.nan_to_num(mesh.uv * picture.scale + picture.offset).clip(-_MOST_REPEATS, _MOST_REPEATS)
    is_outside = bool(uv.min() < -0.01 or uv.max() > 1.01)
    repeats = tuple(is_outside and wrap != "clamp" for wrap in picture.wrap)
    mirrored = tuple(is_outside and wrap == "mirror" for wrap in picture.wrap)
    return uv / np.add(mirrored, 1), repeats, mirrored


def _clamped(mesh: Mesh, axis: int) -> Mesh:
    """Faces are cut at the picture's edges, so that what lies beyond can be given the edge's coordinate."""
    for edge in (0, 1):
        assert mesh.uv is not None
        mesh = cut_along(mesh, mesh.uv[:, axis] - edge, keep_below=True)
    uv = np.array(mesh.uv)
    uv[:, axis] = uv[:, axis].clip(_INSIDE, 1 - _INSIDE)
    return replace(mesh, uv=uv)


def _part(mesh: Mesh, texture: Texture, link: str) -> Part:
    assert mesh.normals is not None and mesh.uv is not None
    vertices, faces, uv = mesh.vertices, mesh.faces, mesh.uv * (1, -1) + (0, 1)
    normals = mesh.normals / (np.sqrt(np.einsum("ij,ij->i", mesh.normals, mesh.normals))[:, None] + 1e-12)
    if mesh.material.two_sided:
        faces, normals = np.vstack([faces, faces[:, ::-1] + len(vertices)]), np.vstack([normals, -normals])
        vertices, uv = np.tile(vertices, (2, 1)), np.tile(uv, (2, 1))
    vertices, normals, uv = (np.array(each, np.float32, order="C") for each in (vertices, normals, uv))
    return Part(vertices, normals, uv, np.array(faces, np.int32, order="C"), texture, link)
