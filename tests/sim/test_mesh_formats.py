"""Cards as exporters write them in OBJ, PLY, DAE and URDF, against what each should show at every pixel."""

import struct
from pathlib import Path

import numpy as np
import pybullet_data
import pytest
import trimesh

from fovsim.experiments.trials.dependencies import with_companions
from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh_files import read_meshes
from fovsim.sim.models.polygons import triangulated, twice_areas
from fovsim.sim.models.urdf import load_model
from fovsim.sim.world.bullet import connect, silenced
from tests.sim.cards import (
    ACROSS,
    BLUE,
    CORNERS,
    DISC,
    DOWN,
    GREEN,
    GREY,
    NOTHING,
    QUARTERS,
    RED,
    UV,
    assert_shows,
    only,
    png,
    sampled,
    write,
)

PICTURE, SKIN, LEFT = sampled(QUARTERS), {"a.png": png(QUARTERS)}, ACROSS < 0.5
RAMP = np.array([(0, 255, 50), (255, 255, 50), (255, 0, 50), (0, 0, 50)])
RAMP_PICTURE = np.dstack([255 * ACROSS, 255 * DOWN, np.full_like(DOWN, 50)])
U_SHAPE = np.array([(0, 1), (0, 0), (1, 0), (1, 1), (0.8, 1), (0.8, 0.2), (0.2, 0.2), (0.2, 1)])
U_POINTS = np.column_stack([np.zeros(8), (U_SHAPE - 0.5) * (-0.5, 0.5)])
IN_U = (abs(ACROSS - 0.5) > 0.3) | (DOWN > 0.8)


def words(values):
    return " ".join(map(str, np.ravel(values)))


def obj(material, points=CORNERS, faces="f 1/1 2/2 3/3 4/4", name="a"):
    rows = [f"v {words(point)}" for point in points] + [f"vt {words(point)}" for point in UV]
    return {
        f"{name}.obj": "\n".join(["mtllib a.mtl", *rows, "usemtl m", faces]),
        f"{name}.mtl": f"newmtl m\n{material}",
    }


def ply(encoding, vertex, points, face, faces, comment="none"):
    """`vertex` and `face` list their properties, and each row pairs a `struct` format with its values."""
    header = f"ply\r\nformat {encoding} 1.0\r\ncomment {comment}\r\n"
    for name, properties, rows in (("vertex", vertex, points), ("face", face, faces)):
        header += f"element {name} {len(rows)}\r\n" + "".join(f"property {each}\r\n" for each in properties)
    order = ">" if "big" in encoding else "<"
    body = [
        (" ".join(map(str, row)) + "\n").encode()
        if encoding == "ascii"
        else struct.pack(order + layout, *row)
        for layout, row in (*points, *faces)
    ]
    return {"a.ply": f"{header}end_header\r\n".encode() + b"".join(body)}


XYZ, RGB, INDICES = (
    ["float x", "float y", "float32 z"],
    ["uchar red", "uchar green", "uint8 blue"],
    "list uchar int vertex_indices",
)
PLAIN = [("3f", point) for point in CORNERS]
LAMBERT = "<lambert><diffuse><color>0 0.7843 0 1</color></diffuse>{}</lambert>"
TEXTURED = '<phong><diffuse><texture texture="{}" texcoord="map">{}</texture></diffuse>{}</phong>'
VERTEX, TEXCOORD = (
    '<input semantic="VERTEX" source="#v" offset="0"/>',
    '<input semantic="TEXCOORD" source="#{}" offset="0" set="{}"/>',
)
QUAD = (
    f'<polylist material="s">{VERTEX}{TEXCOORD.format("t", 0)}{{}}<vcount>4</vcount><p>0 1 2 3</p></polylist>'
)
QUAD_ALONE = QUAD.format("")


def dae(shader=None, shape=QUAD_ALONE, points=CORNERS, params="", extra="", more="", changes=()):
    tables = {"p": points, "t": UV, "t2": np.column_stack([1 - UV, np.zeros(4)]), "c": RAMP / 255}
    sources = "".join(
        f'<source id="{name}"><float_array id="{name}a">{words(table)}</float_array><technique_common>'
        f'<accessor source="#{name}a" stride="{table.shape[1]}">{"<param/>" * table.shape[1]}</accessor>'
        "</technique_common></source>"
        for name, table in tables.items()
    )
    text = f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">{more}
