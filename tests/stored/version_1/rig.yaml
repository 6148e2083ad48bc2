version: 1
height: 1.1
left: {resolution: [64, 48]}
right: {resolution: [64, 48]}
tele: {resolution: [48, 32], fov_deg: 8}
