# Xu et al.'s room: 40 m², with an "emergency exit" poster about 3 m away on each of four different walls.
version: 1
target: {image: "fovsim:signs/exit.png", size: 0.20, count: 4, placement: sides}
