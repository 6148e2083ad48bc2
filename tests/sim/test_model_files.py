"""One box, red above and blue below, saved in every way that users save it, must look the same."""

import json
import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

from fovsim.experiments.trials.dependencies import with_companions
from fovsim.inputs.errors import InputError
from fovsim.sim.models.mesh_files import read_meshes
from fovsim.sim.models.urdf import load_model
from tests.sim.cards import write

RED, BLUE = (200, 0, 0), (0, 0, 200)
UPPER, LOWER = (trimesh.creation.box(bounds=[(-0.1, -0.2, z), (0.1, 0.2, z + 0.15)]) for z in (0.15, 0))
WHOLE = UPPER + LOWER
MTL = "newmtl red\nKd 0.7843 0 0\nnewmtl blue\nKd 0 0 0.7843\n"
INERTIAL = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'


def obj_text(relative=False):
    lines = ["# no mtllib in a comment counts", "mtllib my box.mtl"]
    for half, name, before in ((UPPER, "red", 0), (LOWER, "blue", 8)):
        lines += [f"v {x} {y} {z}" for x, y, z in half.vertices] + [f"usemtl {name}"]
        lines += [f"f {a} {b} {c}" for a, b, c in half.faces + (-8 if relative else before + 1)]
    return "\n".join(lines)


def dae_text(unit=1.0, texture="skin.png"):
    points, uv = WHOLE.vertices / unit, np.repeat([[0.5, 0.75], [0.5, 0.25]], 8, 0)
    sources = "".join(
        f'<source id="{name}"><float_array id="{name}a" count="{values.size}">'
        f"{' '.join(map(str, values.ravel()))}</float_array><technique_common>"
        f'<accessor source="#{name}a" count="16" stride="{len(axes)}">'
        + "".join(f'<param name="{axis}" type="float"/>' for axis in axes)
        + "</accessor></technique_common></source>"
        for name, values, axes in (("p", points - (0, 0, 1 / unit), "XYZ"), ("t", uv, "ST"))
    )
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="u" meter="{unit}"/><up_axis>Y_UP</up_axis></asset>
<library_images><image id="i"><init_from>{texture}</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
<newparam sid="s"><surface type="2D"><init_from>i</init_from></surface></newparam>
<newparam sid="r"><sampler2D><source>s</source></sampler2D></newparam>
<technique sid="c"><phong><diffuse><texture texture="r" texcoord="uv"/></diffuse></phong></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>{sources}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles material="k" count="24">
<input semantic="VERTEX" source="#v" offset="0"/><input semantic="TEXCOORD" source="#t" offset="0"/>
<p>{" ".join(map(str, WHOLE.faces.ravel()))}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><translate>0 0 {1 / unit}</translate>
<instance_geometry url="#g"><bind_material><technique_common><instance_material symbol="k" target="#m"/>
</technique_common></bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def glb_bytes(painting, kind="glb"):
    scene, y_up = trimesh.Scene(), trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
    for half, colour in ((UPPER.copy(), RED), (LOWER.copy(), BLUE)):
        linear = np.uint8(colour) // 200 * 147  # glTF's own colours are in linear light
        if painting == "vertices":
            half.visual.vertex_colors = linear
        else:
            paint = {"baseColorFactor": (*linear, 255)}
            paint = {"baseColorTexture": Image.new("RGB", (4, 4), colour)} if painting == "texture" else paint
            half.visual = trimesh.visual.TextureVisuals(
                np.zeros((8, 2)), trimesh.visual.material.PBRMaterial(**paint)
            )
        scene.add_geometry(half, transform=y_up)
    return scene.export(file_type=kind)


def link(name, filename, colour=None, scale="1 1 1"):
    shape = f'<geometry><mesh filename="{filename}" scale="{scale}"/></geometry>'
    rgba = " ".join(str(value / 255) for value in (*(colour or ()), 255))
    paint = f'<material name="{name}"><color rgba="{rgba}"/></material>' if colour else ""
    return (
        f'<link name="{name}">{INERTIAL}<visual>{shape}{paint}</visual><collision>{shape}</collision></link>'
    )


def joint(parent="a", child="b", kind="fixed"):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{parent}{child}" type="{kind}">{ends}</joint>'


def robot(*elements):
    return f'<robot name="r">{"".join(elements)}</robot>'


