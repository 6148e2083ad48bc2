# For Track-v0: three signs of one colour slide along the wall ahead, and pass behind two machines.
version: 1
extends: find_rooms
signage: {count: 3, kinds: warning, walls: ahead}
robot: {yaw_deg: 0}
room: {fixtures: 0, furniture: [2, 4]}
randomise:
  latency_seconds: [0, 0.03]
  moving_targets: {speed: [0.15, 0.4], travel: 3}
