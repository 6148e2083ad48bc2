"""The part of libdc1394 2.2 that is used. Names follow its headers, against which a test compiles them."""

import ctypes
from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_float,
    c_int,
    c_int32,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from typing import Any

from fovsim.head import HeadError


class Constant(IntEnum):
    """Each is DC1394_ and this name in C."""

    OFF = 0
    ON = 1
    ISO_SPEED_400 = 2
    CAPTURE_FLAGS_DEFAULT = 4
    FRAMERATE_1_875 = 32
    VIDEO_MODE_640x480_MONO8 = 69
    VIDEO_MODE_640x480_MONO16 = 70
    VIDEO_MODE_1024x768_MONO8 = 76
    VIDEO_MODE_1024x768_MONO16 = 78
    VIDEO_MODE_FORMAT7_0 = 88
    VIDEO_MODE_FORMAT7_3 = 91
    COLOR_CODING_MONO8 = 352
    COLOR_CODING_MONO16 = 357
    COLOR_CODING_RAW8 = 361
    COLOR_CODING_RAW16 = 362
    FEATURE_SHUTTER = 423
    CAPTURE_POLICY_POLL = 673
    FEATURE_MODE_MANUAL = 736
    FAILURE = -1
    NO_BANDWIDTH = -8
    CAPTURE_IS_NOT_SET = -10
    CAPTURE_IS_RUNNING = -11
    INVALID_VIDEO_MODE = -19


class CameraId(Structure):
    _fields_ = (("unit", c_uint16), ("guid", c_uint64))


class CameraList(Structure):
    _fields_ = (("num", c_uint32), ("ids", POINTER(CameraId)))


class VideoFrame(Structure):
    _fields_ = (
        ("image", c_void_p),
        ("size", c_uint32 * 2),
        ("position", c_uint32 * 2),
        ("color_coding", c_int),
        ("color_filter", c_int),
        ("yuv_byte_order", c_uint32),
        ("data_depth", c_uint32),
        ("stride", c_uint32),
        ("video_mode", c_int),
        ("total_bytes", c_uint64),
        ("image_bytes", c_uint32),
        ("padding_bytes", c_uint32),
        ("packet_size", c_uint32),
        ("packets_per_frame", c_uint32),
        ("timestamp", c_uint64),
        ("frames_behind", c_uint32),
        ("camera", c_void_p),
        ("id", c_uint32),
        ("allocated_image_bytes", c_uint64),
        ("little_endian", c_int),
        ("data_in_padding", c_int),
    )


_HANDLE, _STATUS, _ENUM, _WORDS = c_void_p, c_int, c_int, POINTER(c_uint32)
PROTOTYPES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "new": (_HANDLE,),
    "free": (None, _HANDLE),
    "error_get_string": (c_char_p, _STATUS),
    "camera_enumerate": (_STATUS, _HANDLE, POINTER(POINTER(CameraList))),
    "camera_free_list": (None, POINTER(CameraList)),
    "camera_new": (_HANDLE, _HANDLE, c_uint64),
    "camera_free": (None, _HANDLE),
    # The singular forms are inline functions, which the library does not export.
    "get_control_registers": (_STATUS, _HANDLE, c_uint64, _WORDS, c_uint32),
    "set_control_registers": (_STATUS, _HANDLE, c_uint64, _WORDS, c_uint32),
    "video_set_iso_speed": (_STATUS, _HANDLE, _ENUM),
    "video_set_mode": (_STATUS, _HANDLE, _ENUM),
    "video_set_framerate": (_STATUS, _HANDLE, _ENUM),
    "video_set_transmission": (_STATUS, _HANDLE, _ENUM),
    "format7_get_max_image_size": (_STATUS, _HANDLE, _ENUM, _WORDS, _WORDS),
    "format7_set_roi": (_STATUS, _HANDLE, _ENUM, _ENUM, *[c_int32] * 5),
    "feature_set_mode": (_STATUS, _HANDLE, _ENUM, _ENUM),
    "feature_set_absolute_control": (_STATUS, _HANDLE, _ENUM, _ENUM),
    "feature_set_absolute_value": (_STATUS, _HANDLE, _ENUM, c_float),
    "capture_setup": (_STATUS, _HANDLE, c_uint32, c_uint32),
    "capture_stop": (_STATUS, _HANDLE),
    "capture_dequeue": (_STATUS, _HANDLE, _ENUM, POINTER(POINTER(VideoFrame))),
    "capture_enqueue": (_STATUS, _HANDLE, POINTER(VideoFrame)),
}


class Library:
    """The C functions, without their prefix."""

    def __init__(self) -> None:
        try:
            self._library = ctypes.CDLL("libdc1394.so.25")
        except OSError:
            raise HeadError("FireWire cameras need libdc1394. On Debian: apt install libdc1394-25.") from None
        for name, (result, *arguments) in PROTOTYPES.items():
            function = getattr(self._library, f"dc1394_{name}")
            function.restype, function.argtypes = result, arguments

    def call(self, name: str, *arguments: Any) -> Any:
        return getattr(self._library, f"dc1394_{name}")(*arguments)

    def copy_image(self, frame: VideoFrame) -> bytes:
        return ctypes.string_at(frame.image, frame.image_bytes)