<library_images><image id="i"><init_from>file:///C:/My%20Files/a.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>{params}
<technique>{shader or LAMBERT.format("")}</technique>
{extra}</profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>{sources}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{shape}
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="g"><instance_geometry url="#g"><bind_material>
<technique_common><instance_material symbol="s" target="#m">
<bind_vertex_input semantic="map" input_semantic="TEXCOORD" input_set="1"/></instance_material>
</technique_common></bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>"""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return {"a.dae": text}


def urdf(shape, material="", tag="visual", more=""):
    shape = shape if "<" in shape else f'<mesh filename="{shape}"/>'
    link = f'<link name="a"><{tag}><geometry>{shape}</geometry>{material}</{tag}></link>'
    return {"r.urdf": f'<robot name="r">{link}{more}</robot>'}


def paint(rgba):
    return f'<material name="m"><color rgba="{rgba}"/></material>'


BOX = '<box size="1e-3 0.5 0.5"/>'
GUARD = """<link name="b">{}</link>
<joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin xyz="-0.002 0.25 0"/></joint>"""
COLLIDER = f"<collision><geometry>{BOX}</geometry></collision>"
CLAMPED = (
    '<newparam sid="r"><sampler2D><instance_image url="#i"/><wrap_s>CLAMP</wrap_s></sampler2D></newparam>'
)
TWICE = "<extra><technique><repeatU>2</repeatU><offsetV>0,25</offsetV></technique></extra>"
SKINNED = """<library_controllers><controller id="k"><skin source="#g">
<bind_shape_matrix>1 0 0 0 0 1 0 0.25 0 0 1 0 0 0 0 1</bind_shape_matrix></skin></controller>
</library_controllers>"""
RING = f'<polygons material="s">{VERTEX}<ph><p>0 1 2 3</p><h>7 6 5 4</h></ph></polygons>'
CARDS = {
    "obj concave": (obj("Kd 0 0,7843 0", U_POINTS, "f 1 2 3 4 5 6 7 8"), only(IN_U, GREEN)),
    "obj grey Kd does not dim a picture": (obj("Kd 0 0 0\nTr 1\nmap_Kd a.png") | SKIN, PICTURE),
    "obj Kd tints a picture": (obj("Kd 1 0.5 0\nmap_Kd a.png") | SKIN, PICTURE * (1, 0.5, 0)),
    "obj alpha alone is no mask": (obj("map_Kd a.png") | {"a.png": png(QUARTERS, DISC)}, PICTURE),
    "obj scale and offset": (
        obj("map_Kd -bm 1 -s 2 0.5 1 -o 0.25 a.png") | SKIN,
        sampled(QUARTERS, 2 * ACROSS + 0.25, 0.5 + DOWN / 2),
    ),
    "obj clamp and levels": (
        obj("map_Kd a.png -clamp on -s 3 3 -mm 0.2 0.5") | SKIN,
        51 + sampled(QUARTERS, 3 * ACROSS, 3 * DOWN - 2, ["clamp"] * 2) / 2,
    ),
    "obj mask": (
        obj("Kd 0 0.7843 0\nmap_d -o 0.5 b.png") | {"b.png": png(DISC)},
        only(sampled(DISC, ACROSS + 0.5) > 0, GREEN),
    ),
    "obj mask in alpha": (
        obj("map_Kd a.png\nmap_d a.png") | {"a.png": png(QUARTERS, DISC)},
        only(sampled(DISC) > 0, PICTURE),
    ),
    "obj vertex colours": (obj("Kd 0.75 0.75 0.75", np.hstack([CORNERS, RAMP / 255])), RAMP_PICTURE),
    "obj with a bare face": (obj("map_Kd a.png", faces="f 1/1 2/2 3/3 4/4\nf 3 2 1") | SKIN, PICTURE),
    "scanned object": (
        obj("map_Kd a.png", name="x/meshes/a") | {"x/materials/textures/a.png": png(QUARTERS)},
        PICTURE,
    ),
    **{
        f"ply {encoding}": (
            ply(
                encoding,
                XYZ + RGB,
                [("3f3B", (*point, *colour)) for point, colour in zip(CORNERS, RAMP, strict=True)],
                [INDICES],
                [("B3i", (3, 2, 1, 0)), ("B4i", (4, 0, 1, 2, 3))],
            ),
            RAMP_PICTURE,
        )
        for encoding in ("ascii", "binary_little_endian", "binary_big_endian")
    },
    "ply concave, with face colours": (
        ply(
            "ascii", XYZ, [("", point) for point in U_POINTS], [INDICES, *RGB], [("", (8, *range(8), *BLUE))]
        ),
        only(IN_U, BLUE),
    ),
    "ply as MeshLab textures it": (
        ply(
            "binary_little_endian",
            XYZ,
            PLAIN,
            [INDICES, "list uchar float texcoord"],
            [("B4iB8f", (4, 0, 1, 2, 3, 8, *UV.ravel()))],
            "TextureFile a.png",
        )
        | SKIN,
        PICTURE,
    ),
    "dae decimal commas": (
        dae(more='<asset><unit meter="0,5"/><created>?</created></asset>', changes=[("0.", "0,")]),
        only((abs(ACROSS - 0.5) < 0.25) & (abs(DOWN - 0.5) < 0.25), GREEN),
    ),
    "dae with what is not drawn": (
        dae(
            LAMBERT.format(
                "<specular><color/></specular><transparent><color>1 1 1 1</color></transparent>"
                "<transparency><float>0</float></transparency>"
            ),
            QUAD_ALONE
            + f'<linestrips>{VERTEX}<p>0 1</p></linestrips><triangles count="0">{VERTEX}</triangles>',
            more='<library_lights><light id="l"/></library_lights>'
            "<library_cameras><camera/></library_cameras>",
            changes=[("</node>", '<instance_light url="#l"/></node>')],
        ),
        GREEN,
    ),
    "dae concave": (
        dae(shape=f'<polygons material="s">{VERTEX}<p>0 1 2 3 4 5 6 7</p></polygons>', points=U_POINTS),
        only(IN_U, GREEN),
    ),
    "dae hole": (
        dae(shape=RING, points=np.vstack([CORNERS, CORNERS / 2])),
        only((abs(ACROSS - 0.5) > 0.25) | (abs(DOWN - 0.5) > 0.25), GREEN),
    ),
    "dae strip": (dae(shape=f'<tristrips material="s">{VERTEX}<p>0 1 3 2</p></tristrips>'), GREEN),
    "dae fan": (dae(shape=f'<trifans material="s">{VERTEX}<p>0 1 2 3</p></trifans>'), GREEN),
    "dae back": (dae(points=CORNERS[::-1]), NOTHING),
    "dae two sides": (
        dae(
            points=CORNERS[::-1], extra="<extra><technique><double_sided>1</double_sided></technique></extra>"
        ),
        GREEN,
    ),
    "dae unlit": (dae("<constant><emission><color>0 0 0.7843 1</color></emission></constant>"), BLUE),
    "dae vertex colours": (
        dae(shape=QUAD.format('<input semantic="COLOR" source="#c" offset="0"/>')),
        RAMP_PICTURE,
    ),
    "dae second set": (
        dae(TEXTURED.format("i", "", ""), QUAD.format(TEXCOORD.format("t2", 1))) | SKIN,
        PICTURE[::-1, ::-1],
    ),
    "dae sampler": (
        dae(TEXTURED.format("r", TWICE, ""), params=CLAMPED) | SKIN,
        sampled(QUARTERS, 2 * ACROSS, DOWN - 0.25, ("clamp", "repeat")),
    ),
    "dae cut-out": (
        dae(TEXTURED.format("i", "", '<transparent><texture texture="i"/></transparent>'))
        | {"a.png": png(QUARTERS, DISC)},
        only(sampled(DISC) > 0, PICTURE),
    ),
    "dae skin": (
        dae(more=SKINNED, changes=[("instance_geometry", "instance_controller"), ('url="#g"', 'url="#k"')]),
        only(LEFT, GREEN),
    ),
    "urdf keeps a dae's colour": (urdf("a.dae", paint("1 0 0 1")) | dae(), GREEN),
    "urdf paints a bare dae": (
        urdf("a.dae", paint("0.7843 0 0 1")) | dae(shape=QUAD_ALONE.replace('material="s"', "")),
        RED,
    ),
    "urdf paints over an obj": (urdf("a.obj", paint("0.7843 0 0 1")) | obj("Kd 0 1 0"), RED),
    "urdf black over a grey obj": (urdf("a.obj", paint("0 0 0 1")) | obj("Kd 0.8 0.8 0.8"), (0, 0, 0)),
    "urdf black hides no picture": (urdf("a.obj", paint("0 0 0 1")) | obj("map_Kd a.png") | SKIN, PICTURE),
    "urdf picture on a box": (
        urdf(BOX, '<material name="m"/>', more='<material name="m"><texture filename="a.png"/></material>')
        | SKIN,
        PICTURE,
    ),
    "urdf collider alone": (urdf(BOX, tag="collision"), GREY),
    "urdf collider of one link": (
        urdf("a.dae", more=GUARD.format(COLLIDER)) | dae(),
        np.where(LEFT[..., None], GREY, GREEN),
    ),
    "urdf guard in a ROS package": (urdf("package://r/a.dae", more=GUARD.format(COLLIDER)) | dae(), GREEN),
    "urdf transparent link": (
        urdf(
            "a.dae",
            more=GUARD.format(f"<visual><geometry>{BOX}</geometry>{paint('1 0 0 0')}</visual>{COLLIDER}"),
        )
        | dae(),
        GREEN,
    ),
}


@pytest.mark.parametrize("name", CARDS)
def test_it_looks_as_its_exporter_meant(look, tmp_path, name):
    files, expected = CARDS[name]
    path = write(tmp_path, files)
    assert_shows(look(path), expected)
    assert set(with_companions(path)) == {tmp_path / file for file in files}
    if name.startswith("urdf"):
        assert_shows(look(path, "bullet"), expected)


@pytest.mark.parametrize(
    ("line", "message"), [("Kd spectral a.rfl", "three numbers"), ("map_Kd -t 1 a.png", "turbulence")]
)
def test_a_material_that_is_not_supported_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"a\.mtl.*{message}"):
        load_model(write(tmp_path, obj(line)))


def test_random_concave_polygons_are_covered_once():
    rng, sides = np.random.default_rng(0), np.arange(4, 40)
    angles = [(np.arange(count) + 0.8 * rng.random(count)) * 2 * np.pi / count for count in sides]
    outlines = [
        np.column_stack([np.cos(each), np.sin(each)]) * rng.uniform(0.1, 1, (len(each), 1)) for each in angles
    ]
    points = np.vstack([each @ np.linalg.qr(rng.normal(size=(3, 3)))[0][:2] for each in outlines])
    owners, triangles = triangulated(points, np.arange(len(points)), sides)
    areas = twice_areas(np.vstack(outlines)[triangles])
    shoelace = [x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in map(np.transpose, outlines)]
    assert areas.min() > 0 and np.bincount(owners, areas) == pytest.approx(shoelace)


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_a_ply_file_from_trimesh_is_read_whole(tmp_path, encoding):
    ball = trimesh.creation.icosphere(1)
    ball.visual.vertex_colors = colours = np.random.default_rng(0).integers(256, size=(42, 3), dtype=np.uint8)
    (mesh,) = read_meshes(write(tmp_path, {"a.ply": ball.export(file_type="ply", encoding=encoding)}))
    assert mesh.vertices[mesh.faces] == pytest.approx(ball.triangles, abs=1e-6)
    assert mesh.colours[mesh.faces] * 255 == pytest.approx(colours[ball.faces])


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("package://arm/meshes/b.stl", "ws/src/repo/arm/meshes/b.stl"),
        ("package://hand/meshes/a.stl", "ws/src/repo/hand/meshes/a.stl"),
        ("package://claw/meshes/a.stl", "ws/src/other/claw-main/meshes/a.stl"),
        ("package://leg/meshes/a.stl", "opt/share/leg/meshes/a.stl"),
        ("model://arm/Meshes/C.STL", "ws/src/repo/arm/meshes/c.stl"),
        ("//maps/a.png", "ws/src/repo/arm/urdf/a/b/c/maps/a.png"),
        ("C:\\art\\a.png", "ws/src/repo/arm/urdf/a/b/textures/a.png"),
    ],
)
def test_files_are_found_in_a_workspace(tmp_path, monkeypatch, name, place):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "opt"))
    manifest = {"ws/src/other/claw-main/package.xml": "<package><name>claw</name></package>"}
    decoy = {"ws/src/repo/arm/urdf/a/meshes/a.stl": ""}
    robot = write(tmp_path, {"ws/src/repo/arm/urdf/a/b/c/r.urdf": "", place: "", **manifest, **decoy})
    assert find_named(name, robot) == tmp_path / place


@pytest.mark.parametrize(
    "name",
    [
        "humanoid/humanoid",
        "sphere_1cm",
        "spherical_joint_limit",
        "husky/husky",
        "racecar/racecar_differential",
        "quadruped/microtaur/microtaur",
    ],
)
def test_pybullets_own_robots_open_with_the_same_links(name):
    path, client = Path(pybullet_data.getDataPath(), f"{name}.urdf"), connect()
    model = load_model(path)
    with silenced():
        bodies = [
            client.loadURDF(str(each), flags=client.URDF_IGNORE_VISUAL_SHAPES) for each in (path, model.urdf)
        ]
    assert model.parts and client.getNumJoints(bodies[0]) == client.getNumJoints(bodies[1])
