version: 1
extends: exit_signs
room: {size: [5, 4, 2.6], furniture: 0, tables: 0, clutter: 0, fixtures: 0, doors: 0, windows: 0}
target: {count: 2}
distractors: {count: 1}
rig: rig.yaml
