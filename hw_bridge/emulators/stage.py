"""`--head emulated`: the real drivers, on emulated devices, in a simulated room, on virtual time."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.head import Frame, Pose
from fovsim.head.rig_file import RigFile
from fovsim.inputs.yaml_files import validate
from fovsim.sim.scenario_file import ScenarioSource, load_scenario
from fovsim.sim.sensor import expose
from fovsim.sim.simulation import Simulation
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.bench import DEFAULT_HARDWARE, Bench, Emulator
from hw_bridge.head import HardwareHead
from hw_bridge.opening import hardware_of

# Each camera has an adapter of its own, so that the default devices carry as many rigs as they can.
_DEFAULT_SECTIONS = {"hardware": {**DEFAULT_HARDWARE, "tele": {**DEFAULT_HARDWARE["tele"], "bus": 1}}}


class EmulatedStage:
    """The rig is the rig file's, or without one the scenario's. Each reset powers up a new head."""

    def __init__(
        self,
        rig_file: RigFile | None = None,
        scenario: ScenarioSource = "exit_signs",
        renderer: str = "raster",
    ) -> None:
        scenario = load_scenario(scenario)
        file = rig_file or RigFile(Path("emulated"), scenario.rig, "emulated", {})
        self._rig, self._hardware = (
            file.rig,
            hardware_of(replace(file, sections={**_DEFAULT_SECTIONS, **file.sections})),
        )
        self._emulator = validate(Emulator, file.sections.get("emulator") or {}, f"{file.path}: emulator")
        self.scenario = (
            load_scenario(scenario, {"rig": self._emulator.rig or file.rig}) if rig_file else scenario
        )
        self._simulation = Simulation(self.scenario, renderer)
        self.truth = _Truth(self)
        self._head: HardwareHead | None = None

    def reset(self, seed: int = 0) -> HardwareHead:
        self._close_head()
        self._room_clock, self._seed = self._simulation.reset(seed), seed
        shutter = self.scenario.sensor.shutter_seconds
        self.bench = Bench(self._rig, self._hardware, self._emulator, self._draw, VirtualClock(), shutter)
        self._head = self.bench.open_head()
        return self._head

    def close(self) -> None:
        self._close_head()
        self._simulation.close()

    def as_it_was(self, frame: Frame) -> Frame:
        """The frame with its true camera and pose, in place of the believed ones."""
        assert self._head is not None
        name = min(
            self._rig.cameras,
            key=lambda name: self._rig.camera(name).resized(*frame.camera.size) != frame.camera,
        )
        pose = self.bench.true_pose(frame.time + self.bench.clock.now() - self._head.now())
        camera = self.scenario.rig.camera(name).resized(*frame.camera.size)
        return replace(frame, pan=pose.pan, tilt=pose.tilt, yaw=pose.yaw, camera=camera)

    def _close_head(self) -> None:
        if self._head:
            self._head.close()

    def _draw(self, name: str, poses: tuple[Pose, Pose, Pose], start: float, length: float) -> np.ndarray:
        self._room_clock.wait(max(start - self._room_clock.now(), 0))
        rig, sensor = self.scenario.rig, self.scenario.sensor.model_copy(update={"shutter_seconds": length})
        key = hashlib.blake2b(f"{self._seed} {name} {start:.5f}".encode(), digest_size=8).digest()
        return expose(
            self._simulation.renderer,
            sensor,
            getattr(rig, name),
            rig.camera(name),
            poses,
            int.from_bytes(key),
        )


class _Truth:
    """The simulation's ground truth, which judges a frame by where its camera really pointed."""

    def __init__(self, stage: EmulatedStage) -> None:
        self._stage, self._truth = stage, stage._simulation.truth

    def __getattr__(self, name: str) -> Any:
        return getattr(self._truth, name)

    def poster_shares(self, frame: Frame, posters: Any) -> Any:
        return self._truth.poster_shares(self._stage.as_it_was(frame), posters)
