"""The meshes of a glTF file's default scene, turned so that its up, +y, becomes +z.

trimesh would pass over fans, sparse and quantised arrays, second UV sets, samplers, skins and morph targets.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from fovsim.sim.models.gltf_file import GltfFile, Json
from fovsim.sim.models.mesh import MAX_NODES, Material, Mesh, Picture, Unsupported, check_size, placed
from fovsim.sim.models.polygons import fans, strips

_Y_UP_TO_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_NEAREST = 9728
_WRAPS = {33071: "clamp", 33648: "mirror"}
_OTHER_IMAGES = ("EXT_texture_webp", "EXT_texture_avif")
_READ = (
    *_OTHER_IMAGES,
    *("EXT_mesh_gpu_instancing", "KHR_mesh_quantization", "KHR_node_visibility", "KHR_texture_transform"),
    *("KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission"),
)
_OF_LIGHT_ALONE = (
    "KHR_lights_punctual",
    *(
        f"KHR_materials_{name}"
        for name in ("anisotropy", "clearcoat", "dispersion", "emissive_strength", "ior")
    ),
    *(
        f"KHR_materials_{name}"
        for name in ("iridescence", "sheen", "specular", "unlit", "variants", "volume")
    ),
)


def read_gltf(path: Path) -> list[Mesh]:
    file = GltfFile(path)
    if not str(file.json["asset"]["version"]).startswith("2"):
        raise Unsupported("is not glTF 2.0. Export it as that")
    for extension in file.json.get("extensionsRequired", ()):
        if extension not in (*_READ, *_OF_LIGHT_ALONE):
            verb = "is compressed with" if extension.endswith(("_compression", "_basisu")) else "requires"
            raise Unsupported(f"{verb} {extension}, which is not supported. Export it without that")
    check_size(sum(accessor["count"] for accessor in file.json.get("accessors", ())) // 24)
    return _Scene(file).meshes()


class _Scene:
    def __init__(self, file: GltfFile) -> None:
        self._file, self._json = file, file.json
        self._array, self._material, self._image = (
            cache(file.array),
            cache(self._read_material),
            cache(self._read_image),
        )
        self._nodes = self._json.get("nodes", [])
        self._frames: dict[int, np.ndarray] = {}

    def meshes(self) -> list[Mesh]:
        shapes, triangles = [], 0
        for index in self._walk():
            node = self._nodes[index]
            copies = self._copies(node)
            for primitive in self._json["meshes"][node["mesh"]]["primitives"]:
                mode, attributes = primitive.get("mode", _TRIANGLES), primitive["attributes"]
                if mode >= _TRIANGLES and "POSITION" in attributes:
                    count = self._json["accessors"][primitive.get("indices", attributes["POSITION"])]["count"]
                    triangles += len(copies) * (count // 3 if mode == _TRIANGLES else count)
                    shapes += [(index, primitive, copy) for copy in copies]
                _check_count(len(shapes))
        check_size(triangles)
        made: dict[object, Mesh] = {}
        meshes = []
        for index, primitive, copy in shapes:
            node = self._nodes[index]
            key = id(primitive), node.get("skin"), tuple(node.get("weights", ()))
            if key not in made:
                made[key] = self._mesh(primitive, node)
            is_skinned = "skin" in node and "JOINTS_0" in primitive["attributes"]  # its joints place it
            meshes.append(made[key] if is_skinned else placed(made[key], self._frames[index] @ copy))
        return meshes

    def _walk(self) -> list[int]:
        """Finds every node's frame, and gives those that show a mesh."""
        children = {child for node in self._nodes for child in node.get("children", ())}
        roots = [index for index in range(len(self._nodes)) if index not in children]
        scenes = self._json.get("scenes") or [{"nodes": roots}]
        in_scene = set(scenes[self._json.get("scene", 0)].get("nodes", ()))
        pending = [(index, _Y_UP_TO_Z_UP, False) for index in roots]
        shown = []
        for index, parent, is_shown in pending:
            node = self._nodes[index]
            self._frames[index] = frame = parent @ _local_frame(node)
            is_visible = _extension(node, "KHR_node_visibility").get("visible", True)
            if (is_shown := (is_shown or index in in_scene) and is_visible) and "mesh" in node:
                shown.append(index)
            pending += [(child, frame, is_shown) for child in node.get("children", ())]
            _check_count(len(pending))
        if len(pending) > len(self._frames):
            raise ValueError("a node has two parents")
        return shown

    def _copies(self, node: Json) -> list[np.ndarray]:
        attributes = _extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
        tables = {name.lower(): self._array(index) for name, index in attributes.items()}
        _check_count(count := min(map(len, tables.values()), default=1))
        return [_local_frame({name: table[row] for name, table in tables.items()}) for row in range(count)]

    def _mesh(self, primitive: Json, node: Json) -> Mesh:
        attributes = primitive["attributes"]
        weights = node.get("weights", self._json["meshes"][node["mesh"]].get("weights", ()))
        targets = [pair for pair in zip(weights, primitive.get("targets", ()), strict=False) if pair[0]]

        def table(name: str) -> np.ndarray | None:
            if name not in attributes:
                return None
            values = self._array(attributes[name])
            return sum(
                (weight * self._array(target[name]) for weight, target in targets if name in target), values
            )

        material, coordinates = self._material(primitive.get("material"))
        vertices, colours = table("POSITION"), table("COLOR_0")
        assert vertices is not None
        if colours is not None:  # trimesh has written bytes without marking them as normalised
            colours = (colours / (255 if colours.dtype.kind == "i" else 1)).clip(0, 1)
        uv = table(f"TEXCOORD_{coordinates.get('texCoord', 0)}")
        corners = (
            self._array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(len(vertices))
        )
        if corners.max(initial=0) >= len(vertices):
            raise ValueError("a face uses a vertex that is not in the file")
        faces = _faces(corners, primitive.get("mode", _TRIANGLES))
        mesh = Mesh(
            vertices.astype(float),
            faces,
            table("NORMAL"),
            None if uv is None else _transformed(uv, coordinates),
            colours,
            material,
        )
        if "skin" in node and "JOINTS_0" in attributes:
            mesh = self._skinned(mesh, self._json["skins"][node["skin"]], attributes)
        return mesh.of_faces(faces)

    def _skinned(self, mesh: Mesh, skin: Json, attributes: Json) -> Mesh:
        joints = np.array([self._frames[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ self._array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[
                : len(joints)
            ].transpose(0, 2, 1)
        frames = np.zeros((len(mesh.vertices), 3, 4))
        for name in (name for name in attributes if name.startswith("JOINTS_")):
            weights = self._array(attributes[name.replace("JOINTS", "WEIGHTS")])
            for joint, weight in zip(self._array(attributes[name]).T, weights.T, strict=True):
                frames += joints[joint, :3] * weight[:, None, None]
        turns = frames[..., :3]
        return replace(
            mesh,
            vertices=np.einsum("nij,nj->ni", turns, mesh.vertices) + frames[..., 3],
            normals=None if mesh.normals is None else np.einsum("nij,nj->ni", turns, mesh.normals),
        )

    def _read_material(self, index: int | None) -> tuple[Material, Json]:
        """Also which coordinates its picture uses, and how they are transformed."""
        if index is None:
            return Material(linear=True, cutoff=0), {}
        material = self._json["materials"][index]
        if older := _extension(material, "KHR_materials_pbrSpecularGlossiness"):
            factor, texture = older.get("diffuseFactor"), older.get("diffuseTexture")
        else:
            base = material.get("pbrMetallicRoughness", {})
            factor, texture = base.get("baseColorFactor"), base.get("baseColorTexture")
        *colour, opacity = _shares(factor or (1, 1, 1, 1), 4)
        mode = material.get("alphaMode", "OPAQUE")
        if not any(colour) and any(glow := material.get("emissiveFactor", ())):  # a screen, or an unlit scan
            colour, texture = _shares(glow, 3), material.get("emissiveTexture")
        picture = self._picture(texture["index"]) if texture else None
        cutoff = {"OPAQUE": 0, "MASK": max(0, material.get("alphaCutoff", 0.5)), "BLEND": None}[mode]
        glass = _extension(material, "KHR_materials_transmission")
        if glass.get("transmissionFactor") and "transmissionTexture" not in glass and mode != "MASK":
            opacity, cutoff = 1 - glass["transmissionFactor"], None
        name, two_sided = str(material.get("name", index)), bool(material.get("doubleSided"))
        mask = None if mode == "OPAQUE" else picture
        coordinates = texture | _extension(texture, "KHR_texture_transform") if texture else {}
        return Material(name, tuple(colour), picture, True, opacity, mask, cutoff, two_sided), coordinates

    def _picture(self, index: int) -> Picture:
        texture = self._json["textures"][index]
        sources = [texture, *(_extension(texture, name) for name in _OTHER_IMAGES)]
        if (image := next((each["source"] for each in sources if "source" in each), None)) is None:
            kinds = ", ".join(texture.get("extensions", ())) or "no image"
            raise Unsupported(
                f"has a texture with {kinds}, which is not supported. Export it with PNG or JPEG"
            )
        sampler = self._json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        wrap = tuple(_WRAPS.get(sampler.get(axis, 0), "repeat") for axis in ("wrapS", "wrapT"))
        return replace(self._image(image), wrap=wrap, blocky=sampler.get("magFilter") == _NEAREST)

    def _read_image(self, index: int) -> Picture:
        image = self._json["images"][index]
        data = self._file.embedded(image)
        return Picture(image["uri"]) if data is None else Picture(f"image {index}", data)


def _shares(values: object, count: int) -> list[float]:
    return np.nan_to_num(np.array(values, float)).reshape(count).clip(0, 1).tolist()


def _check_count(count: int) -> None:
    if count > MAX_NODES:
        raise Unsupported(f"places over {MAX_NODES} nodes or meshes. Join some")


def _extension(item: Json, name: str) -> Json:
    return item.get("extensions", {}).get(name, {})


def _local_frame(node: Json) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    quaternion = np.array(node.get("rotation", (0, 0, 0, 1)), float)
    x, y, z, w = quaternion / (np.linalg.norm(quaternion) or 1)
    cross, frame = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    frame[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    frame[:3, 3] = node.get("translation", 0)
    return frame


def _faces(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    length = np.array([len(corners)])
    return corners[fans(length)[1] if mode == _FAN else strips(length)]


def _transformed(uv: np.ndarray, transform: Json) -> np.ndarray:
    """By KHR_texture_transform, and from glTF's origin at the top left."""
    cos, sin = np.cos(angle := transform.get("rotation", 0)), np.sin(angle)
    uv = uv * transform.get("scale", 1) @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", 0)
    return uv * (1, -1) + (0, 1)
