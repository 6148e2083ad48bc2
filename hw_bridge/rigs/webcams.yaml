# A cheap rig: a side-by-side USB stereo camera, and a USB camera with a long lens.
# `fovsim hw rig bumblebee2` explains more of the fields.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

# FILL IN. A resolution is that of one eye. Positions are forward, left and up from the pivot.
left: {resolution: [640, 480], position: [0, 0.03, 0]}
right: {resolution: [640, 480], position: [0, -0.03, 0]}
tele: {resolution: [640, 480], fov_deg: 10.8, position: [0, 0.03, 0.04]}
# calibration: {left: calibration/left.yaml, right: calibration/right.yaml}

pan: {speed_deg: 51}
tilt: {speed_deg: 51}

hardware:
  ptu: {port: /dev/ttyUSB0}  # FILL IN
  # Two separate cameras go under `left` and `right` instead. They are exposed in turn, so the scene must be still.
  stereo:
    driver: opencv
    device: 0              # FILL IN; a path under /dev/v4l/by-id survives replugging
    fourcc: MJPG           # two uncompressed streams seldom fit on one USB 2 bus
    buffers: 4             # how many old frames the camera may hold
    latency_seconds: 0.15  # from exposure to delivery; raise it if frames show the head still moving
  tele: {driver: opencv, device: 2, fourcc: MJPG}
