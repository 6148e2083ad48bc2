# Adds three signs that differ from the target by one word, and three that differ only in 1 cm print,
# which only the telephoto can read.
version: 1
extends: exit_signs
look_alikes: {images: ["fovsim:signs/exit_word_*", "fovsim:signs/exit_print_*"], count: 6}
