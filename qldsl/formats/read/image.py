"""Images as maps, a cell to a pixel. Alone, an image is black for obstacles and white for floor."""

import io
import re
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.formats.read.grids import check_size
from qldsl.formats.read.reading import Given, Misread
from qldsl.model.rows import Mask
from qldsl.support import limits
from qldsl.support.extras import require
from qldsl.syntax import statements as st

_KINDS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF")  # others, such as EPS, would run a program
_WHITE = 206
"""The darkest floor. ROS paints unknown space 205, which must not pass for floor."""
_TINT = 64


class Pixels(NamedTuple):
    colours: NDArray[np.uint8]
    """Rows × columns × red, green and blue."""
    alpha: NDArray[np.uint8]

    @property
    def brightness(self) -> NDArray[np.uint16]:
        """The sum of the three colours, from 0 to 765."""
        red, green, blue = np.moveaxis(self.colours, 2, 0)
        return red.astype(np.uint16) + green + blue


def read(given: Given) -> list[st.Statement]:
    pixels = decode_image(given.data)
    clear = pixels.alpha < 128  # it shows the page, which is white
    red, green, blue = np.moveaxis(pixels.colours, 2, 0)
    tint = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    if (coloured := (tint > _TINT) & ~clear).any():
        y, x = np.unravel_index(coloured.argmax(), coloured.shape)
        hint = "paint it black or white, and give the ends with `--from` and `--to`"
        raise Misread(f"the pixel at ({x}, {y}) is coloured, so it may be floor or an obstacle", hint)
    free = clear | (pixels.brightness >= 3 * _WHITE)
    if not free.any():
        raise Misread("this image has no white pixel, so no floor", "paint the floor white and obstacles black")
    return [drawn(free)]


def drawn(free: Mask) -> st.Map:
    tiles = np.where(free, np.uint8(ord(".")), np.uint8(ord("#")))
    return st.Map([row.tobytes().decode() for row in tiles])


def decode_image(data: bytes) -> Pixels:
    """No error quotes the data: it may be any file that a stranger's map names."""
    pillow = require("PIL.Image", "images", "reading an image")
    try:
        with warnings.catch_warnings(action="ignore"), pillow.open(io.BytesIO(data), formats=_KINDS) as image:
            check_size(*image.size)  # from the header, before any pixel is decoded
            return _pixels(image)
    except pillow.DecompressionBombError as error:
        size = f"{int(found[0]):,}" if (found := re.search(r"\d{1,99}", str(error))) else "too many"
        message = f"this image has {size} pixels, past the limit of {limits.STATES:,}"
        raise Misread(message, "crop it, or scale it down") from None
    except pillow.UnidentifiedImageError:
        raise Misread("this is no image, or its header is damaged", "save it as PNG or PGM") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, OverflowError):
        raise Misread("this image is damaged or cut short", "copy it again, or save it anew") from None


def _pixels(image: Any) -> Pixels:
    if image.mode.startswith("I"):  # 16 bits of grey, which Pillow's conversion would clip
        grey = (np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8)
        return Pixels(np.broadcast_to(grey[..., None], (*grey.shape, 3)), np.full_like(grey, 255))
    channels = np.asarray(image.convert("RGBA"))
    return Pixels(channels[..., :3], channels[..., 3])
