"""PNG, JPEG and WebP pictures, traced. Strokes are in the picture's pixels, the right way up."""

import io

import numpy as np
from PIL import Image, ImageOps

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.tracing.paper import trace_picture


def read(data: bytes, reading: Reading) -> list[Drawing]:
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SketchError(f"the picture is damaged: {error}") from None
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    width = image.width
    image.thumbnail((2048, 2048))
    strokes = [points * (width / image.width) for points in trace_picture(np.asarray(image, np.float32) / 255)]
    return [Drawing([Stroke(points.real, points.imag) for points in strokes])]
