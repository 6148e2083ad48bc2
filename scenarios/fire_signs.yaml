# The same room with a red target.
version: 1
extends: exit_signs
target: {image: "fovsim:signs/fire.png"}
