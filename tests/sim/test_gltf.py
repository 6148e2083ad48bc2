"""Cards that use each part of glTF, against the specification's formulae worked out for every pixel."""

import json
from base64 import b64encode

import numpy as np
import pytest
import trimesh
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.sim.models import cut_outs
from fovsim.sim.models.mesh_files import read_meshes
from fovsim.sim.models.urdf import load_model
from tests.sim.cards import (
    ACROSS,
    CORNERS,
    DISC,
    DOWN,
    GREEN,
    NOTHING,
    QUARTERS,
    UV,
    WHITE,
    assert_shows,
    from_light,
    only,
    png,
    sampled,
    to_light,
    write,
)

POINTS, ST = CORNERS[:, [0, 2, 1]] * (1, 1, -1), UV * (1, -1) + (0, 1)
WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
TEXTURE, PAINT = {"index": 0}, [*to_light(GREEN), 1]


def card(
    image=None, base=None, material=None, sampler=None, node=None, primitive=None, top=None, **attributes
):
    """The JSON of a .gltf file. Any array in it becomes an accessor, with padding between its rows."""
    lists = {"accessors": [], "bufferViews": [], "buffers": []}

    def view(data, **fields):
        lists["buffers"].append({"uri": f"data:;base64,{b64encode(data).decode()}", "byteLength": len(data)})
        lists["bufferViews"].append({"buffer": len(lists["buffers"]) - 1, "byteLength": len(data), **fields})
        return len(lists["bufferViews"]) - 1

    def accessor(values):
        if isinstance(values, tuple):  # the rows, and their values, of a sparse one
            rows, values = np.uint8(values[0]), np.float32(values[1])
            indices = {"bufferView": view(rows.tobytes()), "componentType": 5121}
            sparse = {
                "count": len(rows),
                "indices": indices,
                "values": {"bufferView": view(values.tobytes())},
            }
            fields = {"count": 4, "sparse": sparse}
        else:
            values = (np.float32(values) if values.dtype == float else values).reshape(len(values), -1)
            padded = np.pad(values, ((0, 0), (4, 0)), constant_values=7)
            place = {
                "bufferView": view(padded.tobytes(), byteStride=padded[0].nbytes),
                "byteOffset": 4 * values.itemsize,
            }
            fields = {"count": len(values), **place, "normalized": values.dtype in ("uint16", "int8")}
        kind = {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        lists["accessors"].append({"componentType": COMPONENTS[values.dtype.name], "type": kind, **fields})
        return len(lists["accessors"]) - 1

    attributes = {
        name: accessor(values)
        for name, values in {"POSITION": POINTS, "TEXCOORD_0": ST, **attributes}.items()
    }
    base = {"baseColorTexture": TEXTURE, **(base or {})} if image else base or {"baseColorFactor": PAINT}
    shape = {
        "attributes": attributes,
        "indices": np.uint8([0, 1, 2, 0, 2, 3]),
        "material": 0,
        **(primitive or {}),
    }
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, **(node or {})}],
        "meshes": [{"primitives": [{key: value for key, value in shape.items() if value is not None}]}],
        "materials": [{"name": "ink", "pbrMetallicRoughness": base, **(material or {})}],
        "images": [{"bufferView": view(image or b"")}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler or {}],
        **(top or {}),
    }
    return json.dumps(json.loads(json.dumps(tree, default=accessor)) | lists)


def wrapped(across, down, *layers, **changes):
    sampler = {"wrapS": WRAPS[across], "wrapT": WRAPS[down]}
    return card(png(*layers), sampler=sampler, TEXCOORD_0=ST * 2.5 - 0.75, **changes)


def far(image, *wraps):
    return sampled(image, ACROSS * 2.5 - 0.75, DOWN * 2.5 - 0.75, wraps)


def transformed(**fields):
    return {"baseColorTexture": {**TEXTURE, "extensions": {"KHR_texture_transform": fields}}}


def turned_by_exif():
    (exif := Image.Exif())[0x112] = 6
    return png(QUARTERS, exif=exif)


