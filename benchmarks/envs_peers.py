"""The same work as an env's step, done with other people's libraries."""

import atexit
import os
from collections.abc import Callable

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.render.base import Scene
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.simulation import Simulation

Draw = Callable[[Camera, Pose], np.ndarray]


def bullet_camera(scenario: str, seed: int) -> Draw:
    """Bare `getCameraImage` in that seed's room, without a segmentation mask."""
    simulation = Simulation(scenario, "bullet")
    head = simulation.reset(seed)
    for quarter in range(4):  # gives every body its texture
        simulation.renderer.draw(head.rig.camera("left").resized(320, 240), Pose(yaw=quarter * np.pi / 2))

    def draw(camera: Camera, pose: Pose) -> np.ndarray:
        client = simulation.world.client
        pixels = client.getCameraImage(
            **camera_arguments(camera, pose), flags=client.ER_NO_SEGMENTATION_MASK
        )[2]
        return np.reshape(pixels, (camera.height, camera.width, 4))[..., :3]

    return draw


def mujoco_camera(scene: Scene, size: tuple[int, int]) -> Draw:
    """The same triangles and textures on llvmpipe, with one thread, and no shadows or multisampling."""
    os.environ |= {"MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "0"}
    import mujoco

    spec, materials = mujoco.MjSpec(), {}
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
    spec.visual.headlight.ambient, spec.visual.headlight.specular = [0.6] * 3, [0] * 3
    for index, (_, part, _) in enumerate(scene.parts):
        if part.texture not in materials:
            name = materials[part.texture] = f"texture {index}"
            image = np.ascontiguousarray(part.texture.image())
            texture = spec.add_texture(
                name=name,
                type=mujoco.mjtTexture.mjTEXTURE_2D,
                height=len(image),
                width=image.shape[1],
                nchannel=3,
            )
            texture.data = image.tobytes()
            spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        spec.add_mesh(
            name=str(index),
            uservert=scene.vertices[slice(*scene.ranges[index, :2])].ravel(),
            userface=part.faces.ravel(),
            usertexcoord=part.uv.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        look = {"meshname": str(index), "material": materials[part.texture]}
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, contype=0, conaffinity=0, **look)
    spec.worldbody.add_camera()
    model = spec.compile()
    data, renderer = mujoco.MjData(model), mujoco.Renderer(model, size[1], size[0])
    mujoco.mj_forward(model, data)
    atexit.register(renderer.close)

    def draw(camera: Camera, pose: Pose) -> np.ndarray:
        axes, data.cam_xpos[0] = camera.placement(pose)
        data.cam_xmat[0], model.cam_fovy[0] = (axes * (1, -1, -1)).ravel(), np.degrees(camera.fov[1])
        renderer.update_scene(data, 0)
        return renderer.render()

    return draw


def opencv_verifier(sample: np.ndarray) -> Callable[[np.ndarray], bool]:
    """Full-frame SIFT, the ratio test and RANSAC. The sample's features are found once."""
    sift, matcher = cv2.SIFT.create(), cv2.BFMatcher()
    known_points, known = sift.detectAndCompute(cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY), None)

    def verify(image: np.ndarray) -> bool:
        points, descriptors = sift.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None)
        pairs = matcher.knnMatch(known, descriptors, k=2) if len(points) > 1 else []
        good = [best for best, second in pairs if best.distance < 0.8 * second.distance]
        if len(good) < 10:
            return False
        ends = np.float32([(known_points[match.queryIdx].pt, points[match.trainIdx].pt) for match in good])
        return bool(cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC, 3.0)[1].sum() >= 10)

    return verify
