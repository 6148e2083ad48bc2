"""`--head emulated`: the real drivers, on emulated devices, in a simulated room, on virtual time."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fovsim.head import Camera, Frame, Pose, Rig
from fovsim.head.rig_file import RigFile
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import validate
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.sim.truth import GroundTruth
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.devices import EmulatedDevices, Emulator, default_hardware
from hw_bridge.head import HardwareHead
from hw_bridge.settings import hardware_of


class EmulatedHeadSource(HeadSource):
    """The rig is the rig file's, or without one the scenario's. Each reset powers up a new head."""

    scenario: Scenario
    truth: GroundTruth

    def __init__(
        self,
        rig_file: RigFile | None = None,
        scenario: ScenarioSource = "exit_signs",
        renderer: str = "raster",
    ) -> None:
        self.scenario = load_scenario(scenario)
        file = rig_file or RigFile(Path("emulated"), self.scenario.rig, "emulated", {})
        self._rig = file.rig
        self._hardware = hardware_of(
            replace(file, sections={"hardware": default_hardware(file.rig), **file.sections})
        )
        self._emulator = validate(Emulator, file.sections.get("emulator") or {}, f"{file.path}: emulator")
        if (true := self._emulator.rig) and _parts_of(true) != _parts_of(file.rig):
            raise InputError(
                f"{file.path}: emulator.rig is a whole rig, and must have the same cameras, zoom and crop as "
                "the file. Repeat those keys in it."
            )
        if rig_file:
            # The drivers keep to the file's limits, so those say which targets are within reach.
            reach = {part: getattr(file.rig, part) for part in ("pan", "tilt", "base")}
            self.scenario = load_scenario(self.scenario, {"rig": (true or file.rig).model_copy(update=reach)})
        self._simulation = Simulation(self.scenario, renderer)
        self.truth = self._simulation.truth
        self._head: HardwareHead | None = None

    def reset(self, seed: int = 0) -> HardwareHead:
        self._close_head()
        self._simulated = self._simulation.reset(seed)
        shutter = self.scenario.sensor.shutter_seconds
        self.bench = EmulatedDevices(
            self._rig, self._hardware, self._emulator, self._draw, VirtualClock(), shutter
        )
        self._head = self.bench.open_head()
        self._opened = self.bench.clock.now()
        self.truth.head = self  # it asks only for `as_it_was`
        return self._head

    def restage(self, scenario: Scenario) -> None:
        self.scenario = self._simulation.scenario = scenario

    def close(self) -> None:
        self._close_head()
        self._simulation.close()

    def as_it_was(self, frame: Frame) -> Frame | None:
        """For ground truth: the frame with its true camera and pose, in place of the believed ones."""
        time, size = self._opened + frame.time, frame.camera.size
        if (name := self._name_of(frame.camera)) is None:
            return None
        camera, error = self.bench.true_camera(name, time).resized(*size), self._simulated.error_of(name)
        camera = error.applied_to(camera) if error else camera
        return Frame(frame.image, frame.time, *self.bench.true_pose(time), camera)

    def _name_of(self, camera: Camera) -> str | None:
        for name, believed in self._rig.cameras.items():
            if camera in (believed, believed.resized(*camera.size)):
                return name
        return "tele" if self._rig.zoom and camera.position == self._rig.camera("tele").position else None

    def _close_head(self) -> None:
        if self._head:
            self._head.close()

    def _draw(self, name: str, poses: tuple[Pose, Pose, Pose], start: float, length: float) -> np.ndarray:
        self._simulated.wait(max(start - self._opened - self._simulated.now(), 0))
        camera = self.scenario.rig.camera(name, self.bench.true_field(start))
        return self._simulated.picture(name, camera, poses, f"{start:.5f}", length)


def _parts_of(rig: Rig) -> list[bool]:
    return [part is None for part in (rig.left, rig.right, rig.tele, rig.zoom, rig.crop)]
