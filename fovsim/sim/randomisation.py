"""What varies between episodes besides the room itself."""

from fovsim.inputs.yaml_files import Settings


class Randomisation(Settings):
    pass
