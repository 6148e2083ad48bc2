# Station pictograms, with all that makes real signs hard. The ranges follow photographs of real ones: docs/effects.md.
version: 1
room: {size: [[5, 8], [5, 8], [2.8, 3.4]], windows: [1, 3], walls: "fovsim:station/wall_*"}
light: {daylight: [1, 1.8]}
targets:
  - &sign {image: "fovsim:station/coffee.png", size: 0.32, count: [0, 1], placement: anywhere,
           distance: [1.5, 6], slant_deg: [0, 32], hidden: [0, 0.1]}
  - {<<: *sign, image: "fovsim:station/escalator.png", size: 0.45}
  - {<<: *sign, image: "fovsim:station/gents.png", size: 0.27}
  - {<<: *sign, image: "fovsim:station/information.png", size: 0.5}
  - {<<: *sign, image: "fovsim:station/ladies.png", size: 0.27}
  - {<<: *sign, image: "fovsim:station/lift.png", size: 0.38}
  - {<<: *sign, image: "fovsim:station/one.png", size: 0.22}
  - {<<: *sign, image: "fovsim:station/tickets.png", size: 0.42}
  - {<<: *sign, image: "fovsim:station/two.png", size: 0.32}
  - {<<: *sign, image: "fovsim:station/wheelchair.png", size: 0.2}
look_alikes: {images: "fovsim:station/other_*", count: [2, 4]}
signs:
  light: [0.58, 1.08]
  cast: 0.04
  inks: 0.35
  shadow: {strength: [0.1, 0.3], share: 0.2}
  glare: {strength: [0.04, 0.28], share: 0.6}
  glow: {strength: [0.2, 0.6], share: 0.05}
  dirt: {strength: [0, 0.1], share: 0.5}
  fading: {strength: [0, 0.15], share: 0.3}
  board: {places: [1, 6], images: "fovsim:station/other_*", share: 0.75}
snapshot:
  width: [190, 650]
  margin: [-0.06, 0]
  light: [0.55, 1.08]
  cast: 0.04
  inks: 0.35
  glare: {strength: [0.05, 0.25], share: 0.5}
  fading: {strength: [0, 0.15], share: 0.3}
camera:
  gamma: [1.9, 2.4]
  auto_exposure: [0.2, 0.6]
  white_balance: 0.03
  blur_deg: [0.01, 0.02]
  sharpening: [0.2, 1]
  jpeg_quality: [80, 95]
  smooth_edges: true
