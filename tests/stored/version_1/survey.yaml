version: 1
tolerance: 0.3
targets: [[2.5, 0.6, 1.0], [0.0, -2.0, 1.4]]
