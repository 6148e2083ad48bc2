# Written by `python -m assets.draw`; see ../README.md.
door_oak:
  kind: door
  size: [0.094, 1.02, 2.1]
door_glazed:
  kind: door
  size: [0.094, 1.02, 2.1]
window_town:
  kind: window
  size: [0.1, 1.38, 1.3]
  glows: true
  elevation: 0.9
window_hills:
  kind: window
  size: [0.1, 1.58, 1.3]
  glows: true
  elevation: 0.9
window_blind:
  kind: window
  size: [0.1, 1.08, 1.3]
  glows: true
  elevation: 0.9
lamp:
  kind: lamp
  size: [0.6, 0.6, 0.035]
  glows: true
clock:
  kind: fixture
  size: [0.04, 0.3, 0.3]
  elevation: 2.15
whiteboard:
  kind: fixture
  size: [0.07, 1.2, 0.85]
  elevation: 1.05
pin_board:
  kind: fixture
  size: [0.0222, 0.9, 0.6]
  elevation: 1.2
radiator:
  kind: fixture
  size: [0.11, 1.05, 0.58]
  elevation: 0.12
wall_shelf:
  kind: fixture
  size: [0.28, 1.0, 0.165]
  elevation: 1.0
  surfaces:
  - centre: [0.0, 0.0, 0.165]
    size: [0.26, 0.96]
    clearance: 0.4
wall_shelf_books:
  kind: fixture
  size: [0.28, 0.9, 0.3998]
  elevation: 1.45
  surfaces:
  - centre: [0.0, 0.175, 0.165]
    size: [0.26, 0.51]
    clearance: 0.4
light_switch:
  kind: fixture
  size: [0.0165, 0.085, 0.085]
  elevation: 1.05
socket:
  kind: fixture
  size: [0.012, 0.155, 0.085]
  elevation: 0.3
bookcase_low:
  kind: furniture
  size: [0.32, 1.0, 1.07]
  surfaces:
  - centre: [0.01, 0.24, 0.74]
    size: [0.28, 0.46]
    clearance: 0.3
  - centre: [0.0, 0.0, 1.07]
    size: [0.3, 0.96]
    clearance: 0.5
bookcase_wide:
  kind: furniture
  size: [0.32, 1.3, 0.74]
  surfaces:
  - centre: [0.01, 0.315, 0.41]
    size: [0.28, 0.61]
    clearance: 0.3
  - centre: [0.0, 0.0, 0.74]
    size: [0.3, 1.26]
    clearance: 0.5
bookcase_tall:
  kind: furniture
  size: [0.32, 0.8, 1.73]
  surfaces:
  - centre: [0.01, 0.19, 1.07]
    size: [0.28, 0.36]
    clearance: 0.3
  - centre: [0.0, 0.0, 1.73]
    size: [0.3, 0.76]
    clearance: 0.5
open_shelves:
  kind: furniture
  size: [0.4, 1.13, 1.01]
  surfaces:
  - centre: [0.0, 0.0, 0.12]
    size: [0.36, 1.04]
    clearance: 0.405
  - centre: [0.0, 0.0, 0.56]
    size: [0.36, 1.04]
    clearance: 0.405
  - centre: [0.0, 0.0, 1.0]
    size: [0.36, 1.04]
    clearance: 0.495
sideboard:
  kind: furniture
  size: [0.467, 1.4, 0.8]
  surfaces:
  - centre: [-0.0235, 0.0, 0.8]
    size: [0.39, 1.36]
    clearance: 0.5
filing_cabinet:
  kind: furniture
  size: [0.596, 0.46, 1.02]
  surfaces:
  - centre: [-0.023, 0.0, 1.02]
    size: [0.52, 0.43]
    clearance: 0.5
lab_cabinet:
  kind: furniture
  size: [0.529, 1.03, 0.9]
  surfaces:
  - centre: [-0.0045, 0.0, 0.9]
    size: [0.48, 0.99]
    clearance: 0.5
sofa:
  kind: furniture
  size: [0.79, 1.6, 0.8389]
