# A Bumblebee2 and a Dragonfly2 on a PTU-D46. Lines marked FILL IN describe your own devices.
# Lengths are in metres and times in seconds. Paths are relative to this file.
version: 1

height: 1.3          # FILL IN: from the floor to the pivot, where the pan and tilt axes meet
frame_rate: 30       # with the resolution, it sets the FireWire packets; a rig that overfills the bus is refused
settle_seconds: 0.3  # `fovsim hw check` measures it

# Positions are forward, left and up from the pivot, to the middle of each lens. Distortion is k1, k2, p1, p2, k3.
# A camera also takes principal_point (cx and cy in pixels) and pixel_aspect (fy / fx).
left: {resolution: [640, 480], fov_deg: 85, distortion: [-0.3, 0.06, 0, 0, 0], position: [0, 0.06, 0]}
right: {resolution: [640, 480], fov_deg: 85, distortion: [-0.3, 0.06, 0, 0, 0], position: [0, -0.06, 0]}
tele:
  resolution: [640, 480]
  fov_deg: 10.8              # a 25 mm lens; `fovsim hw calibrate tele` measures it
  rotation_deg: [0, 0, 0]    # left, up and roll, which it measures too
  position: [0, 0.06, 0.04]  # FILL IN: a centimetre of error is 0.2° at 3 m

# `fovsim hw calibrate stereo` writes these. They replace both lenses above, and the right eye's position.
# calibration: {left: calibration/left.yaml, right: calibration/right.yaml}

# These default to a D46's, and can only narrow the unit's own, for instance to spare the cables.
# step_deg, base_speed_deg and acceleration_deg serve only the simulated twin: a real unit reports them.
pan: {min_deg: -159, max_deg: 159, speed_deg: 51}
tilt: {min_deg: -47, max_deg: 32, speed_deg: 51}

# With no base, a search covers what it can by panning. With one, give its speed, and hardware.base.
# base: {speed_deg: 18}

hardware:
  ptu:
    port: /dev/ttyUSB0     # FILL IN; an E-series unit on the network is socket://HOST:4000
    baud: 9600             # the rate that the unit is set to
    pan_sign: 1            # 1 if positive is left; `fovsim hw check` finds both signs
    tilt_sign: 1           # 1 if positive is up
    pan_zero_deg: 0        # the unit's own angles when the cameras face forward and level
    tilt_zero_deg: 0
    echo: true             # the two modes to use; the unit may be in any at the start
    verbose: false
    # may_reset: true      # recalibrate after lost steps; by default only if all limits allow the whole travel
    reply_seconds: 0.5     # the deadlines for one reply,
    recovery_seconds: 3    # for retrying one exchange,
    reset_seconds: 60      # and for calibrating
  # Two separate cameras go under `left` and `right` instead. They are exposed in turn, so the scene must be still.
  stereo:
    driver: dc1394
    model: bumblebee2         # or bumblebee2-mono, bumblebee
    guid: 0x00b09d0100000001  # FILL IN from `fovsim hw list`
    swap_eyes: false          # with any driver; `fovsim hw check` finds it
    timeout_seconds: 2        # with any driver: for one frame
    bus: 0                    # cameras on one adapter have the same number
    # window: [192, 144]      # left and top, if the lenses above describe only a part of a larger sensor
    # bayer: GRBG             # only if the camera reports a wrong tile
  tele:
    driver: dc1394
    model: dragonfly2         # or dragonfly
    guid: 0x00b09d0100000002  # FILL IN
    # shutter_seconds: 0.008  # need not adapt after each saccade; unset, it is taken to be at most one frame
  # base: {driver: my_robot, options: {port: /dev/ttyACM0}}
