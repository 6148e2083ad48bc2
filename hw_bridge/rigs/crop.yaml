# One high-resolution camera on the pan-tilt unit. The wide view is its picture scaled down, and the narrow
# view is the middle of it in full detail. Reports have a direction and no range.
# docs/rigs.md describes every kind of rig.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

left:
  resolution: [960, 540]  # of the wide view, in the sensor's shape
  fov_deg: 70             # FILL IN; `fovsim hw calibrate tele` measures it
  distortion: [0, 0, 0, 0, 0]
  position: [0, 0, 0.04]  # FILL IN: forward, left and up from the pivot
crop:
  sensor: [3840, 2160]  # FILL IN: what the camera delivers
  window: [640, 480]    # the narrow view, which is 13° wide here

hardware:
  ptu: {port: /dev/ttyUSB0}  # FILL IN, or name another kind of unit
  left: {driver: opencv, device: 0, fourcc: MJPG}  # FILL IN; `fovsim hw rig webcams` explains these keys
