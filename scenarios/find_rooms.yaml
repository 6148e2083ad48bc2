# For Find-v0: twenty generated signs of one colour, most of them beside their own kind's landmark.
version: 1
extends: training_rooms
target: null
signage: {split: train}
robot: {yaw_deg: [-180, 180]}
room: {size: [[5.6, 6.8], [5.6, 6.8], 2.8], doors: 0, windows: 0, fixtures: [2, 4], furniture: [4, 6],
       tables: [0, 1], clutter: [6, 10]}
distractors: {count: [10, 14], longer_side: [0.25, 0.45]}