SKIN = Image.fromarray(np.uint8([RED, BLUE]).repeat(8, 0)[:, None].repeat(16, 1))
BOXES = {
    "obj": {"bôx.OBJ": obj_text(), "my box.mtl": MTL},
    "relative indices, tabs, UTF-16": {
        "a.obj": obj_text(True).replace("\nf ", "\r\n  f\t").encode("utf-16"),
        "MY BOX.MTL": "\N{BYTE ORDER MARK}" + MTL,
    },
    "textures with options and Windows paths": {
        "a.obj": obj_text(),
        "my box.mtl": "newmtl red\nmap_Kd -s 1 1 1 -clamp on m\\a b.tga\nnewmtl blue\nmap_Kd C:\\me\\b.png",
        "m/a b.tga": Image.new("RGB", (3, 5), RED),
        "b.png": Image.new("RGB", (2, 2), BLUE).quantize(),
    },
    "dae in millimetres": {"a.dae": dae_text(0.001, "my%20skin.png"), "my skin.png": SKIN},
    **{
        f"glb with {painting}": {"a.glb": glb_bytes(painting)}
        for painting in ("texture", "colour", "vertices")
    },
    "gltf beside its buffers": dict(sorted(glb_bytes("texture", "gltf").items(), reverse=True)),
    "ply": {
        "a.ply": trimesh.Trimesh(
            WHOLE.vertices, WHOLE.faces, face_colors=np.repeat([RED, BLUE], 12, 0), process=False
        ).export(file_type="ply")
    },
    "ROS package with dae": {
        "box-main/urdf/a.urdf": '\n<?xml version="1.0"?>'
        + robot(link("a", "package://box/meshes/a.dae"), "<gazebo><sensor:camera/></gazebo>"),
        "box-main/meshes/a.dae": dae_text(texture="../skin.png"),
        "box-main/skin.png": SKIN,
    },
    "two links of STL": {
        "a.urdf": robot(link("a", "m\\a.stl", RED), link("b", "b.stl", BLUE, "1e-3"), joint()).encode(
            "utf-16"
        ),
        "m/a.STL": UPPER.export(file_type="stl_ascii"),
        "b.stl": LOWER.copy().apply_scale(1000).export(file_type="stl"),
    },
}


@pytest.mark.parametrize(
    ("name", "renderer"),
    [*((name, "raster") for name in BOXES), ("obj", "bullet"), ("ROS package with dae", "bullet")],
)
def test_it_falls_to_the_floor_and_shows_its_colours(bare_room, tmp_path, name, renderer):
    path = write(tmp_path, BOXES[name])
    thing = {
        "urdf" if path.suffix == ".urdf" else "mesh": path,
        "position": [2.5, 0, 0.05],
        "support": "drop",
    }
    simulation = bare_room(renderer, objects=[thing])
    corners = simulation.truth.corners(simulation.truth.bodies("user")[0])
    assert corners[[0, 7]] == pytest.approx(np.array([[2.4, -0.2, 0], [2.6, 0.2, 0.3]]), abs=0.01)
    camera, pose = simulation.scenario.rig.camera("left"), simulation.head.pose()
    picture = simulation.renderer.render(camera, pose).rgb
    for height, colour in ((0.22, RED), (0.07, BLUE)):
        x, y = camera.project(np.array([2.4, 0.05, height]), pose).round().astype(int)
        assert picture[y, x] / picture[y, x].max() == pytest.approx(np.divide(colour, 200), abs=0.05)
    assert set(with_companions(path)) == {tmp_path / file for file in BOXES[name]}


def test_obj_corners_agree_with_trimesh(tmp_path):
    rng = np.random.default_rng(0)
    lines = [
        f"{key} " + " ".join(map(str, rng.random(n))) for key, n in (("v", 3), ("vt", 2), ("vn", 3)) * 30
    ]
    for _ in range(40):
        corners = zip(*(rng.permutation(30)[:3] + 1 for _ in range(3)), strict=True)
        lines.append("f " + " ".join("{}/{}/{}".format(*corner) for corner in corners))
    path = write(tmp_path, {"a.obj": "\n".join(lines)})
    (ours,), theirs = read_meshes(path), trimesh.load(path, process=False)

    def triangles(faces, *tables):
        return sorted(sorted(map(tuple, rows)) for rows in np.hstack(tables)[faces].round(9).tolist())

    assert triangles(ours.faces, ours.vertices, ours.uv) == triangles(
        theirs.faces, theirs.vertices, theirs.visual.uv
    )


def test_a_detailed_mesh_rests_on_its_hull(bare_room, tmp_path):
    trimesh.creation.icosphere(6, 0.2).apply_scale((1, 1, 0.25)).export(tmp_path / "a.stl")
    simulation = bare_room(objects=[{"mesh": tmp_path / "a.stl", "position": [2, 0, 0.2], "support": "drop"}])
    (body,) = simulation.truth.bodies("user")
    assert simulation.truth.centre(body)[2] == pytest.approx(0.05, abs=0.004)
    assert simulation.world.client.getMeshData(body.id)[0] < 400