PICTURE, MASK, LEFT = sampled(QUARTERS), {"alphaMode": "MASK"}, ACROSS < 0.5
RAMP = np.array([(0.1, 1, 0.3), (1, 1, 0.3), (1, 0.2, 0.3), (0.1, 0.2, 0.3)])
RAMP_LIGHT = np.dstack([0.1 + 0.9 * ACROSS, 0.2 + 0.8 * DOWN, np.full_like(DOWN, 0.3)])
FADE = np.uint8(np.linspace(0, 255, 64) * np.ones((64, 1)))
SHIFT = np.eye(4) + np.outer((0, 0, 0, 1), (0, 0, 0.1, 0))  # by columns
CARDS = {
    "linear factor": (card(base={"baseColorFactor": [*to_light((30, 128, 70)), 0]}), (30, 128, 70)),
    "no material": (card(primitive={"material": None}), WHITE),
    "factor times texture": (
        card(png(QUARTERS), {"baseColorFactor": [0.5, 0.1, 1, 1]}),
        from_light(to_light(PICTURE) * (0.5, 0.1, 1)),
    ),
    "vertex colours": (
        card(base={"roughnessFactor": 1}, COLOR_0=np.uint16(RAMP * 65535)),
        from_light(RAMP_LIGHT),
    ),
    "all three": (
        card(png(QUARTERS), {"baseColorFactor": [0.5, 1, 1, 1]}, COLOR_0=RAMP),
        from_light(to_light(PICTURE) * RAMP_LIGHT * (0.5, 1, 1)),
    ),
    "one vertex colour": (
        card(png(QUARTERS), COLOR_0=np.full((4, 3), 0.2)),
        from_light(to_light(PICTURE) * 0.2),
    ),
    "specular-glossiness": (
        card(
            material={"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 1, 1]}}}
        ),
        (0, 0, 255),
    ),
    "emission on black": (
        card(
            png(QUARTERS),
            {"baseColorFactor": [0, 0, 0, 1]},
            {"emissiveFactor": [1, 1, 1], "emissiveTexture": TEXTURE},
        ),
        PICTURE,
    ),
    "EXIF is ignored": (card(turned_by_exif()), PICTURE),
    "nearest": (card(png(QUARTERS[::32, ::32]), sampler={"magFilter": 9728}), PICTURE),
    "second UV set": (
        card(
            png(QUARTERS), {"baseColorTexture": {**TEXTURE, "texCoord": 1}}, TEXCOORD_1=np.uint16(UV * 65535)
        ),
        PICTURE[::-1],
    ),
    "transform": (
        card(png(QUARTERS), transformed(offset=[0.1, 0.3], scale=[0.8, 1.5], rotation=np.arctan2(0.6, 0.8))),
        sampled(
            QUARTERS, 0.1 + 0.8 * 0.8 * ACROSS + 0.6 * 1.5 * DOWN, 0.3 - 0.6 * 0.8 * ACROSS + 0.8 * 1.5 * DOWN
        ),
    ),
    **{
        f"{s} and {t}": (wrapped(s, t, QUARTERS), far(QUARTERS, s, t))
        for s, t in (("clamp", "clamp"), ("repeat", "mirror"), ("mirror", "clamp"))
    },
    "opaque ignores alpha": (card(png(QUARTERS, DISC)), PICTURE),
    "mask": (card(png(QUARTERS, DISC), material=MASK), only(sampled(DISC) > 0, PICTURE)),
    "clear texels do not bleed": (
        card(png(np.uint8(DISC[..., None] // 255 * GREEN), DISC), material=MASK),
        only(sampled(DISC) > 0, GREEN),
    ),
    "mask with holes": (
        card(png(QUARTERS, ~DISC), material={"alphaMode": "BLEND"}),
        only(sampled(DISC) == 0, PICTURE),
    ),
    "cutoff and factor": (
        card(png(QUARTERS, FADE), {"baseColorFactor": [1, 1, 1, 0.5]}, {**MASK, "alphaCutoff": 0.35}),
        only(ACROSS > 0.7, PICTURE),
    ),
    **{
        f"mask, {s} and {t}": (
            wrapped(s, t, QUARTERS, ~DISC, material=MASK),
            only(far(DISC, s, t) == 0, far(QUARTERS, s, t)),
        )
        for s, t in (("repeat", "clamp"), ("mirror", "mirror"))
    },
    "vertex alpha": (
        card(material=MASK, COLOR_0=np.column_stack([np.ones((4, 3)), 1 - UV[:, 0]])),
        only(LEFT, GREEN),
    ),
    "back": (card(node={"rotation": [0, 1, 0, 0]}), NOTHING),
    "two sides": (
        card(png(QUARTERS), material={"doubleSided": True}, node={"rotation": [0, 1, 0, 0]}),
        PICTURE[:, ::-1],
    ),
    "mirrored node": (card(png(QUARTERS), node={"scale": [1, 1, -1]}), PICTURE[:, ::-1]),
    "nested nodes": (
        card(
            png(QUARTERS),
            top={
                "nodes": [
                    {"children": [1], "rotation": [0.5**0.5, 0, 0, 0.5**0.5]},
                    {"mesh": 0, "matrix": SHIFT.ravel().tolist()},
                    {"mesh": 0},
                ]
            },
        ),
        only(DOWN > 0.2, np.rot90(sampled(QUARTERS, ACROSS - 0.2), -1)),
    ),
    "strip": (card(png(QUARTERS), primitive={"mode": 5, "indices": np.uint8([0, 1, 3, 2])}), PICTURE),
    "fan": (card(png(QUARTERS), primitive={"mode": 6, "indices": None}), PICTURE),
    "sparse": (card(POSITION=([1, 2, 3], POINTS[1:])), only(ACROSS > DOWN, GREEN)),
    "quantised": (
        card(
            POSITION=np.int8(POINTS * 4 * 127),
            node={"scale": [0.25, 0.25, 0.125]},
            top={"extensionsRequired": ["KHR_mesh_quantization"]},
        ),
        only(abs(ACROSS - 0.5) < 0.25, GREEN),
    ),
    "morph": (
        card(primitive={"targets": [{"POSITION": np.tile([0, 0, -0.5], (4, 1))}]}, node={"weights": [0.5]}),
        only(LEFT, GREEN),
    ),
    "instances": (
        card(
            node={
                "extensions": {
                    "EXT_mesh_gpu_instancing": {
                        "attributes": {"TRANSLATION": np.array([(0, 0, -0.4), (0, 0, 0.4)])}
                    }
                }
            }
        ),
        only(abs(ACROSS - 0.5) > 0.3, GREEN),
    ),
    "skin": (
        card(
            top={
                "nodes": [{"mesh": 0, "skin": 0, "translation": [0, 5, 0]}, {"translation": [0, 0, -0.35]}],
                "skins": [{"joints": [1], "inverseBindMatrices": SHIFT[None]}],
            },
            JOINTS_0=np.zeros((4, 4), np.uint8),
            WEIGHTS_0=np.full((4, 4), 0.25),
        ),
        only(LEFT, GREEN),
    ),
}
IN_EVERY_RENDERER = ("vertex colours", "all three", "mirror and clamp", "mask, repeat and clamp", "two sides")


@pytest.mark.parametrize("name", CARDS)
def test_it_looks_as_specified(look, tmp_path, name):
    text, expected = CARDS[name]
    assert_shows(look(write(tmp_path, {"a.gltf": text})), expected)


@pytest.mark.parametrize("name", IN_EVERY_RENDERER)
def test_pybullets_camera_and_the_viewer_show_the_same(look, tmp_path, name):
    text, expected = CARDS[name]
    path = write(tmp_path, {"a.gltf": text})
    assert_shows(look(path, "bullet"), expected, 8)

    scene = pytest.importorskip("fovsim.viewer.scene")
    exported = scene.to_glb(
        scene.Mesh(
            part.vertices[:, [0, 2, 1]] * (1, 1, -1),
            part.faces,
            part.uv,
            np.ones(len(part.uv)),
            scene.encoded_texture(part.texture, 256),
        )
        for part in load_model(path).parts
    )
    is_jpeg = b"image/jpeg" in exported
    assert_shows(look(write(tmp_path, {"b.glb": exported})), expected, 50 if is_jpeg else 3)


def test_the_edge_of_a_cut_out_keeps_its_colour(look, tmp_path):
    picture = look(write(tmp_path, {"a.gltf": CARDS["clear texels do not bleed"][0]}))
    assert (picture[picture[..., 0] >= 0] == GREEN).all()


@pytest.mark.parametrize("seed", range(4))
def test_random_cut_outs_keep_the_right_area(tmp_path, seed):
    rng = np.random.default_rng(seed)
    alpha = np.asarray(
        Image.fromarray(rng.integers(256, size=(6, 9), dtype=np.uint8)).resize((90, 60), Image.BICUBIC)
    )
    shift, linear = rng.uniform(-1, 1, 2), rng.uniform(-2, 2, (2, 2))
    text = card(png(*[alpha] * 4), material=MASK, TEXCOORD_0=ST @ linear + shift)
    (part,) = load_model(write(tmp_path, {"a.gltf": text})).parts
    solid = sampled(alpha, *(rng.random((50_000, 2)) @ linear + shift).T) > 127
    facing = trimesh.triangles.cross(part.vertices[part.faces])
    assert -facing[:, 0].sum() / 2 == pytest.approx(solid.mean() / 4, abs=0.003) and facing[:, 0].max() < 1e-7


def test_an_intricate_cut_out_is_coarsened_or_refused(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(cut_outs, "MAX_SHARDS", 300)
    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path))
    alpha = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    (part,) = load_model(write(tmp_path, {"a.gltf": card(png(QUARTERS, alpha), material=MASK)})).parts
    assert len(part.faces) <= 300 and "'ink' has so intricate a cut-out" in caplog.text
    with pytest.raises(InputError, match=r"b\.gltf: the cut-out of the material 'ink' needs over"):
        load_model(
            write(tmp_path, {"b.gltf": card(png(QUARTERS, alpha), material=MASK, TEXCOORD_0=ST * 1e6)})
        )


def test_glass_is_left_out_unless_there_is_nothing_else(look, tmp_path, caplog):
    tree = json.loads(card(base={"baseColorFactor": [1, 0, 0, 0.2]}, material={"alphaMode": "BLEND"}))
    assert_shows(look(write(tmp_path, {"a.gltf": json.dumps(tree)})), (255, 0, 0))
    tree["meshes"][0]["primitives"].append({**tree["meshes"][0]["primitives"][0], "material": 1})
    tree["materials"].append({})
    assert_shows(look(write(tmp_path, {"b.gltf": json.dumps(tree)})), WHITE)
    assert "'ink' is translucent, and is drawn solid" in caplog.text and "and is left out" in caplog.text


def test_an_edited_buffer_is_read_again(tmp_path):
    for side in (1, 2):
        files = trimesh.Scene(trimesh.creation.box((side,) * 3)).export(file_type="gltf")
        write(tmp_path, {name: data for name, data in files.items() if side == 1 or name.endswith(".bin")})
        assert load_model(tmp_path / "model.gltf").bounds[1].tolist() == [side / 2] * 3


def test_a_box_without_normals_has_flat_sides(tmp_path):
    path = write(tmp_path, {"a.glb": trimesh.creation.box().export(file_type="glb", include_normals=False)})
    assert np.abs(read_meshes(path)[0].normals).max(1) == pytest.approx(1)


@pytest.mark.parametrize("name", ["house/house.glb", "warehouse/warehouse.glb", "garage/garage.gltf"])
def test_scenes_agree_with_trimesh(data, name):
    theirs = trimesh.load(data / "scenes" / name, process=False, skip_materials=True)
    ours = np.vstack([mesh.vertices[mesh.faces] for mesh in read_meshes(data / "scenes" / name)])
    centres = ours.mean(1)[:, [0, 2, 1]] * (1, 1, -1)
    assert np.sort(centres, 0) == pytest.approx(np.sort(theirs.triangles.mean(1), 0), abs=1e-4)
