"""SQL values as the arguments that functions share, with an error that names what is wrong."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from sketchsql.arrays import Floats, Ints, union
from sketchsql.errors import SketchError
from sketchsql.formats.layouts import parse_json
from sketchsql.ink import Batch, as_ink
from sketchsql.ink.blob import MAGIC
from sketchsql.methods import METHODS, SHAPE, TOPOLOGY, Method

_BY_SIZE = {4 * method.dimensions: method for method in (SHAPE, TOPOLOGY)}
_LARGEST = 2**40  # more rows than any file has; a larger k would overflow the sums that it enters


def shown(value: object) -> str:
    """A value, short enough for a message."""
    return "NULL" if value is None else "a blob" if isinstance(value, bytes) else repr(value)[:60]


def batch(value: object) -> Batch:
    """An ink argument, as a batch of one."""
    return Batch.of([as_ink(value)])


def count(value: object, name: str = "k") -> int | None:
    if isinstance(value, np.integer) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    if value is None or (isinstance(value, int) and value >= 0):
        return value and min(value, _LARGEST)
    raise SketchError(f"{name} must be a whole number, 0 or more, not {shown(value)}")


def choice(value: object, choices: Collection[str], name: str = "method") -> str:
    """One of `choices`, in any letter case. NULL is the first."""
    if value is None:
        return next(iter(choices))
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise SketchError(f"unknown {name} {shown(value)}: use {' or '.join(map(repr, choices))}")


def author(value: object) -> str | None:
    """As the TEXT column would hold it, so that author 7 is author '7'."""
    if isinstance(value, bytes):
        raise SketchError("an author must be text, not a blob")
    return None if value is None else str(value)


def ids(value: object) -> Ints | None:
    """A JSON array of ids, or an array from Python, in order and each once."""
    if value is None:
        return None
    return _ordered(value) if isinstance(value, np.ndarray) else _parsed_ids(value)


@lru_cache(maxsize=8)  # an app passes the same few lists again and again
def _parsed_ids(value: object) -> Ints:
    listed = parse_json(value) if isinstance(value, str | bytes) else None
    if not isinstance(listed, list) or not set(map(type, listed)) <= {int, type(None)}:
        raise SketchError("within must be a JSON array of ids, such as (SELECT json_group_array(id) FROM sketches)")
    try:
        return _ordered(np.array([item for item in listed if item is not None], np.int64))
    except OverflowError:
        raise SketchError("within has a number too large to be an id") from None


def _ordered(ids: Ints) -> Ints:
    return ids if (ids[1:] > ids[:-1]).all() else union(ids)


def method(value: object, *operands: object) -> Method:
    """The method named; by default that of an operand that is a vector, or else 'shape'."""
    if value is not None:
        return METHODS[choice(value, METHODS)]
    for operand in operands:
        if implied := _method_of(operand):
            return implied
    return SHAPE


def vector(value: object, wanted: Method) -> Floats:
    """An ink or a vector, as the method's vector."""
    given = _method_of(value)
    if not (given and isinstance(value, bytes)):
        return np.asarray(wanted.describe(batch(value))[0])
    if given.column != wanted.column:
        raise SketchError(f"a vector from sketch_{given.column} cannot be compared by method '{wanted.name}'")
    values = np.frombuffer(value, "<f4")
    sizes = np.abs(values)
    if not sizes.item(sizes.argmax()) < 1e15:  # NaN counts as the largest
        raise SketchError("the vector has a value that is not finite, or is far too large")
    return values


def _method_of(value: object) -> Method | None:
    """None unless the value is a vector. JSON in a blob may have a vector's size, but no vector ends in a bracket."""
    if isinstance(value, bytes) and len(value) in _BY_SIZE and not value.startswith(MAGIC):
        return None if value.rstrip().endswith(b"]") else _BY_SIZE[len(value)]
    return None
