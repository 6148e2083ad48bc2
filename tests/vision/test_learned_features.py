import pickle
import sys

import cv2
import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.vision import Recognizer
from fovsim.vision.dinov2 import cuda, features, network, weights

NAMES = ["landscape_1", "chart_1", "event_1"]
PICTURES = np.stack(
    [
        cv2.resize(read_image(ASSETS / f"posters/{name}.jpg"), (168, 168), None, 0, 0, cv2.INTER_AREA)
        for name in NAMES
    ]
)
IMAGES, LABELS = [np.roll(each, shift, 1) for shift in (0, 5, 9) for each in PICTURES], NAMES * 3


def tiny_colours(pictures):
    return 1e-6 * pictures.mean(axis=(1, 2))


@pytest.fixture(scope="module")
def folder():
    for module in ("onnx", "onnxruntime", "safetensors"):
        pytest.importorskip(module)
    cached = pytest.importorskip("huggingface_hub").try_to_load_from_cache
    if not isinstance(cached(weights.REPOSITORY, weights.FILE, revision=weights.REVISION), str):
        pytest.skip("DINOv2 has not been downloaded. Train once with --features dinov2.")
    return weights.downloaded().parent


def test_dinov2_agrees_with_transformers(folder, monkeypatch):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    settings = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    peer = transformers.Dinov2Model.from_pretrained(folder, config=settings)
    pixels = (PICTURES[:2] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        expected = peer(torch.tensor(pixels).float().permute(0, 3, 1, 2)).last_hidden_state.numpy()
    expected = expected[:, [0, *(1 + network.OUTWARDS)]]
    quick, exact = features.describe(PICTURES[:2]), features.pooled(expected)
    assert ((quick * exact).sum(axis=1) / (exact**2).sum(axis=1) > 0.9).all()
    monkeypatch.setattr(network, "KEPT", {})
    tokens = network.forward(cuda.ArraySteps(np), weights.load_network(), network.patches(PICTURES[:1]))
    assert np.abs(tokens - expected[:1]).mean() < 0.01 * np.abs(tokens).mean()  # its GELU is approximate


def test_a_dinov2_model_names_pictures_and_remembers_its_folder(folder, tmp_path, monkeypatch):
    trained = Recognizer(features=folder).fit(IMAGES[:6], LABELS[:6])
    trained.save(tmp_path / "model.npz")
    monkeypatch.setattr(weights, "downloaded", None)
    loaded = pickle.loads(pickle.dumps(Recognizer.load(tmp_path / "model.npz")))
    result = loaded.recognize([*IMAGES[6:], read_image(ASSETS / "surfaces/floor_oak.jpg")])
    assert result.labels[:3].tolist() == NAMES and result.familiar.tolist() == [True] * 3 + [False]
    assert loaded.recognize(IMAGES[6:7]).familiarity[0] == pytest.approx(result.familiarity[0], rel=1e-4)


def test_the_download_is_pinned_and_announced_and_its_failure_explained(monkeypatch, caplog):
    hub, calls = pytest.importorskip("huggingface_hub"), []

    def fail(*arguments, **options):
        calls.append((*arguments, options["revision"]))
        raise OSError("No network.")

    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(hub, "hf_hub_download", fail)
    with pytest.raises(InputError, match=r"No network.*FOVSIM_DINOV2"):
        weights.downloaded()
    assert calls == [("facebook/dinov2-small", "model.safetensors", weights.REVISION)]
    assert "Downloading facebook/dinov2-small" in caplog.text


def test_missing_or_damaged_weights_and_a_missing_extra_are_explained(tmp_path, monkeypatch):
    pytest.importorskip("safetensors")
    with pytest.raises(InputError, match="no such file"):
        weights.load_network(str(tmp_path))
    (tmp_path / weights.FILE).write_bytes(b"version https://git-lfs")
    with pytest.raises(InputError, match="damaged"):
        weights.load_network(str(tmp_path))
    monkeypatch.setitem(sys.modules, "safetensors", None)
    with pytest.raises(InputError, match="extra 'learned'"):
        weights.load_network(str(tmp_path))


def test_a_function_comes_from_the_caller_and_never_from_the_file(tmp_path):
    Recognizer(features=tiny_colours).fit(IMAGES[:6], LABELS[:6]).save(path := tmp_path / "model.npz")
    assert Recognizer.load(path, features=tiny_colours).predict(IMAGES[6:]).tolist() == NAMES
    with pytest.raises(InputError, match=r"needs the features .*tiny_colours"):
        Recognizer.load(path)
    with pytest.raises(InputError, match="other vectors"):
        Recognizer.load(path, features=lambda pictures: 2 * tiny_colours(pictures))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "dino"}, "Unknown features"),
        ({"features": ""}, "Unknown features"),
        ({"features": "dinov2", "profile": "paper"}, "HMAX alone"),
        ({"features": lambda pictures: pictures}, "as many rows"),
        ({"features": lambda pictures: np.full((len(pictures), 2), np.nan)}, "finite"),
    ],
)
def test_unusable_features_are_explained(settings, message):
    with pytest.raises(InputError, match=message):
        Recognizer(**settings).fit(IMAGES, LABELS)
