# For learning: 0 to 8 targets anywhere on the walls. It shares no poster or surface with unseen_rooms.
version: 1
extends: exit_signs
target: {count: [0, 8], placement: anywhere}
room:
  walls: ["fovsim:surfaces/wall_plaster_blue.jpg", "fovsim:surfaces/wall_plaster_clay.jpg",
          "fovsim:surfaces/wall_plaster_white.jpg", "fovsim:surfaces/wall_paper_stripes.jpg",
          "fovsim:surfaces/wall_block_*", "fovsim:surfaces/wall_tiles.jpg", "fovsim:surfaces/wall_wood_*"]
  floor: ["fovsim:surfaces/floor_carpet.jpg", "fovsim:surfaces/floor_oak.jpg", "fovsim:surfaces/floor_stone.jpg"]
  ceiling: ["fovsim:surfaces/ceiling_mineral.jpg", "fovsim:surfaces/ceiling_plaster.jpg"]
distractors:
  images: ["fovsim:posters/art_print_*", "fovsim:posters/calendar_*", "fovsim:posters/chart_*",
           "fovsim:posters/contour_map_*", "fovsim:posters/eye_chart_*", "fovsim:posters/flyer_*",
           "fovsim:posters/memo_*", "fovsim:posters/research_*", "fovsim:posters/roundel_*",
           "fovsim:posters/plate_1.jpg", "fovsim:posters/plate_3.jpg", "fovsim:posters/plate_5.jpg",
           "fovsim:posters/plate_7.jpg"]
