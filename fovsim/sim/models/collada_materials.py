"""The common profile of a COLLADA file's effects, as exporters write it."""

from dataclasses import replace
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from fovsim.sim.models.mesh import Material, Picture, Unsupported

_WRAPS = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_SHADERS = ("lambert", "phong", "blinn", "constant")


def is_two_sided(element: Element) -> bool:
    return any((flag.text or "").strip() in ("1", "true") for flag in element.iter("double_sided"))


def image_name(image: Element) -> str:
    """Version 1.5 puts it in a <ref>."""
    return (image.findtext("init_from/ref") or image.findtext("init_from") or "").strip()


class Materials:
    def __init__(self, root: Element) -> None:
        # Apart, since exporters give an image and its material one id.
        self._materials, self._effects, self._images = (
            {element.get("id"): element for element in root.iter(tag)}
            for tag in ("material", "effect", "image")
        )
        self._material = cache(self._read)

    def bound(self, symbol: str | None, binding: Any) -> tuple[Material, str | None]:
        """The material that an <instance_material> gives a symbol, and which coordinates it uses."""
        material, semantic = self._material(symbol if binding is None else binding.get("target", "")[1:])
        inputs = () if binding is None else binding
        return material, next(
            (each.get("input_set") for each in inputs if each.get("semantic") == semantic), None
        )

    def _read(self, name: str | None) -> tuple[Material, str]:
        element = self._materials.get(name, Element("material"))
        effect = self._effects.get(
            next((each.get("url", "")[1:] for each in element.iter("instance_effect")), "")
        )
        if effect is None:
            return Material(), ""
        name = element.get("name") or str(name)
        shaders = [each for each in effect.iterfind("profile_COMMON/technique/*") if each.tag in _SHADERS]
        if not shaders and effect.find("profile_COMMON") is None:
            raise Unsupported(f"has only a shader for the material '{name}'. Export it with common materials")
        shader = shaders[0] if shaders else Element("lambert")
        params = {each.get("sid"): each for each in effect.iter("newparam")}
        material, semantic = Material(name, two_sided=is_two_sided(effect)), ""
        for slot in ("diffuse", "emission"):  # an unlit material has only the second
            if (texture := shader.find(f"{slot}/texture")) is not None:
                material = replace(material, colour=None, picture=self._picture(texture, params))
                semantic = texture.get("texcoord", "")
                break
            if values := _values(shader, slot, params):
                is_glow = slot == "emission"
                if any(values[:3]) or not is_glow:
                    material = replace(material, colour=tuple(np.resize(values, 3).clip(0, 1).tolist()))
                if any(values[:3]):
                    break
        return self._with_opacity(material, shader, params), semantic

    def _with_opacity(self, material: Material, shader: Element, params: dict) -> Material:
        """Exporters disagree on which end is clear, so a <transparency> that would hide it all is ignored."""
        if (transparent := shader.find("transparent")) is None:
            return material
        mode = transparent.get("opaque", "A_ONE")
        if (texture := transparent.find("texture")) is not None:
            mask = self._picture(texture, params)
            channel = {"RGB_ZERO": "d", "RGB_ONE": "l"}.get(mode, "a")
            return replace(material, mask=mask and replace(mask, channel=channel))
        colour = [*_values(shader, "transparent", params), 1, 1, 1, 1]
        (factor, *_) = _values(shader, "transparency", params) or [1]
        share = float(np.mean(colour[:3])) if mode.startswith("RGB") else colour[3]
        opacity = share * factor if mode.endswith("ONE") else 1 - share * factor
        is_meant = opacity > 0 or (mode == "A_ONE" and factor > 0)
        return replace(material, opacity=min(opacity, 1.0)) if is_meant else material

    def _picture(self, texture: Element, params: dict) -> Picture | None:
        """A <texture> leads to its image through a sampler and a surface, either of which may be left out."""
        name = texture.get("texture", "")
        sampler = params.get(name, texture)
        for _ in range(2):
            if (param := params.get(name)) is not None:
                urls = (each.get("url", "")[1:] for each in param.iter("instance_image"))
                name = (
                    param.findtext("*/source") or param.findtext("*/init_from") or next(urls, name)
                ).strip()
        if (image := self._images.get(name)) is None:
            raise Unsupported(
                f"names the image '{name[:100]}', which it does not have. Export it with textures"
            )

        def option(tag: str, default: float) -> float:
            """Maya's, which most exporters write."""
            text = (texture.findtext(f".//{tag}") or str(default)).strip().lower()
            return float({"true": "1", "false": "0"}.get(text, text.replace(",", ".")))

        def wrap(axis: str, letter: str) -> str:
            maya = (
                "mirror" if option(f"mirror{axis}", 0) else "repeat" if option(f"wrap{axis}", 1) else "clamp"
            )
            return _WRAPS.get((sampler.findtext(f"*/wrap_{letter}") or "").strip(), maya)

        if option("rotateUV", 0):
            raise Unsupported("turns a texture by <rotateUV>, which is not supported. Bake that into the UVs")
        digits = image.findtext("data") or image.findtext("init_from/hex")
        if not (digits or image_name(image)):
            return None
        return Picture(
            name if digits else image_name(image),
            np.frombuffer(bytes.fromhex(digits), np.uint8) if digits else None,
            (wrap("U", "s"), wrap("V", "t")),
            (option("repeatU", 1), option("repeatV", 1)),
            (option("offsetU", 0), option("offsetV", 0)),
        )


def _values(shader: Element, slot: str, params: dict) -> list[float]:
    """A colour or a number, given in place or through a <param>."""
    for value in shader.iterfind(f"{slot}/*"):
        for each in params.get(value.get("ref"), ()) if value.tag == "param" else [value]:
            if each.tag == "color" or each.tag.startswith("float"):
                return np.nan_to_num([float(word) for word in (each.text or "").split()]).tolist()
    return []
