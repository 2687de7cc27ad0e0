"""The ink blob, version 1. docs/file-format.md specifies it for readers in other languages."""

import math
import struct
import zlib
from itertools import pairwise

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets
from sketchsql.errors import SketchError
from sketchsql.limits import MAX_COORDINATE, MAX_POINTS, MAX_STROKES

MAGIC = b"SK\xff\x7f"  # a float32 NaN, so that no vector starts this way
VERSION = 1
DIGITS = 6  # decimal digits kept of a channel's extent: a millionth of the drawing is not visible
_EXACT_DIGITS = 15  # what a float64 holds
_FINEST = -300  # the smallest decimal exponent: its inverse must be finite
_COARSEST = 200  # the largest: no integer overflows by it, and ink is refused long before
_MODEST = math.log10(MAX_COORDINATE / 2**63)  # up to this exponent, no integer gives a value beyond the limit
_SIGNS = -(np.arange(256) & 1)  # for each lowest byte, all bits set if the step is negative
_HEADER = struct.Struct("<4sBBBII")  # magic, version, bytes in each integer, channels, strokes, points
_CHANNEL = struct.Struct("<hqq")  # decimal exponent, unit, first value


def encode(channels: Floats, lengths: Ints, counts: Ints) -> list[bytes]:
    """A blob for each of several drawings, which have `counts` strokes each.

    `channels`, (4, points), is their x, y, time and pressure, NaN where a stroke has none; `lengths` is (strokes,).
    """
    known, strokes = ~np.isnan(channels), offsets(counts)
    has = known[:, offsets(lengths)[:-1]]
    heads = lengths * 4 + has[2] + 2 * has[3]
    sizes = np.add.reduceat(has * lengths, strokes[:-1], axis=1)  # (4, drawings): the values in each channel
    steps, scales = _steps(channels[known], sizes[sizes > 0])
    ends = sizes.cumsum().reshape(4, -1).T.tolist()
    blobs = []
    for (first, last), own_sizes, own_ends in zip(pairwise(strokes.tolist()), sizes.T.tolist(), ends, strict=True):
        spans = [(end - size, end) for size, end in zip(own_sizes, own_ends, strict=True) if size]
        stream = np.concatenate([heads[first:last], *(steps[start + 1 : end] for start, end in spans)], dtype="<i8")
        width = (int(stream[stream.argmax()]).bit_length() + 7) // 8
        # Like bytes stand together, so the high ones, nearly all zero, cost almost nothing.
        planes = stream.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes()
        header = _HEADER.pack(MAGIC, VERSION, width, len(spans), last - first, own_sizes[0])
        blobs.append(header + _deflated(b"".join([scales[start] for start, _ in spans]) + planes))
    return blobs


def _steps(values: Floats, sizes: Ints) -> tuple[Ints, dict[int, bytes]]:
    """Channels, end to end, as whole steps with the sign in the lowest bit; and their scales, by where they start."""
    starts = offsets(sizes)[:-1]
    lows, highs = np.minimum.reduceat(values, starts).tolist(), np.maximum.reduceat(values, starts).tolist()
    exponents = list(map(_exponent, lows, highs, strict=True))
    scaled = values * np.array([10.0 ** max(-exponent, 0) for exponent in exponents]).repeat(sizes)
    if max(exponents) > 0:
        scaled /= np.array([10.0 ** max(exponent, 0) for exponent in exponents]).repeat(sizes)
    grid = np.rint(scaled).astype(np.int64)
    steps = np.empty_like(grid)
    np.subtract(grid[1:], grid[:-1], out=steps[1:])
    steps[starts] = 0
    units = np.maximum(np.gcd.reduceat(steps, starts), 1)
    steps //= units.repeat(sizes)
    scales = map(_CHANNEL.pack, exponents, units.tolist(), grid[starts].tolist(), strict=True)
    return (steps << 1) ^ (steps >> 63), dict(zip(starts.tolist(), scales, strict=True))


def _deflated(body: bytes) -> bytes:
    """Clearing zlib's usual tables would take longer than packing a small drawing."""
    packer = zlib.compressobj(1, wbits=12, memLevel=5) if len(body) < 2**12 else zlib.compressobj(1)
    return packer.compress(body) + packer.flush()


