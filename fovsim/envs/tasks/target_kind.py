"""Whether `--target` means flat signs or objects, where the user has not said."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.scenario.object_targets import MAX_EXAMPLES, meshes_of
from fovsim.sim.scenario.samples import gather_samples
from fovsim.sim.scenario.schema import Scenario

_FEWEST_VIEWS = 3
_MOST_COMPARED, _REFERENCES, _SIDE = 9, 3, 640


def are_objects(target: Any, scenario: Scenario, has_head: bool) -> bool:
    """True if any target is a mesh, or if each is three photographs or more that show no one flat face.

    A generated room cannot hold an object made from photographs. So there they are signs to hang, unless the
    room has objects of their labels.
    """
    examples = gather_samples(target, MAX_EXAMPLES)
    if meshes_of(examples):
        return True
    if not (has_head or scenario.world or set(examples) <= set(scenario.classes)):
        return False
    files = [[each for each in sources if isinstance(each, Path)] for sources in examples.values()]
    return min(map(len, files)) >= _FEWEST_VIEWS and not any(map(show_one_face, files))


def show_one_face(files: Sequence[Path]) -> bool:
    """Whether one of the pictures is found, as a plane, in more than half of the others."""
    from fovsim.vision.sift.verifier import SiftVerifier  # only a folder of pictures needs it

    pictures = [read_image(file, _SIDE) for file in files[:: -(-len(files) // _MOST_COMPARED)]]
    for reference in pictures[:: -(-len(pictures) // _REFERENCES)]:
        try:
            verifier = SiftVerifier(reference)
        except InputError:  # too plain to be a sign's sample
            continue
        found = [verifier.verify(other).found for other in pictures if other is not reference]
        if 2 * sum(found) > len(found):
            return True
    return False
