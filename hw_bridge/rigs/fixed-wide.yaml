# A wide camera that stands still beside the pan-tilt unit, which carries only the telephoto.
# Without a base, a search covers this camera's one view. docs/rigs.md describes every kind of rig.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

left:
  fixed: true
  resolution: [640, 480]
  fov_deg: 85                   # FILL IN, or name a file under `calibration`
  distortion: [0, 0, 0, 0, 0]
  position: [0, 0.15, 0]        # FILL IN: forward, left and up from the pivot
  rotation_deg: [0, 0, 0]       # FILL IN: left, up and roll, from where the unit faces at zero
right: null                     # or a second fixed camera, for stereo
tele: {resolution: [640, 480], fov_deg: 8, position: [0, 0, 0.04]}  # FILL IN
# Ranges need the telephoto's angles: `fovsim hw calibrate tele --distance METRES` measures them on a flat wall.

# A turning base carries both cameras. Give its speed, and hardware.base.
# base: {speed_deg: 18}

hardware:
  ptu: {port: /dev/ttyUSB0}  # FILL IN, or name another kind of unit
  left: {driver: opencv, device: 0, fourcc: MJPG}  # FILL IN; `fovsim hw rig webcams` explains these keys
  tele: {driver: opencv, device: 2, fourcc: MJPG}  # FILL IN
