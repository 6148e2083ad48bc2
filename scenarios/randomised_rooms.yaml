# training_rooms with a different imperfect head in each episode, wider light, and posters that move.
version: 1
extends: training_rooms
light: {brightness: [0.6, 1.2], tint: 0.1}
randomise:
  noise: [0.5, 2]
  mounting_error_deg: 0.1
  focal_error: 0.003
  latency_seconds: [0, 0.1]
  backlash_deg: [0, 0.2]
  moving_targets: {speed: [0, 0.01], share: 0.5}
  moving_distractors: {speed: [0, 0.05], share: 0.25}
