import numpy as np

from fovsim.vision import Recognizer
from fovsim.vision.dinov2 import cuda as gpu
from fovsim.vision.dinov2.network import WIDTH, Layer, Linear, Network, Norm, forward, patches


def test_the_network_gives_the_same_tokens_as_on_the_host(cuda):
    rng = np.random.default_rng(0)

    def linear(inputs, outputs):
        return Linear(
            *(rng.standard_normal(shape, np.float32) / inputs for shape in ((inputs, outputs), outputs))
        )

    norm = Norm(*rng.random((2, WIDTH), np.float32))
    layer = Layer(
        norm, linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH), norm, linear(WIDTH, 8), linear(8, WIDTH)
    )
    network, cut = (
        Network(linear(588, WIDTH), [layer] * 4, norm),
        patches(rng.integers(256, size=(2, 168, 168, 3))),
    )
    np.testing.assert_allclose(gpu.runner(network)(cut), forward(gpu.ArraySteps(np), network, cut), atol=1e-3)


def test_a_function_gets_its_pictures_on_the_gpu(cuda):
    def colours(pictures):
        assert isinstance(pictures, cuda.ndarray)
        return pictures.mean(axis=(1, 2))

    images = [np.full((20, 20, 3), level, np.uint8) for level in (10, 20, 200, 210)]
    assert Recognizer(device="cuda", features=colours).fit(images, [0, 0, 1, 1]).predict(images[2:]).all()
