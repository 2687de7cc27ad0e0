"""Simulated photographs of ink on paper, and a measure of how well strokes agree with what was drawn."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import KDTree

from sketchsql.tracing.polylines import subdivided

_RING = np.exp(2j * np.pi * np.linspace(0, 1, 60))
SYMBOLS = [  # each within 1 of the origin
    [_RING, np.array([-0.5, 0.5]) + 0j, np.array([-0.5j, 0.5j])],
    [np.array([-1 - 0.6j, 1 - 0.6j, 1 + 0.6j, -1 + 0.6j, -1 - 0.6j]), np.array([-1 - 0.6j, 0.1j, 1 - 0.6j])],
    [np.array([-1, -1j, 1, 1j, -1]), 0.3 * _RING],
    [np.linspace(-1, 1, 40) + 0.5j * np.sin(np.linspace(0, 9, 40))],
]


def page_of_symbols(width, height, radius):
    across, down = (np.arange(0.2 * side + radius, 0.8 * side - radius + 1, 3 * radius) for side in (width, height))
    places = (across + 1j * down[:, None]).ravel()
    return [line * radius + place for n, place in enumerate(places) for line in SYMBOLS[n % len(SYMBOLS)]]


def photograph(lines, size, pen=4, ink=0.8, pencil=False, squares=0, tilt=0, shadow=0, desk=False, seed=0):
    """`ink` is the lines' darkness, `squares` the ruling's pitch, and `tilt` the sheet's, in degrees."""
    rng, (width, height) = np.random.default_rng(seed), size
    middle, turn = complex(width, height) / 2, np.exp(1j * np.radians(tilt))

    def seen(points):  # turned, and in perspective
        points = np.asarray(points) * turn
        return points / (1 + 0.08 * points.imag / height) + middle

    def layer(strokes, thickness):
        image = Image.new("L", size)
        for stroke in strokes:
            ImageDraw.Draw(image).line([(p.real, p.imag) for p in stroke], 255, round(thickness), "curve")
        return np.asarray(image, np.float32) / 255

    def noise(grain):
        coarse = rng.standard_normal((height // grain + 2, width // grain + 2), np.float32)
        return np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BILINEAR))

    grey = 0.88 * (1 - layer(lines, pen) * (ink * (1 + 0.35 * noise(2)).clip(0, 1.5) if pencil else ink))
    if squares:
        places, ends = np.arange(-max(size), max(size), squares), np.array([-1, 1]) * max(size)
        rules = [seen(way * (ends + 1j * place)) for way in (1, 1j) for place in places]
        grey *= 1 - 0.22 * layer(rules, max(pen * 0.6, 1))
    if desk:
        corners = seen(np.array([-1, 1, 1, -1]) * 0.42 * width + np.array([-1j, -1j, 1j, 1j]) * 0.42 * height)
        sheet = Image.new("1", size)
        ImageDraw.Draw(sheet).polygon([(p.real, p.imag) for p in corners], 1)
        grey = np.where(sheet, grey, 0.35 + 0.08 * noise(3 * pen))
    x, y = np.arange(width, dtype=np.float32) / width, np.arange(height, dtype=np.float32)[:, None] / height
    grey *= (1 - 0.25 * x) * (1 - shadow / (1 + np.exp(-40 * (x + 0.6 * y - 0.85))))
    grey += 0.015 * noise(1)
    channels = [Image.fromarray((grey.clip(0, 1) * tint).astype(np.uint8)) for tint in (255, 245, 225)]
    return Image.merge("RGB", channels).filter(ImageFilter.GaussianBlur(pen / 5))


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def lines_of(drawing):
    return [np.asarray(stroke.x) + 1j * np.asarray(stroke.y) for stroke in drawing.strokes]


def agreement(found, drawn, within):
    """The lesser of two shares: of what was drawn that was found, and of what was found that was drawn."""
    one, other = (
        np.concatenate([subdivided(np.asarray(line, complex), within / 4)[0] for line in lines])
        .view(float)
        .reshape(-1, 2)
        for lines in (found, drawn)
    )
    return min(np.mean(KDTree(a).query(b)[0] <= within) for a, b in ((one, other), (other, one)))
