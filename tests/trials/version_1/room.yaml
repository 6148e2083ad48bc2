extends: exit_signs
room: {furniture: 0, tables: 0, clutter: 0, fixtures: 0, doors: 0, windows: 0, walls: block/paint.png}
distractors: {images: block/paint.png, count: 1}
objects:
  - {urdf: block/model.urdf, position: [2, 1.9, 1.2], label: block, support: fixed}
