from pathlib import Path

import numpy as np

from fovsim.vision import IttiKoch

PHOTO = Path(__file__).parents[2] / "assets/posters/landscape_1.jpg"


def test_the_manuals_example(cuda, doc_examples):
    examples = doc_examples("docs/vision.md", "python", {'"photo.jpg"': repr(str(PHOTO))})
    [example] = [each for each in examples if "import cupy" in each]
    exec(example, names := {})
    np.testing.assert_allclose(names["maps"].get(), [IttiKoch()(PHOTO)], atol=1e-3)
