# One zoom camera for both views, on motors of your own. Reports have a direction and no range.
# docs/rigs.md describes every kind of rig.
version: 1

height: 1.3  # FILL IN: metres from the floor to where the pan and tilt axes meet

left: null  # the wide view is the zoom at its widest
tele:
  resolution: [1280, 720]  # FILL IN
  fov_deg: 6               # the usual field; a search for signs fits the field to each
  position: [0, 0, 0]      # FILL IN: forward, left and up from the pivot
zoom:
  widest_deg: 60     # FILL IN: across the picture; `fovsim hw calibrate tele` measures it
  narrowest_deg: 3   # FILL IN
  seconds: 2         # from end to end; `fovsim hw check` measures it
  # distortion: [-0.1, 0, 0, 0, 0]  # k1, k2, p1, p2 and k3 at the widest

hardware:
  motors: {driver: my_motors}  # FILL IN: a driver with start_zoom and zoom
  tele: {driver: opencv, device: 0, fourcc: MJPG}  # FILL IN; `fovsim hw rig webcams` explains these keys
