"""A model's pictures, as textures and as masks. They are read as stored, as model viewers read them."""

from pathlib import Path
from weakref import WeakValueDictionary

import cv2
import numpy as np
from PIL import Image

from fovsim.inputs import images
from fovsim.inputs.array_cache import Entry, array_digest, cached_arrays, code_digest, file_digest
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh import Picture
from fovsim.sim.models.textures import SKIN_SIDE, Colour, Texture, decoders_version, mipmaps, multiplied

_MASK_SIDE = 1024
_BLOCKY_SIDE = 512
_BYTES = np.arange(256, dtype=np.uint8).reshape(256, 1, 1)
_in_use: WeakValueDictionary[str, Texture] = WeakValueDictionary()


class Skin:
    """A picture that has been found. Along an axis where it is `mirrored`, its reflection is joined to it."""

    def __init__(self, picture: Picture, naming_file: Path) -> None:
        self.picture = picture
        if picture.data is None:
            self.file = find_named(picture.name, naming_file)
            images.check_file(self.file)
            self._name, digest = str(self.file), file_digest(self.file)
        else:
            self.file = naming_file
            self._name, digest = f"{naming_file}: {picture.name}", array_digest(picture.data)
        self.key = (
            digest,
            picture.levels,
            picture.blocky,
            picture.channel,
            decoders_version(),
            code_digest(__file__),
        )

    def texture(
        self, tint: Colour, linear: bool, tiled: tuple[bool, ...], mirrored: tuple[bool, ...], is_cut: bool
    ) -> Texture:
        """If it `is_cut` by its own alpha, its clear texels must not colour the edges."""

        def decode() -> Entry:
            rgb, alpha = self._decode()
            rgb = self._levelled(_reduced(rgb, SKIN_SIDE))
            if is_cut and alpha is not None:
                rgb = _bled(rgb, _reduced(alpha, SKIN_SIDE))
            return None, mipmaps(
                self._laid_out(cv2.LUT(rgb, multiplied(_BYTES, np.array(tint), linear)), mirrored), tiled
            )

        key = "skin", self.key, tint, linear, tiled, mirrored, is_cut
        if (texture := _in_use.get(repr(key))) is None:
            texture = _in_use[repr(key)] = Texture(cached_arrays(key, decode)[1], tiled)
        return texture

    def mask(self, mirrored: tuple[bool, ...]) -> np.ndarray:
        rgb, values = self._decode()
        if (channel := self.picture.channel) in "rgb":
            values = rgb[..., "rgb".index(channel)]
        elif values is None:
            grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
            values = {"l": grey, "d": 255 - grey, "a": np.full((1, 1), 255, np.uint8)}[channel]
        return self._laid_out(self._levelled(_reduced(values, _MASK_SIDE)), mirrored)

    def _decode(self) -> tuple[np.ndarray, np.ndarray | None]:
        data = None if self.picture.data is None else self.picture.data.tobytes()
        with images.opened_image(self._name, data) as picture:
            if picture.has_transparency_data:
                rgba = np.asarray(picture.convert("RGBA"))
                return np.ascontiguousarray(rgba[..., :3]), rgba[..., 3] if rgba[..., 3].min() < 255 else None
            untagged = picture.copy()
            untagged.info = {}  # texture coordinates take no account of an EXIF turn
            return images.as_rgb(untagged), None

    def _levelled(self, image: np.ndarray) -> np.ndarray:
        base, gain = self.picture.levels
        return cv2.LUT(image, np.rint(255 * base + gain * np.arange(256)).clip(0, 255).astype(np.uint8))

    def _laid_out(self, image: np.ndarray, mirrored: tuple[bool, ...]) -> np.ndarray:
        if self.picture.blocky and (times := _BLOCKY_SIDE // max(image.shape[:2])) > 1:
            image = image.repeat(times, 0).repeat(times, 1)
        if mirrored[0]:
            image = np.hstack([image, image[:, ::-1]])
        return np.vstack([image[::-1], image]) if mirrored[1] else image


def _reduced(image: np.ndarray, side: int) -> np.ndarray:
    if max(image.shape) <= side:
        return image
    picture = Image.fromarray(image)
    picture.thumbnail((side, side))
    return np.asarray(picture)


def _bled(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Clear texels take the colour of the solid ones nearest to them."""
    is_clear = alpha < min(128, alpha.max())
    nearest = cv2.distanceTransformWithLabels(
        is_clear.astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return rgb[~is_clear][nearest - 1]
