"""PNG, JPEG and WebP pictures, traced. Strokes are in the picture's own pixels, turned as its EXIF says."""

import io
import struct
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.limits import MAX_JPEG_PIXELS, MAX_PICTURE_BYTES, MAX_PIXELS, THUMBNAIL_PIXELS
from sketchsql.tracing.pictures import trace_picture
from sketchsql.tracing.pixels import scaled, scaled_back

_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, struct.error)
_WHITE_ART = 0.98  # of what is opaque: if this much is nearly white, the art is meant for a dark ground
_NEARLY_WHITE = 216  # of 255


def read(data: bytes, reading: Reading) -> list[Drawing]:
    try:
        image, shape = _decoded(data)
    except TimeoutError:  # the caller's alarm, though it is an OSError
        raise
    except SketchError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:  # Pillow's own limit
        raise SketchError(f"the picture has too many pixels: {str(error).partition(',')[0]}") from None
    except UnidentifiedImageError:
        raise SketchError("the picture is damaged, or is not PNG, JPEG or WebP") from None
    except _DAMAGE as error:
        raise SketchError(f"the picture is damaged: {str(error)[:100]}") from None
    rgb = np.asarray(image)
    strokes = scaled_back(trace_picture(rgb), rgb.shape, shape)
    return [Drawing([Stroke(line.real, line.imag) for line in strokes], picture=_thumbnail(image))]


def _decoded(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """The picture in RGB, upright and no larger than is traced; and the rows and columns that it had."""
    image: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    width, height = image.size
    shrinks = image.format in ("JPEG", "MPO") and not image.info.get("progressive")  # while it is decoded
    if width * height > (limit := MAX_JPEG_PIXELS if shrinks else MAX_PIXELS):
        raise SketchError(f"the picture is {width:,} by {height:,}, which is past the limit of {limit:,} pixels")
    rows, columns = scaled((height, width), 1)
    image.draft(None, (int(0.9 * columns) + 1, int(0.9 * rows) + 1))
    image.load()
    orientation = 1
    with suppress(SyntaxError, ValueError, struct.error):  # damaged EXIF does not spoil the pixels
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if image.mode.startswith("I"):  # 16 bits of grey, which converting would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    if image.width > columns or image.height > rows:
        image = image.resize((columns, rows), Image.Resampling.BILINEAR, reducing_gap=1.5)
    image = Image.fromarray(np.asarray(_on_paper(image)))  # without the file's metadata
    if orientation in range(2, 9):
        image.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(image, in_place=True)
    return image, (width, height) if orientation in range(5, 9) else (height, width)


def _on_paper(image: Image.Image) -> Image.Image:
    if image.mode not in ("LA", "RGBA"):
        return image.convert("RGB")
    image = image.convert("RGBA")
    rgba = np.asarray(image)
    opaque = rgba[rgba[..., 3] > rgba[..., 3].max() // 2, :3]
    white = len(opaque) and np.mean(opaque > _NEARLY_WHITE) > _WHITE_ART and 2 * len(opaque) < 1.9 * rgba[..., 3].size
    return Image.alpha_composite(Image.new("RGBA", image.size, "black" if white else "white"), image).convert("RGB")


def _thumbnail(image: Image.Image) -> bytes | None:
    """Written anew, so that the place and camera in a photograph's EXIF are not stored."""
    image.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    file = io.BytesIO()
    image.save(file, "PNG" if image.getcolors(256) else "JPEG", quality=85)
    return file.getvalue() if file.tell() <= MAX_PICTURE_BYTES else None
