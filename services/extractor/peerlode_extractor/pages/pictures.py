"""Images: what the page says of one, and what its pixels show."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

MOST_PIXELS = 50_000_000
_BACKGROUND = re.compile(r"""url\(\s*["']?([^"')]{1,500})""")
_SIZE = {side: re.compile(rf"(?<![\w-])(?:max-)?{side}\s*:\s*(\d{{1,5}})px") for side in ("width", "height")}
_PIXELS = re.compile(r"\s*([0-9]{1,5})(?:\.\d*)?\s*(?:px)?\s*")
_FORMATS = {"jpg": "jpeg", "jpeg": "jpeg", "png": "png", "gif": "gif", "webp": "webp", "svg": "svg"}


class Pixels(NamedTuple):
    width: int
    height: int
    format: str
    colours: int  # in a copy of at most 320 by 320
    bits: int  # a pixel
    faces: int


@dataclass(slots=True)
class Image:
    src: str
    alt: str = ""
    width: int = 0  # as declared; 0 if it is not
    height: int = 0
    own_hints: frozenset[str] = frozenset()
    hints: frozenset[str] = frozenset()  # those of the elements around it too
    href: str | None = None
    pixels: Pixels | None = None

    @property
    def path(self) -> str:
        return self.src.partition("?")[0].lower()

    @property
    def filename(self) -> str:
        return self.path.rpartition("/")[2].rsplit(".", 1)[0]

    @property
    def format(self) -> str:
        return self.pixels.format if self.pixels else _FORMATS.get(self.path.rpartition(".")[2], "other")

    @property
    def size(self) -> tuple[int, int]:
        is_declared = self.width and self.height
        return self.pixels[:2] if self.pixels and not is_declared else (self.width, self.height)


def image_of(
    attributes: Mapping[str, str | None], own_hints: frozenset[str], hints: frozenset[str], href: str | None
) -> Image:
    css = attributes.get("style") or ""
    sources = [attributes.get(name) or "" for name in ("data-src", "data-lazy-src", "data-original", "src")]
    sources += (attributes.get("srcset") or "").split()[:1] + _BACKGROUND.findall(css)
    src = next((source.strip() for source in sources if source and not source.startswith("data:")), "")
    sizes = (pattern.search(css) or _PIXELS.fullmatch(attributes.get(side) or "") for side, pattern in _SIZE.items())
    width, height = (int(size[1]) if size else 0 for size in sizes)
    alt = attributes.get("alt") or attributes.get("title") or ""
    return Image(src if len(src) < 2000 else "", alt[:200], width, height, own_hints, hints, href)


def pixels_of(body: bytes) -> Pixels | None:
    """None if the bytes are no image that browsers show, or too large a one."""
    import cv2
    import numpy as np
    from PIL import Image as Pillow
    from PIL import ImageOps

    try:
        with Pillow.open(io.BytesIO(body), formats=("JPEG", "PNG", "GIF", "WEBP")) as image:
            (width, height), kind, bands = image.size, (image.format or "").lower(), len(image.getbands())
            if width * height > MOST_PIXELS:
                return None
            image.thumbnail((320, 320), Pillow.Resampling.NEAREST)
            small = ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError):
        return None
    detector = cv2.CascadeClassifier(str(Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"))
    faces = detector.detectMultiScale(np.asarray(small.convert("L")), scaleFactor=1.15, minNeighbors=3)
    colours = len(small.getcolors(320 * 320) or ())
    return Pixels(width, height, _FORMATS.get(kind, "jpeg"), colours, 8 * bands, len(faces))
