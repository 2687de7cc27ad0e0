"""Embeddings as a byte for each dimension, and the angles between such codes."""

import numkong
import numpy as np

from sketchsql.arrays import Floats
from sketchsql.errors import DamageError
from sketchsql.index.vectors import Vectors
from sketchsql.shape import DIMENSIONS

ENTRY = np.dtype([("id", "<i8"), ("scale", "<f4"), ("codes", "i1", DIMENSIONS)])
type Entries = np.ndarray  # (n,) of ENTRY
type Codes = np.ndarray  # int8 (n, dimensions)

_PEAKS = np.arange(64, 129, dtype=np.float32)  # every whole number up to 128 has a multiple among these
_WHOLE = 1e-5  # the most that float32 leaves of the squares by which whole numbers miss being whole
_BLOCK = 16  # vectors tried against every peak at once: they stay in the processor's cache


def encode(vectors: Vectors) -> Entries:
    """Each vector's codes, and the scale that gives them a length of 1.

    The network's last layer gives bytes, which the graph scales to a length of 1. These are those bytes again, so
    nothing is lost. They are found by trying each size that the largest of them could have.
    """
    largest = np.abs(vectors.values).max(axis=1, keepdims=True)
    if not (largest > 1e-6).all():
        raise DamageError("a stored vector is zero")
    shares, peaks = vectors.values / largest, np.empty_like(largest)
    for at in range(0, len(shares), _BLOCK):
        misses = shares[at : at + _BLOCK, None] * _PEAKS[:, None]
        misses -= np.rint(misses)
        peaks[at : at + _BLOCK, 0] = _PEAKS[np.maximum(np.einsum("ijk,ijk->ij", misses, misses), _WHOLE).argmin(axis=1)]
    codes = np.minimum(np.rint(shares * peaks), 127).astype(np.int16)
    codes //= np.gcd.reduce(codes, axis=1, keepdims=True)
    entries = np.empty(len(codes), ENTRY)
    entries["id"], entries["codes"], entries["scale"] = vectors.ids, codes, 1 / np.linalg.norm(codes, axis=1)
    return entries


def decode(entries: Entries) -> Floats:
    """The vectors, by the graph's own arithmetic, so that they have the very bits that it gave."""
    values: Floats = entries["codes"].astype(np.float32)
    values /= np.sqrt(np.maximum(np.vecdot(values, values), 1))[:, None]
    return values


def rounded(directions: Floats) -> Codes:
    """Codes that point nearly the same ways as any (n, dimensions)."""
    directions = directions + 1e-30  # so that zero has a direction too
    largest = np.maximum.reduce(np.abs(directions), axis=1, keepdims=True)
    return np.asarray(np.rint(directions * (127 / largest)).astype(np.int8))


def pack(codes: Codes) -> numkong.PackedMatrix:
    """Codes, laid out for the processor's vector instructions."""
    return numkong.dots_pack(codes)


def apart(directions: Codes, packs: list[numkong.PackedMatrix]) -> Floats:
    """(directions, codes of all the packs): 1 − the cosine of each pair, or half the square of their distance."""
    return np.concatenate([numkong.angulars_packed(directions, one) for one in packs], axis=1)
