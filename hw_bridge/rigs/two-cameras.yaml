# No stereo: a wide USB camera, and one with a long lens beside it, both on the pan-tilt unit.
# Ranges come from the parallax between the two. docs/rigs.md describes every kind of rig.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

# FILL IN. Positions are forward, left and up from the pivot. Cameras further apart give better ranges.
left: {resolution: [640, 480], fov_deg: 70, distortion: [0, 0, 0, 0, 0], position: [0, 0.05, 0.04]}
right: null
tele: {resolution: [640, 480], fov_deg: 8, position: [0, -0.05, 0.04]}
# Ranges need the telephoto's angles: `fovsim hw calibrate tele --distance METRES` measures them on a flat wall.

hardware:
  ptu: {port: /dev/ttyUSB0}  # FILL IN, or name another kind of unit
  left: {driver: opencv, device: 0, fourcc: MJPG}  # FILL IN; `fovsim hw rig webcams` explains these keys
  tele: {driver: opencv, device: 2, fourcc: MJPG}  # FILL IN
