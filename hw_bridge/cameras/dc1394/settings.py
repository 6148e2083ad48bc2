"""Camera models, their video modes, and their share of the bus."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from fovsim.inputs.errors import HeadError, InputError
from hw_bridge.cameras.dc1394.bindings import Constant
from hw_bridge.cameras.device import MosaicCameraSettings, Stream

BAYER_REGISTER, BYTE_ORDER_REGISTER, EYE_ORDER_REGISTER = 0x1040, 0x1048, 0x884
BUS_UNITS, PACKET_OVERHEAD, MAX_PACKET = 4915, 12, 4096  # at S400, where a unit is a byte
_PACKETS_PER_SECOND = 7200  # of the bus's 8000, as in the standard's fixed modes
_PACKET_MULTIPLE = 32
_BORDER = 8  # a sensor sold as 640×480 may have 648×488 pixels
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


_Even = Annotated[int, Field(ge=0, le=8192, multiple_of=2)]  # an odd offset would change the Bayer tile


class FireWireSettings(MosaicCameraSettings):
    NAMED_BY = ("guid",)
    driver: Literal["dc1394"]
    model: Literal["bumblebee", "bumblebee2", "bumblebee2-mono", "dragonfly", "dragonfly2"]
    guid: Annotated[int, BeforeValidator(_hexadecimal), Field(ge=0, lt=2**64)]
    bus: int = 0
    """Cameras with the same number share one host adapter's bandwidth."""
    shutter_seconds: float | None = Field(default=None, ge=1e-5, le=0.5)
    """By default the camera keeps its own setting, which is taken to be at most one frame."""
    window: tuple[_Even, _Even] | None = None
    """Left and top of the part of a Format7 sensor that the rig's lens describes. By default, all of it."""


def possible_rate(cameras: Iterable[object], measured: float) -> float:
    """The frame_rate that all these cameras take, when the slowest of them runs at this rate."""
    if any(isinstance(camera, FireWireSettings) and not MODELS[camera.model].format7 for camera in cameras):
        return max((rate for rate in FIXED_RATES if 0.95 * rate <= measured), default=FIXED_RATES[0])
    return round(measured, 1)


def packet_bytes(stream: Stream) -> int:
    """The smallest packets that carry the frame rate. A camera's own choice would fill the bus."""
    needed = math.prod(stream.size) * stream.eyes * stream.frame_rate / _PACKETS_PER_SECOND
    return math.ceil(needed / _PACKET_MULTIPLE) * _PACKET_MULTIPLE


def format7_region(
    settings: FireWireSettings, stream: Stream, sensor: tuple[int, int]
) -> tuple[int, int, int, int]:
    """Left, top, width and height. Format7 crops and never scales, so a larger sensor is read whole."""
    (width, height), (left, top) = stream.size, settings.window or (0, 0)
    spare = sensor[0] - left - width, sensor[1] - top - height
    if min(spare) >= 0 and (settings.window or max(spare) <= _BORDER):
        return left, top, width, height
    if min(spare) < 0 or abs(sensor[0] * height / (sensor[1] * width) - 1) > 0.005:
        raise HeadError(
            f"The {stream.name} camera's sensor has {sensor[0]}×{sensor[1]} pixels, which cannot give "
            f"{width}×{height}. Set the rig's resolution to that shape and at most that size, or name a part "
            f"within it in hardware.{stream.name}.window."
        )
    return 0, 0, *sensor


def packet_rate(packet: int, size: tuple[int, int], eyes: int) -> float:
    """The frames a second that Format7 packets of this size are sure to carry."""
    return packet * _PACKETS_PER_SECOND / (math.prod(size) * eyes)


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
        if settings.window and not model.format7:
            raise InputError(f"{where}.window: a {settings.model} has fixed modes, and no window. Remove it.")
        if (packet := packet_bytes(stream)) > MAX_PACKET:
            most = packet_rate(MAX_PACKET, stream.size, stream.eyes)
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
