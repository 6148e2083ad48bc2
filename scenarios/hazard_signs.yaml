# The same room with a yellow target.
version: 1
extends: exit_signs
target: {image: "fovsim:signs/voltage.png"}
