# An original Bumblebee and a Dragonfly on a PTU-D46. `fovsim hw rig bumblebee2` explains more of the fields.
version: 1

height: 1.3     # FILL IN: metres from the floor to where the pan and tilt axes meet
frame_rate: 30  # these cameras have fixed rates: 30, 15, 7.5 and so on

# Calibrate the pair before trusting its range: the defaults assume 85° lenses, 12 cm apart.
# calibration: {left: calibration/left.yaml, right: calibration/right.yaml}
tele: {fov_deg: 10.8, position: [0, 0.06, 0.04]}  # FILL IN: forward, left and up from the pivot

pan: {speed_deg: 51}
tilt: {speed_deg: 51}

hardware:
  ptu: {port: /dev/ttyUSB0}  # FILL IN, and both GUIDs, from `fovsim hw list`
  stereo: {driver: dc1394, model: bumblebee, guid: 0x00b09d0100000001}
  tele: {driver: dc1394, model: dragonfly, guid: 0x00b09d0100000002}
