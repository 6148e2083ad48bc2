# A rehearsal of the bring-up: the real drivers on emulated devices, which differ from what this file claims.
# `fovsim hw check` and `fovsim hw calibrate tele` find the differences. `hw check --red` is shown a red card,
# and `hw capture` a 9x6 chessboard of 34 mm squares, unless emulator.props is false.
version: 1
driver: emulated

tele: {fov_deg: 10.8}

# Serial bytes move the head. A stand-in for libdc1394 delivers interleaved Bayer frames through a ring that
# keeps its oldest frames, with stamps that wrap after 8 s. opencv cameras are emulated too.
# A scenario's `randomise` applies, except for latency_seconds and backlash_deg.
hardware:
  ptu: {port: emulated}
  stereo: {driver: dc1394, model: bumblebee2, guid: 1}
  tele: {driver: dc1394, model: dragonfly2, guid: 2}

# What the devices are really like. The drivers never read this.
# It also takes pan_sign, the Bayer tile and reported_tile, the unit's echo and verbose at power-up, its
# commands_per_second (10, as on a D46), and owner_limits_deg, as in {pan: [-60, 45]}.
emulator:
  eyes_crossed: true
  tilt_sign: -1
  rig:  # a whole rig, whose resolutions are those of the sensors
    tele: {fov_deg: 10.5, rotation_deg: [0.8, -0.6, 0.5]}
    settle_seconds: 1.0
