"""Camera models, their video modes, and their share of the bus."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from fovsim.inputs.errors import InputError
from hw_bridge.cameras.dc1394.bindings import Constant
from hw_bridge.cameras.device import MosaicCameraSettings, Stream

BAYER_REGISTER, BYTE_ORDER_REGISTER, EYE_ORDER_REGISTER = 0x1040, 0x1048, 0x884
BUS_UNITS, PACKET_OVERHEAD, MAX_PACKET = 4915, 12, 4096  # at S400, where a unit is a byte
_PACKETS_PER_SECOND = 7200  # of the bus's 8000, as in the standard's fixed modes
_PACKET_MULTIPLE = 32
FIXED_RATES = tuple(1.875 * 2**index for index in range(6))
FIXED_MODES = {
    ((640, 480), 1): Constant.VIDEO_MODE_640x480_MONO8,
    ((640, 480), 2): Constant.VIDEO_MODE_640x480_MONO16,
    ((1024, 768), 1): Constant.VIDEO_MODE_1024x768_MONO8,
    ((1024, 768), 2): Constant.VIDEO_MODE_1024x768_MONO16,
}


@dataclass(frozen=True)
class Model:
    eyes: int
    """Each pixel holds one byte per eye."""
    coding: Constant
    format7: Constant | None = None
    registers: tuple[tuple[int, int], ...] = ()
    left_byte: int = 0


_LEFT_BYTE_FIRST = ((BYTE_ORDER_REGISTER, 0x80000001), (EYE_ORDER_REGISTER, 0x82000000))
MODELS = {
    "bumblebee": Model(2, Constant.COLOR_CODING_MONO16, left_byte=1),
    "bumblebee2": Model(2, Constant.COLOR_CODING_RAW16, Constant.VIDEO_MODE_FORMAT7_3, _LEFT_BYTE_FIRST),
    "bumblebee2-mono": Model(
        2, Constant.COLOR_CODING_MONO16, Constant.VIDEO_MODE_FORMAT7_3, _LEFT_BYTE_FIRST
    ),
    "dragonfly": Model(1, Constant.COLOR_CODING_MONO8),
    "dragonfly2": Model(1, Constant.COLOR_CODING_RAW8, Constant.VIDEO_MODE_FORMAT7_0),
}


def _hexadecimal(value: Any) -> Any:
    try:
        return int(value, 16) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(f"'{value}' is no hexadecimal number. `fovsim hw list` shows the GUIDs") from None


class FireWireSettings(MosaicCameraSettings):
    NAMED_BY = ("guid",)
    driver: Literal["dc1394"]
    model: Literal["bumblebee", "bumblebee2", "bumblebee2-mono", "dragonfly", "dragonfly2"]
    guid: Annotated[int, BeforeValidator(_hexadecimal), Field(ge=0, lt=2**64)]
    bus: int = 0
    """Cameras with the same number share one host adapter's bandwidth."""
    shutter_seconds: float | None = Field(default=None, ge=1e-5, le=0.5)
    """By default the camera keeps its own setting, which is taken to be at most one frame."""


def possible_rate(cameras: Iterable[object], measured: float) -> float:
    """The frame_rate that all these cameras take, when the slowest of them runs at this rate."""
    if any(isinstance(camera, FireWireSettings) and not MODELS[camera.model].format7 for camera in cameras):
        return max((rate for rate in FIXED_RATES if 0.95 * rate <= measured), default=FIXED_RATES[0])
    return round(measured, 1)


def packet_bytes(stream: Stream) -> int:
    """The smallest packets that carry the frame rate. A camera's own choice would fill the bus."""
    needed = math.prod(stream.size) * stream.eyes * stream.frame_rate / _PACKETS_PER_SECOND
    return math.ceil(needed / _PACKET_MULTIPLE) * _PACKET_MULTIPLE


def check_streams(cameras: Iterable[tuple[FireWireSettings, Stream]], source: object) -> None:
    """Refuses what the cameras or the bus cannot deliver, before anything is opened."""
    used: Counter[int] = Counter()
    for settings, stream in cameras:
        model, where = MODELS[settings.model], f"{source}: hardware.{stream.name}"
        if model.eyes != stream.eyes:
            raise InputError(
                f"{where}: needs a camera with {stream.eyes} eyes, and a {settings.model} is not."
            )
        if not model.format7 and (
            (stream.size, stream.eyes) not in FIXED_MODES or stream.frame_rate not in FIXED_RATES
        ):
            rates = ", ".join(f"{rate:g}" for rate in FIXED_RATES)
            raise InputError(f"{where}: a {settings.model} gives 640×480 or 1024×768, at one of {rates} Hz.")
        if (packet := packet_bytes(stream)) > MAX_PACKET:
            most = MAX_PACKET * _PACKETS_PER_SECOND / (math.prod(stream.size) * stream.eyes)
            raise InputError(
                f"{where}: needs packets of {packet} bytes, over {MAX_PACKET}. "
                f"Lower frame_rate to {math.floor(10 * most) / 10:g} or less."
            )
        used[settings.bus] += packet + PACKET_OVERHEAD
        if used[settings.bus] > BUS_UNITS:
            raise InputError(
                f"{where}: the cameras need {used[settings.bus]} of the FireWire bus's {BUS_UNITS} units. "
                "Lower frame_rate, or use a second adapter and set 'bus'."
            )
