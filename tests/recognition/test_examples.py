import numpy as np
import pytest

from fovsim.envs.training.examples import train_recognizer
from fovsim.inputs.errors import InputError


@pytest.mark.parametrize(
    ("examples", "message"),
    [({}, "1 to 100 classes"), ({"mug": []}, "at least one"), ({"background": [np.zeros((9, 9))]}, "Rename")],
)
def test_unusable_examples_are_explained(examples, message):
    with pytest.raises(InputError, match=message):
        train_recognizer(examples)
