# A Bumblebee2 and a Dragonfly2 on a PTU-D46. Lines marked FILL IN describe your own devices.
# Lengths are in metres and times in seconds. Paths are relative to this file.
version: 1

height: 1.3          # FILL IN: from the floor to where the pan and tilt axes meet
frame_rate: 30       # at 640×480, both cameras then fit on one FireWire bus
settle_seconds: 0.3  # `fovsim hw check` measures it

# Positions are forward, left and up from that pivot, to the middle of each lens.
left: {resolution: [640, 480], fov_deg: 85, distortion: [-0.3, 0.06, 0, 0, 0], position: [0, 0.06, 0]}
right: {resolution: [640, 480], fov_deg: 85, distortion: [-0.3, 0.06, 0, 0, 0], position: [0, -0.06, 0]}
tele:
  resolution: [640, 480]
  fov_deg: 10.8              # a 25 mm lens; `fovsim hw calibrate tele` measures it
  rotation_deg: [0, 0, 0]    # left, up and roll, which it measures too
  position: [0, 0.06, 0.04]  # FILL IN

# `fovsim hw calibrate stereo` writes these. They replace both lenses above, and the right eye's position.
# calibration: {left: calibration/left.yaml, right: calibration/right.yaml}

# The unit reports its own steps, limits and ramps. These narrow them, for instance to spare the cables.
pan: {min_deg: -159, max_deg: 159, speed_deg: 51}
tilt: {min_deg: -47, max_deg: 32, speed_deg: 51}

# With no base, a search covers what it can by panning. With one, give its speed, and hardware.base.
# base: {speed_deg: 18}

hardware:
  ptu:
    port: /dev/ttyUSB0  # FILL IN; an E-series unit on the network is socket://HOST:4000
    baud: 9600
    pan_sign: 1         # `fovsim hw check` finds both signs
    tilt_sign: 1
  stereo:
    driver: dc1394
    model: bumblebee2         # or bumblebee2-mono
    guid: 0x00b09d0100000001  # FILL IN from `fovsim hw list`
    swap_eyes: false          # `fovsim hw check` finds it
    # bayer: GRBG             # only if the camera reports a wrong tile
  tele:
    driver: dc1394
    model: dragonfly2
    guid: 0x00b09d0100000002  # FILL IN
    # shutter_seconds: 0.008  # a fixed exposure need not adapt after each saccade
  # base: {driver: my_robot, options: {port: /dev/ttyACM0}}
