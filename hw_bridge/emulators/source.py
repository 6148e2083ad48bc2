"""`--head emulated`: the real drivers, on emulated devices, in a simulated room, on virtual time."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fovsim.head import Frame, Pose
from fovsim.head.rig_file import RigFile
from fovsim.head.source import HeadSource
from fovsim.inputs.settings import validate
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario
from fovsim.sim.scenario.randomisation import draw_faults
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.sim.truth import GroundTruth
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.head import HardwareHead
from hw_bridge.settings import hardware_of

# Each camera has an adapter of its own, so that the default devices carry as many rigs as they can.
_DEFAULT_SECTIONS = {"hardware": {**DEFAULT_HARDWARE, "tele": {**DEFAULT_HARDWARE["tele"], "bus": 1}}}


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
        self._hardware = hardware_of(replace(file, sections={**_DEFAULT_SECTIONS, **file.sections}))
        self._emulator = validate(Emulator, file.sections.get("emulator") or {}, f"{file.path}: emulator")
        if rig_file:
            self.scenario = load_scenario(self.scenario, {"rig": self._emulator.rig or file.rig})
        self._simulation = Simulation(self.scenario, renderer)
        self.truth = self._simulation.truth
        self._head: HardwareHead | None = None

    def reset(self, seed: int = 0) -> HardwareHead:
        self._close_head()
        self._simulated = self._simulation.reset(seed)
        self._faults = draw_faults(self.scenario.randomise, seed)
        shutter = self.scenario.sensor.shutter_seconds
        self.bench = EmulatedDevices(
            self._rig, self._hardware, self._emulator, self._draw, VirtualClock(), shutter
        )
        self._head = self.bench.open_head()
        self._opened = self.bench.clock.now()
        self.truth.head = self  # it asks only for `as_it_was`
        return self._head

    def close(self) -> None:
        self._close_head()
        self._simulation.close()

    def as_it_was(self, frame: Frame) -> Frame | None:
        """For ground truth: the frame with its true camera and pose, in place of the believed ones."""
        pose, size = self.bench.true_pose(self._opened + frame.time), frame.camera.size
        for name, believed in self._rig.cameras.items():
            if frame.camera in (believed, believed.resized(*size)):
                camera, error = self.bench.true_camera(name).resized(*size), self._faults.cameras.get(name)
                return Frame(frame.image, frame.time, *pose, error.applied_to(camera) if error else camera)
        return None

    def _close_head(self) -> None:
        if self._head:
            self._head.close()

    def _draw(self, name: str, poses: tuple[Pose, Pose, Pose], start: float, length: float) -> np.ndarray:
        self._simulated.wait(max(start - self._opened - self._simulated.now(), 0))
        return self._simulated.picture(name, self.scenario.rig.camera(name), poses, f"{start:.5f}", length)
