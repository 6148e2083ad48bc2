# For testing what was learnt in track_rooms: the same task, with other signs, posters and surfaces.
version: 1
extends: find_test_rooms
signage: {count: 3, kinds: warning, walls: ahead}
robot: {yaw_deg: 0}
room: {fixtures: 0, furniture: [2, 4]}
randomise:
  latency_seconds: [0, 0.03]
  moving_targets: {speed: [0.15, 0.4], travel: 3}
