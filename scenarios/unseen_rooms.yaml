# For testing what was learnt in training_rooms: the same task, among the other posters and surfaces.
version: 1
extends: training_rooms
room:
  walls: ["fovsim:surfaces/wall_plaster_sage.jpg", "fovsim:surfaces/wall_plaster_sand.jpg",
          "fovsim:surfaces/wall_paper_trellis.jpg", "fovsim:surfaces/wall_brick_*",
          "fovsim:surfaces/wall_concrete.jpg"]
  floor: ["fovsim:surfaces/floor_linoleum.jpg", "fovsim:surfaces/floor_walnut.jpg"]
  ceiling: ["fovsim:surfaces/ceiling_perforated.jpg"]
distractors:
  images: ["fovsim:posters/event_*", "fovsim:posters/floor_plan_*", "fovsim:posters/landscape_*",
           "fovsim:posters/menu_*", "fovsim:posters/metro_map_*", "fovsim:posters/rota_*",
           "fovsim:posters/star_map_*", "fovsim:posters/street_map_*", "fovsim:posters/test_card_*",
           "fovsim:posters/timetable_*", "fovsim:posters/plate_2.jpg", "fovsim:posters/plate_4.jpg",
           "fovsim:posters/plate_6.jpg", "fovsim:posters/plate_8.jpg"]
