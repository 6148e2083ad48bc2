"""The page's 3-D view: the room or a panorama, the head, its two fields of view, and where it has looked."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import trimesh
import viser
from trimesh.exchange.gltf import export_glb
from trimesh.visual.material import PBRMaterial
from viser.transforms import SO3

from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Pose
from fovsim.head.camera import gaze_rotation
from fovsim.sim.models.model import panel_grid
from fovsim.sim.models.textures import Texture
from fovsim.sim.pictures.picture import Picture
from fovsim.sim.pictures.pyramid import thumbnail
from fovsim.sim.world.bullet import Body
from fovsim.viewer import shapes
from fovsim.viewer.cutaway import Cutaway
from fovsim.viewer.session import Session
from fovsim.viewer.shapes import FIELD_COLOURS, WIDE_REACH, field_edges

_UNLIT = "KHR_materials_unlit"
_CLAMP, _REPEAT, _LINEAR, _MIPMAPPED = 33071, 10497, 9729, 9987
_ATLAS_SIDE, _LOSSLESS_TEXELS = 1024, 64 * 64


class Encoded(NamedTuple):
    """A picture as a data URI, and the fields of its glTF sampler."""

    uri: str
    wrap_s: int = _CLAMP
    wrap_t: int = _CLAMP
    min_filter: int = _MIPMAPPED


class Mesh(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    light: np.ndarray
    """(vertices,), 1 for the texture as it is."""
    picture: Encoded


def as_linear(shares: np.ndarray) -> np.ndarray:
    """Pixel values from 0 to 1 as the bytes of vertex colours, which the browser takes to be linear."""
    return (255 * shares.clip(0, 1) ** 2.2).astype(np.uint8)


def encoded(image: np.ndarray, lossless: bool = False) -> Encoded:
    kind, options = ("png", []) if lossless else ("jpeg", [cv2.IMWRITE_JPEG_QUALITY, 85])
    data = cv2.imencode(f".{kind}", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1]
    return Encoded(f"data:image/{kind};base64,{b64encode(data.tobytes()).decode()}")


@lru_cache(maxsize=512)
def encoded_texture(texture: Texture, longest_side: int) -> Encoded:
    """JPEG would mix the colours of an atlas's patches, or of a palette's texels."""
    longest_side = _ATLAS_SIDE if texture.is_atlas else longest_side
    level = ((max(texture.width, texture.height) - 1) // longest_side).bit_length()
    lossless = texture.is_atlas or texture.width * texture.height <= _LOSSLESS_TEXELS
    across, down = (_REPEAT if repeats else _CLAMP for repeats in texture.tiled)
    uri = encoded(np.ascontiguousarray(texture.image(level)), lossless).uri
    return Encoded(uri, across, down, _LINEAR if texture.is_atlas else _MIPMAPPED)


def to_glb(meshes: Iterable[Mesh]) -> bytes:
    by_texture = defaultdict(list)
    for mesh in meshes:
        by_texture[mesh.picture].append(mesh)
    pictures = list(by_texture)

    def add_textures(tree: dict[str, Any]) -> None:
        """Here, because trimesh would decode, hash and encode each picture again."""
        tree["extensionsUsed"] = [_UNLIT]
        tree["images"] = [{"uri": picture.uri} for picture in pictures]
        tree["samplers"] = [{"wrapS": s, "wrapT": t, "minFilter": shrink} for _, s, t, shrink in pictures]
        tree["textures"] = [{"source": index, "sampler": index} for index in range(len(pictures))]
        for material in tree["materials"]:
            material["extensions"] = {_UNLIT: {}}
            material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": int(material["name"])}}

    scene = trimesh.Scene(
        {str(index): _joined(group, index) for index, group in enumerate(by_texture.values())}
    )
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


_SHARP_KINDS = ("target", "look_alike", "shell", "scenery")
_MOST_SCENERY_FACES = 1_500_000
_EYE, _FIELD = np.array([-1.15, -0.1, 1.15]), 0.95  # in room lengths, and radians from top to bottom
_EYE_BEFORE_PICTURE = np.array([-0.85, -0.05, 0.4])  # from the pivot, in the picture's distances
_PICTURE_SIDE = 2800


class RoomScene:
    """Shows one session. Without a room, the wide pictures hang on a sphere round the head."""

    def __init__(self, server: viser.ViserServer, session: Session) -> None:
        self._scene, self._session = server.scene, session
        self._rig = rig = session.search.head.rig
        self._root = server.scene.add_frame("/episode", show_axes=False)
        self._sliding: dict[Body, tuple[Any, np.ndarray]] = {}
        self._view: View | None = None
        self._labels: dict[str, Any] = {}
        picture = session.room.world.plan.picture if session.room else None
        if picture:
            self._add_picture(picture)
        if session.room and session.room.world.bodies:
            self._add_room(session.room)
        if not session.room:
            grey = (70, 76, 86)
            self._scene.add_grid(
                "/episode/floor", 8, 8, cell_color=grey, section_color=grey, shadow_opacity=0
            )
        links = defaultdict(list)
        for part, vertices, light in shapes.head_parts(rig):
            links[part.link].append(
                Mesh(vertices, part.faces, part.uv, light, encoded_texture(part.texture, 64))
            )
        self._links = {link: self._add(link, meshes, rig.pivot) for link, meshes in links.items()}
        self._add_field("left", WIDE_REACH)
        middle, length = shapes.stage(session)
        camera = server.initial_camera
        camera.position, camera.look_at, camera.fov = (
            middle + _EYE * length,
            np.add(middle, (0, 0, 0.9)),
            _FIELD,
        )
        if picture:
            camera.position = rig.pivot + _EYE_BEFORE_PICTURE * picture.distance
            camera.look_at = (picture.distance / 2, 0, rig.height)

    def remove(self) -> None:
        self._root.remove()

    def point_on_ray(self, origin: np.ndarray, direction: np.ndarray) -> np.ndarray | None:
        if room := self._session.room:
            return room.hit(origin, direction)
        direction = direction / np.linalg.norm(direction)
        nearest = origin + direction * ((self._rig.pivot - origin) @ direction)
        inside = ASSUMED_RANGE**2 - np.square(nearest - self._rig.pivot).sum()
        if not inside > 0:
            return None
        point = nearest + direction * np.sqrt(inside)
        return self._view.measure(point) if self._view else point

    def pose_head(self, pose: Pose) -> None:
        azimuth = pose.yaw + pose.pan
        for link, angles in (("pan_link", (azimuth, 0.0)), ("platform", (azimuth, pose.tilt))):
            self._links[link].wxyz = SO3.from_matrix(gaze_rotation(*angles)).wxyz
        if self._rig.camera("left").fixed:
            self._add_field("left", WIDE_REACH, pose.yaw)

    def update(self, pose: Pose) -> None:
        session, search = self._session, self._session.search
        self._add_field("tele", shapes.tele_reach(session, pose))
        for body, (node, start) in self._sliding.items():
            assert session.room
            node.position = session.room.world.link_pose(body.id)[0] - start
        if not session.room and search.view and search.view is not self._view:
            self._hang(search.view)
        self._ring(shapes.marks(session))
        labels = {}
        for entry in session.log.reports:
            prefix = "false: " if entry.verdict == "false report" else ""
            labels[f"{prefix}{entry.label or 'report'} ({entry.number})"] = entry.point
        for number, (label, centre) in enumerate(session.missed, 1):
            labels[f"missed: {label or 'a target'} (M{number})"] = centre
        self._label(labels)

    def _label(self, labels: dict[str, np.ndarray]) -> None:
        """A person may yet find what the agent missed, so labels also go."""
        for text in self._labels.keys() - labels.keys():
            self._labels.pop(text).remove()
        for text in labels.keys() - self._labels.keys():
            place = shapes.shown_at(self._session, labels[text]) + np.array([0, 0, 0.25])
            name = f"/episode/labels/{text.encode().hex()}"
            self._labels[text] = self._scene.add_label(name, text, position=place, anchor="bottom-center")

    def _add_room(self, room: Cutaway) -> None:
        """A mesh's pieces come nearest first, so it is the far ones that a browser is spared."""
        scene, sliding = room.scene, room.world.sliding
        groups, budget = defaultdict(list), _MOST_SCENERY_FACES
        for (body, part, _), (first, last, start, end) in zip(scene.parts, scene.ranges, strict=True):
            faces = scene.faces[start:end][scene.faces[start:end].any(1)].astype(np.int32)
            budget -= len(faces) * (body.item.kind == "scenery")
            if len(faces) and (budget >= 0 or body.item.kind != "scenery"):
                picture = encoded_texture(part.texture, 512 if body.item.kind in _SHARP_KINDS else 256)
                mesh = Mesh(
                    scene.vertices[first:last], faces, part.uv, scene.attributes[first:last, 2], picture
                )
                groups[body if body in sliding else None].append(mesh)
        for mover, meshes in groups.items():
            node = self._add(f"poster {mover.id}" if mover else "room", meshes)
            if mover:
                self._sliding[mover] = node, np.array(room.world.link_pose(mover.id)[0])

    def _add_picture(self, picture: Picture) -> None:
        uv, _, faces = panel_grid(128, 64)
        vertices, image = (
            picture.point_at(uv * picture.size - 0.5),
            encoded(thumbnail(picture, _PICTURE_SIDE)),
        )
        self._add("picture", [Mesh(vertices, faces, uv, np.ones(len(uv)), image)])

    def _hang(self, view: View) -> None:
        """Where pictures overlap, each view of the plan has a radius of its own."""
        self._view, left = view, view.left
        uv, _, faces = panel_grid(16, 12)
        radius = ASSUMED_RANGE + 0.02 * (view.index % 8)
        vertices = left.camera.back_project(uv * left.camera.size - 0.5, radius, left.pose)
        self._add(f"view {view.index}", [Mesh(vertices, faces, uv, np.ones(len(uv)), encoded(left.image))])

    def _add(self, name: str, meshes: list[Mesh], position: Any = (0, 0, 0)) -> Any:
        return self._scene.add_glb(
            f"/episode/{name}", to_glb(meshes), position=position, cast_shadow=False, receive_shadow=False
        )

    def _add_field(self, name: str, reach: float, yaw: float = 0.0) -> None:
        """It moves with the platform, unless its camera is fixed."""
        camera = shapes.camera_shown(self._session, name)
        edges = field_edges(camera, Pose(yaw=yaw), reach) - self._rig.pivot
        path = f"/episode/{'base' if camera.fixed else 'platform'}/{name}"
        self._scene.add_line_segments(path, edges, FIELD_COLOURS[name], thickness=2, thickness_units="screen")

    def _ring(self, marks: list[tuple[np.ndarray, tuple[int, int, int]]]) -> None:
        rings = shapes.rings(self._session, [point for point, _ in marks])
        edges = np.stack([rings, np.roll(rings, 1, 1)], 2)
        colours = np.broadcast_to(np.reshape([colour for _, colour in marks], (-1, 1, 1, 3)), edges.shape)
        self._scene.add_line_segments(
            "/episode/marks",
            edges.reshape(-1, 2, 3),
            as_linear(colours.reshape(-1, 2, 3) / 255),
            thickness=2.5,
            thickness_units="screen",
        )