def test_an_edited_texture_is_read_again(tmp_path):
    path = write(tmp_path, BOXES["dae in millimetres"])
    assert load_model(path) is load_model(path)
    Image.new("RGB", (4, 4), (1, 2, 3)).save(tmp_path / "my skin.png")
    assert load_model(path).parts[0].texture.image()[0, 0].tolist() == [1, 2, 3]


def test_a_lost_mtl_is_only_a_warning_if_the_urdf_gives_a_colour(tmp_path, caplog):
    model = load_model(write(tmp_path, {"a.urdf": robot(link("a", "a.obj", RED)), "a.obj": obj_text()}))
    assert tuple(model.parts[0].texture.image()[0, 0]) == RED and "my box.mtl" in caplog.text


def glb_with(**header):
    text = json.dumps({"asset": {"version": "2.0"}, **header}).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


A, B = link("a", "a.stl"), link("b", "a.stl")
STL = WHOLE.export(file_type="stl")
FAULTS = [
    ("a.urdf", robot('<xacro:include filename="b.xacro"/>', A), "Expand it first"),
    ("a.urdf.xacro", robot(link("a", "$(find box)/a.stl")), "Expand it first"),
    ("a.sdf", "<sdf/>", "Convert it to URDF"),
    ("a.urdf", '<!DOCTYPE r [<!ENTITY e SYSTEM "a.stl">]>' + robot(A, "&e;"), "DOCTYPE"),
    ("a.urdf", robot(link("a", "a.stl", RED).replace(' 1.0"', ' 0"')), "all of it is transparent"),
    ("a.urdf", robot(A, B), "'b' is loose"),
    ("a.urdf", robot(A, B, joint(), joint("b", "a")), "in a loop"),
    ("a.urdf", robot(A, A), "'a' is repeated"),
    ("a.urdf", robot(A, joint()), "'b', which is not a link"),
    ("a.urdf", robot(A, B, joint(kind="revolute")), "needs a <limit>"),
    ("a.urdf", robot(link("a", "a.stl", scale="0,5 0,5 0,5")), "link 'a', <mesh> needs 3 numbers"),
    ("a.urdf", robot(link("a", "package://box/b.stl")), "cannot find 'package://box/b.stl'"),
    ("a.urdf", robot(A.replace("collision>", "unused>")), "no <collision>"),
    ("a.urdf", robot(link("a", "a.stl", scale="1e-3")), "too small"),
    ("b.stl", STL[:-70], "Export it again"),
    ("b.stl", WHOLE.copy().apply_translation((40, 0, 0)).export(file_type="stl"), "outside the room"),
    ("b.stl", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ("a.obj", obj_text(), "cannot find 'my box.mtl'"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4", "a vertex that is not in the file"),
    ("a.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3", "no valid triangles"),
    ("a.dae", dae_text(), "cannot find 'skin.png'"),
    ("a.glb", glb_with(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed with KHR_draco"),
    ("a.glb", glb_with(extensionsRequired=["VENDOR_magic"]), "requires VENDOR_magic"),
    ("a.glb", glb_with(buffers=[{"uri": "a.bin"}]), "cannot find 'a.bin'"),
    ("a.glb", glb_with(asset={"version": "1.0"}), "not glTF 2.0"),
    ("a.glb", glb_bytes("colour")[:-60], "cut short"),
    ("a.gltf", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ("a.ply", WHOLE.export(file_type="ply")[:-20], "cut short"),
    ("a.ply", trimesh.PointCloud(WHOLE.vertices).export(file_type="ply"), "point cloud"),
    ("a.obj", "v 0 0 0\ncstype bspline\nsurf 0 1 0 1 1 1 1 1", "free-form"),
    ("a.dae", dae_text().replace('url="#g"', 'url="b.dae#g"'), "uses 'b.dae#g'"),
    ("a.dae", dae_text().replace("translate>", "skew>"), "<skew>"),
    ("a.glb", glb_with(accessors=[{"count": 10**10}]), "million triangles"),
    ("a.fbx", "", "OBJ, STL, PLY, DAE, glTF or GLB"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_named(bare_room, tmp_path, name, content, message):
    path = write(tmp_path, {name: content, "a.stl": STL})
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        bare_room(objects=[{"urdf": path, "position": [2, 0, 1], "support": "drop"}])
