# A rehearsal of the bring-up: the real drivers on emulated devices, which differ from what this file claims.
# `fovsim hw check` and `fovsim hw calibrate tele` find the differences.
version: 1
driver: emulated

tele: {fov_deg: 10.8}

hardware:
  ptu: {port: emulated}
  stereo: {driver: dc1394, model: bumblebee2, guid: 1}
  tele: {driver: dc1394, model: dragonfly2, guid: 2}

# What the devices are really like. The drivers never read this.
emulator:
  eyes_crossed: true
  tilt_sign: -1
  rig:
    tele: {fov_deg: 10.5, rotation_deg: [0.8, -0.6, 0.5]}
    settle_seconds: 1.0
