"""Lets the batch's kernels call the plain functions that one simulated head runs, and read rooms' arrays."""

import math
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from fovsim.head import aiming, axis, camera
from fovsim.sim import motor, sensor
from fovsim.sim.world import moving_posters

for _function in (
    *(axis.quantise, axis.travel_time, axis.travelled, axis._profile),
    *(motor.move, motor.move_by, motor.position, motor.true_position, motor._shaft, motor._load),
    *(aiming.turned, aiming.aim, aiming.yaw_to_reach, camera.bearing, camera.wrap_angle),
    *(motor.next_frame, sensor.blur_by_depth, moving_posters.slid),
):
    register_jitable(error_model="numpy")(_function)


@overload(math.remainder, strict=False)
def _remainder(x: Any, y: Any) -> Any:
    return lambda x, y: x - y * round(x / y)


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    """For `numba.carray`, from a memory address."""
    return types.voidptr(address), lambda _, builder, __, values: builder.inttoptr(
        values[0], cgutils.voidptr_t
    )