def decode(blob: bytes) -> tuple[Floats, Ints]:
    """The inverse of `encode`."""
    if not blob.startswith(MAGIC):
        raise SketchError("the blob is not ink")
    try:
        return _decode(blob)
    except (ValueError, OverflowError, struct.error, zlib.error) as error:
        raise SketchError(f"the ink blob is damaged: {error}") from None


def _decode(blob: bytes) -> tuple[Floats, Ints]:
    _, version, width, count, strokes, points = _HEADER.unpack_from(blob)
    if version != VERSION:
        raise SketchError(f"the ink blob is version {version}; this sketchsql reads version {VERSION}")
    if not (0 < strokes <= min(points, MAX_STROKES) and points <= MAX_POINTS and 0 < width <= 8):
        raise ValueError("its header is out of range")
    inflater, start = zlib.decompressobj(), count * _CHANNEL.size
    body = inflater.decompress(blob[_HEADER.size :], width * (strokes + 4 * points) + 4 * _CHANNEL.size)
    if not inflater.eof or inflater.unused_data:
        raise ValueError("its length is wrong")
    planes = np.frombuffer(body, np.uint8, offset=start).reshape(width, -1)
    stream = planes[-1].astype(np.int64)
    for plane in range(width - 2, -1, -1):
        stream <<= 8
        stream |= planes[plane]
    heads = stream[:strokes].tolist()
    lengths = [head >> 2 for head in heads]
    if min(lengths) < 1 or sum(lengths) != points:
        raise ValueError("its strokes do not add up")
    stream >>= 1
    stream ^= _SIGNS.take(planes[0])
    channels, at = np.empty((4, points)), strokes - 1
    channels[2:] = np.nan
    scales = _CHANNEL.iter_unpack(body[:start])
    for (row, where, size), (exponent, unit, first) in zip(_rows(heads, lengths, points), scales, strict=True):
        if not _FINEST <= exponent <= _COARSEST:
            raise ValueError("its scale is out of range")
        if at + size > len(stream):
            raise ValueError("its channels do not add up")
        channels[row, where] = _values(stream[at : at + size], exponent, unit, first)
        at += size - 1
        if exponent > _MODEST:
            check_range(channels[row])
    if at != len(stream) - 1:
        raise ValueError("its channels do not add up")
    return channels, np.array(lengths)


def _values(steps: Ints, exponent: int, unit: int, first: int) -> Floats | Ints:
    """(first + unit × the sum of the steps so far) × 10^exponent. `steps` is used up; its first is no step."""
    power = 10 ** abs(exponent)
    if exponent < 0 and not (unit % power or first % power):  # whole numbers, which need no more than a sum
        exponent, unit, first = 0, unit // power, first // power
    if unit != 1:
        steps *= unit
    steps[0] = first
    sums: Ints = np.add.accumulate(steps)
    # Dividing by an exact power gives back the very float that a short decimal names.
    return sums if not exponent else sums * 10.0**exponent if exponent > 0 else sums / 10.0**-exponent


def check_range(values: Floats) -> None:
    if np.fmax.reduce(np.abs(values), axis=None) > MAX_COORDINATE:
        raise SketchError(f"the ink has a value beyond the limit of {MAX_COORDINATE:g}")


def _rows(heads: list[int], lengths: list[int], points: int) -> list[tuple[int, slice | Bools, int]]:
    """The channels that are stored, each with the points that have it, and their number."""
    rows: list[tuple[int, slice | Bools, int]] = [(0, slice(None), points), (1, slice(None), points)]
    for row, bit in ((2, 1), (3, 2)):
        if all(has := [head & bit for head in heads]):
            rows.append((row, slice(None), points))
        elif any(has):
            where = np.array(has, bool).repeat(lengths)
            rows.append((row, where, int(where.sum())))
    return rows


def _exponent(low: float, high: float) -> int:
    """The power of ten that values are rounded to. It is at most 0 where it can be, so whole numbers are exact."""
    magnitude = max(-low, high)
    if magnitude == 0:
        return 0
    # The allowance keeps an extent that rounding has left at a power of ten from being rounded again.
    wanted = math.ceil(math.log10(high - low) - 1e-7) - DIGITS if high > low else _FINEST
    return max(min(wanted, 0), math.ceil(math.log10(magnitude)) - _EXACT_DIGITS, _FINEST)
