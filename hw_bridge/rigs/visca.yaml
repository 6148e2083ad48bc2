# One pan-tilt-zoom camera that speaks VISCA. It zooms out for the wide view, and in for the narrow one.
# The figures are those of a Sony EVI-D70: replace each one marked FILL IN from your camera's manual.
# `fovsim hw rig bumblebee2` explains more of the fields.
version: 1

height: 1.3          # FILL IN: metres from the floor to where the pan and tilt axes meet
frame_rate: 30
settle_seconds: 0.3  # also for the autofocus; `fovsim hw check` measures the shaking

# For a webcam beside it, which saves zooming out, replace this line with the two below, and add hardware.left.
left: null
# left: {fixed: true, resolution: [640, 480], fov_deg: 70, position: [0, 0.15, 0]}
# right: null
tele: {resolution: [640, 480], fov_deg: 5, position: [0, 0, 0]}  # FILL IN the resolution; 5° is its usual field
zoom: {widest_deg: 48, narrowest_deg: 2.85, seconds: 2}          # FILL IN: across the picture, optical zoom only

# FILL IN. A camera reports none of these. step_deg is a range's degrees over its count of positions: a pan of
# 170° at 0x08DB gives 0.075, and at 0x0990 gives 0.069444. speed_deg is what pan_speed and tilt_speed give.
pan: {step_deg: 0.075, min_deg: -170, max_deg: 170, speed_deg: 100, acceleration_deg: 300}
tilt: {step_deg: 0.075, min_deg: -30, max_deg: 85, speed_deg: 90, acceleration_deg: 300}

hardware:
  visca:
    # FILL IN. On a network: sony://HOST for Sony's framed UDP (port 52381), or udp://HOST (1259) or
    # tcp://HOST (5678) for the bare messages of other makers. Add :PORT for another.
    port: /dev/ttyUSB0
    baud: 9600           # for a serial line,
    address: 1           # as is the camera's place in a chain
    pan_speed: 0x18      # the camera's own codes, from 1 up
    tilt_speed: 0x14
    pan_sign: 1          # -1 on a ceiling; `fovsim hw check` finds both signs
    tilt_sign: 1
    pan_zero_deg: 0      # degrees left and up from the camera's home position to forward and level
    tilt_zero_deg: 0
    tolerance_deg: 0.3   # how far from its goal an axis may stop,
    jitter_deg: 0        # and how much its readings may differ at rest
    reply_seconds: 0.3   # the deadlines for one reply,
    recovery_seconds: 3  # and for retrying one exchange
    zoom_positions: [    # FILL IN: the manual's table of zoom ratios and positions
      [1, 0x0000], [2, 0x1606], [3, 0x2151], [4, 0x2860], [5, 0x2CB5], [6, 0x3060],
      [7, 0x32D3], [8, 0x3545], [9, 0x3727], [10, 0x38A9], [11, 0x3A42], [12, 0x3B4B],
      [13, 0x3C85], [14, 0x3D75], [15, 0x3E4E], [16, 0x3EF7], [17, 0x3FA0], [18, 0x4000],
    ]
  tele:
    driver: opencv
    device: 0             # FILL IN: a capture card, or a URL such as "rtsp://USER:PASSWORD@HOST/PATH"
    # latency_seconds: 0.15  # from exposure to delivery, and 1 for a URL; raise it if frames show the head moving
  # left: {driver: opencv, device: 2, fourcc: MJPG}