chair:
  kind: furniture
  size: [0.4594, 0.42, 0.8437]
office_chair:
  kind: furniture
  size: [0.6329, 0.605, 1.0167]
potted_plant:
  kind: furniture
  size: [0.7005, 0.6593, 1.0988]
waste_bin:
  kind: furniture
  size: [0.304, 0.304, 0.334]
coat_stand:
  kind: furniture
  size: [0.4, 0.4609, 1.736]
desk:
  kind: furniture
  size: [0.65, 1.4, 1.15]
  surfaces:
  - centre: [0.0, 0.355, 0.74]
    size: [0.6, 0.65]
    clearance: 0.5
table_oak:
  kind: table
  size: [0.7, 1.2, 0.75]
  surfaces:
  - centre: [0.0, 0.0, 0.75]
    size: [0.66, 1.16]
    clearance: 0.5
workbench:
  kind: table
  size: [0.6, 1.3, 0.9]
  surfaces:
  - centre: [0.0, 0.0, 0.9]
    size: [0.56, 1.26]
    clearance: 0.5
  - centre: [0.0, 0.0, 0.225]
    size: [0.42, 1.08]
    clearance: 0.5
table_round:
  kind: table
  size: [0.9, 0.9, 0.8]
  surfaces:
  - centre: [0.0, 0.0, 0.8]
    size: [0.62, 0.62]
    clearance: 0.5
binders:
  kind: clutter
  size: [0.24, 0.196, 0.29]
book_stack:
  kind: clutter
  size: [0.1809, 0.2432, 0.1367]
book_row:
  kind: clutter
  size: [0.149, 0.2294, 0.207]
carton:
  kind: clutter
  size: [0.17, 0.22, 0.15]
archive_box:
  kind: clutter
  size: [0.238, 0.198, 0.142]
jar:
  kind: clutter
  size: [0.1012, 0.1012, 0.14]
pen_pot:
  kind: clutter
  size: [0.08, 0.08, 0.1659]
paper_tray:
  kind: clutter
  size: [0.252, 0.196, 0.121]
cactus:
  kind: clutter
  size: [0.1, 0.1023, 0.1766]
oscilloscope:
  kind: clutter
  size: [0.133, 0.26, 0.14]
loudspeaker:
  kind: clutter
  size: [0.138, 0.12, 0.2]
desk_lamp:
  kind: clutter
  size: [0.1681, 0.14, 0.2729]
mug:
  kind: object
  size: [0.084, 0.1189, 0.098]
bottle:
  kind: object
  size: [0.077, 0.077, 0.275]
drink_can:
  kind: object
  size: [0.066, 0.066, 0.122]
cereal_box:
  kind: object
  size: [0.065, 0.19, 0.27]
apple:
  kind: object
  size: [0.0821, 0.0821, 0.0908]
teapot:
  kind: object
  size: [0.156, 0.2664, 0.152]
vase:
  kind: object
  size: [0.1396, 0.1396, 0.256]
ball:
  kind: object
  size: [0.18, 0.18, 0.18]
dice:
  kind: object
  size: [0.08, 0.08, 0.08]
toy_car:
  kind: object
  size: [0.198, 0.094, 0.087]
rubber_duck:
  kind: object
  size: [0.1302, 0.091, 0.103]
traffic_cone:
  kind: object
  size: [0.155, 0.155, 0.243]
skittle:
  kind: stranger
  size: [0.0802, 0.0802, 0.254]
toy_rocket:
  kind: stranger
  size: [0.0987, 0.0987, 0.2431]
toadstool:
  kind: stranger
  size: [0.136, 0.136, 0.143]
toy_robot:
  kind: stranger
  size: [0.065, 0.1404, 0.226]
watering_can:
  kind: stranger
  size: [0.12, 0.2719, 0.197]
pumpkin:
  kind: stranger
  size: [0.1667, 0.168, 0.1505]
switch_cabinet:
  kind: machine
  size: [0.391, 0.8, 1.95]
boiler:
  kind: machine
  size: [0.578, 0.6, 2.25]
