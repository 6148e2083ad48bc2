"""COLLADA files, in metres. As in ROS, <up_axis> is ignored.

pycollada reads the geometry and the nodes, from a copy without the rest: it refuses a whole file for a quirk
in a light or an effect.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import collada
import numpy as np
from collada.common import DaeUnsupportedError

from fovsim.sim.models.collada_materials import Materials, is_two_sided
from fovsim.sim.models.files import read_xml
from fovsim.sim.models.mesh import MAX_NODES, Mesh, Unsupported, as_shares, check_size, placed
from fovsim.sim.models.polygons import triangulated

_NAMESPACE = "http://www.collada.org/2005/11/COLLADASchema"
_LIBRARIES = ("library_geometries", "library_nodes", "library_visual_scenes", "scene")
_NUMBERS = (
    "float_array",
    "color",
    "float",
    "float3",
    "float4",
    "matrix",
    "bind_shape_matrix",
    "translate",
    "rotate",
    "scale",
)
_TRANSFORMS = ("matrix", "translate", "rotate", "scale", "lookat")
_SURFACES = ("triangles", "tristrips", "trifans", "polylist", "polygons")


def read_collada(path: Path) -> list[Mesh]:
    root = read_xml(path, "COLLADA file")  # refuses entities and deep nesting, which pycollada would follow
    for element in root.iter():
        if element.tag in _NUMBERS and element.text:
            element.text = _plain_numbers(element.text)
    unit = (
        next((float(_plain_numbers(each.get("meter", "1"))) for each in root.iterfind("asset/unit")), 1) or 1
    )
    by_id = {each.get("id", ""): each for tag in ("geometry", "controller") for each in root.iter(tag)}
    materials = Materials(root)
    two_sided = {each.get("id") for each in root.iter("geometry") if is_two_sided(each)}
    document = collada.Collada(io.BytesIO(_simplified(root, by_id)), ignore=[DaeUnsupportedError])
    if (scene := document.scene or next(iter(document.scenes), None)) is None:
        raise ValueError("it has no <visual_scene>")
    instances = list(_instances(scene.nodes, np.diag([unit, unit, unit, 1])))
    check_size(sum(len(shape) for node, _ in instances for shape in node.geometry.primitives))
    meshes = []
    for node, transform in instances:
        bindings = {binding.get("symbol"): binding for binding in node.xmlnode}
        for shape in filter(len, node.geometry.primitives):
            material, uv_set = materials.bound(shape.material, bindings.get(shape.material))
            if node.geometry.id in two_sided:
                material = replace(material, two_sided=True)
            meshes.append(placed(_mesh(shape, uv_set).with_material(material), transform))
    return meshes


def _plain_numbers(text: str) -> str:
    """Exporters write numbers as their locale and their C library do."""
    if "," in text:
        text = re.sub(r",\s", " ", text).replace(",", ".")
    return re.sub(r"-?1\.#\w+", "0", text) if "#" in text else text


def _simplified(root: Element, by_id: dict[str, Element]) -> bytes:
    for node in list(root.iter("node")):
        if node.find("skew") is not None:
            raise Unsupported("has a <skew>, which is not supported. Export it with matrices")
        node[:] = [child for each in node if (child := _node_child(each, by_id)) is not None]
    for mesh in root.iterfind("library_geometries/geometry/mesh"):
        surfaces = [
            each
            for each in mesh
            if each.tag in _SURFACES and any((p.text or "").strip() for p in each.iter("p"))
        ]
        mesh[:] = [*mesh.iterfind("source[float_array]"), *mesh.iterfind("vertices"), *surfaces]
        for polygons in mesh.iterfind("polygons"):
            rings = [each for each in polygons.iter() if each.tag in ("p", "h")]
            for ring in rings:
                ring.tag, ring.attrib = "p", {"ring": ring.tag}
            polygons[:] = [*polygons.iterfind("input"), *rings]
        uv_sources = {each.get("source", "")[1:] for each in mesh.iterfind("*/input[@semantic='TEXCOORD']")}
        for source in mesh.iterfind("source"):
            for accessor in source.iterfind(
                "technique_common/accessor"
            ):  # pycollada goes by these names alone
                width = min(int(accessor.get("stride", len(accessor))), 4)
                names = "STPQ" if source.get("id") in uv_sources else "XYZW"
                accessor[:] = [Element("param", name=name, type="float") for name in names[:width]]
    document = Element("COLLADA", xmlns=_NAMESPACE)
    document[:] = [child for child in root if child.tag in _LIBRARIES]
    for element in document.iter():
        element[:] = [child for child in element if child.tag not in ("extra", "asset")]
    return tostring(document)


def _node_child(child: Element, by_id: dict[str, Element]) -> Element | None:
    """A skinned or morphed mesh stands as it was bound. An instance keeps only its <instance_material>s."""
    if child.tag not in ("instance_geometry", "instance_controller"):
        return child if child.tag in (*_TRANSFORMS, "node", "instance_node") else None
    holder, url = Element("node"), child.get("url", "")
    for _ in range(3):
        if (target := by_id.get(url[1:])) is None or not url.startswith("#"):
            raise Unsupported(f"uses '{url[:100]}', which is not in the file. Export it as one file")
        if target.tag != "controller":
            break
        for matrix in target.iterfind("skin/bind_shape_matrix"):
            SubElement(holder, "matrix").text = matrix.text
        url = target.findall("*[@source]")[0].attrib["source"]
    assert target is not None
    if target.find("brep") is not None:
        raise Unsupported("has a <brep>, which is not supported. Export it as triangles")
    if target.find("mesh") is not None:
        SubElement(holder, "instance_geometry", url=url).extend(child.iter("instance_material"))
    return holder


def _instances(roots: list[Any], transform: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
    """Nodes may use one another, so a small file can stand for any number of them."""
    pending, count = [(node, transform) for node in roots], 0
    while pending:
        node, transform = pending.pop()
        if isinstance(node, collada.scene.GeometryNode):
            yield node, transform
        elif isinstance(node, collada.scene.Node):
            transform = transform @ node.matrix
            count += sum(isinstance(child, collada.scene.Node) for child in node.children)
            pending += [(child, transform) for child in node.children]
        if count > MAX_NODES:
            raise Unsupported(f"places over {MAX_NODES} nodes. Join some")


def _mesh(shape: Any, uv_set: str | None) -> Mesh:
    rows = shape.index.reshape(-1, shape.nindices)

    def table(semantic: str, wanted: str | None = None) -> np.ndarray | None:
        """A row for each corner. An input is (offset, semantic, URL, set, source)."""
        inputs = sorted(
            shape.sources.get(semantic, ()), key=lambda each: wanted is not None and each[3] != wanted
        )
        if not inputs or not len(inputs[0][4].data):
            return None
        return inputs[0][4].data[rows[:, inputs[0][0]]].astype(float)

    points, colours = table("VERTEX"), table("COLOR")
    assert points is not None
    corners = np.arange(len(rows))
    if isinstance(shape, collada.polylist.Polylist):
        is_ring = isinstance(shape, collada.polygons.Polygons)
        holes = (
            np.array([each.get("ring") == "h" for each in shape.xmlnode if each.get("ring")])
            if is_ring
            else None
        )
        faces = triangulated(points, corners, np.array(shape.vcounts, int), holes)[1]
    else:
        faces = corners.reshape(-1, 3)
    colours = None if colours is None else as_shares(colours[:, :3])
    return Mesh(points, faces, table("NORMAL"), table("TEXCOORD", uv_set), colours)
