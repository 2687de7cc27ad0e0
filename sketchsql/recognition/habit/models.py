"""The stroke classifier as bytes, and the one that ships with the package."""

import io
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.errors import SketchError
from sketchsql.recognition.habit.svm import CLASSES, PAIRS, SIDES, StrokeSVM
from sketchsql.recognition.habit.turning import FEATURES

SHIPPED = Path(__file__).with_name("strokes.npz")  # made by tools/train_strokes.py
_VERSION = 1  # raise it when strokes are described, or answers learned, in another way
_MAX_BYTES = 2**27  # unpacked, which is over 100,000 support vectors


@cache
def version() -> str:
    """Names the code and the shipped classifier from which stored models were made."""
    return f"{_VERSION}.{zlib.crc32(SHIPPED.read_bytes()):08x}"


def dump_svm(svm: StrokeSVM, **others: Floats) -> bytes:
    """An .npz file of the machines' arrays, and of any others."""
    buffer = io.BytesIO()
    arrays = {"vectors": svm.vectors, "classes": svm.classes, "costs": svm.costs, "weights": svm.weights}
    np.savez_compressed(buffer, bias=svm.bias, **arrays, **others)
    return buffer.getvalue()


def load_svm(data: bytes) -> StrokeSVM:
    """What `dump_svm` wrote, checked."""
    import tokenize
    import zipfile

    # The ways in which zipfile, zlib and numpy fail on damaged bytes.
    damage = (
        zipfile.BadZipFile,
        zlib.error,
        tokenize.TokenError,
        EOFError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    )
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            entries = file.zip.infolist()
            if sum(entry.file_size for entry in entries) > _MAX_BYTES:
                raise ValueError("it is too large")
            if any(entry.compress_type != zipfile.ZIP_DEFLATED for entry in entries):
                raise ValueError("it is not deflated")
            vectors, costs, weights, bias = (file[n].astype(float) for n in ("vectors", "costs", "weights", "bias"))
            classes = file["classes"].astype(np.intp)
    except damage as error:
        raise SketchError(f"the stroke classifier cannot be read: {error}") from error
    shapes = [(classes.size, FEATURES), (classes.size,), (classes.size, len(PAIRS)), (len(PAIRS),), (classes.size,)]
    arrays = vectors, costs, weights, bias, classes
    if [array.shape for array in arrays] != shapes or not all(np.isfinite(array).all() for array in arrays):
        raise SketchError("the stroke classifier's arrays are damaged")
    if set(classes.tolist()) != set(range(len(CLASSES))):
        raise SketchError("the stroke classifier has the wrong classes")
    signs = np.sign(weights)
    if (signs != SIDES[classes])[signs != 0].any() or (np.ptp(signs, axis=0) < 2).any() or costs.min() <= 0:
        raise SketchError("the stroke classifier's weights are not those of an SVM")
    return StrokeSVM(vectors, classes, costs, weights, bias)


@cache
def shipped_svm() -> StrokeSVM:
    """The classifier that every author starts with."""
    return load_svm(SHIPPED.read_bytes())


@cache
def fuzzy_matrix() -> Floats:
    """The paper's R, (classes, classes): R[i, j] = P(the stroke is a j | the shipped classifier says i)."""
    with np.load(SHIPPED) as file:
        return np.asarray(file["fuzzy"])
