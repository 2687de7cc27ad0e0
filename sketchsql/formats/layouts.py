"""The three ways of writing strokes as JSON: Quick, Draw! channels, point objects and point pairs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Stroke
from sketchsql.limits import MAX_NODES

_ARRAY = (list, tuple, np.ndarray)
_USE_POINTS = (
    "looks like [x, y] pairs, but nested arrays mean [[x...], [y...], [t...]] for each stroke; "
    "for pairs, use sketch_ink(value, 'points')"
)


def parse_json(text: str | bytes) -> Any:
    """`json.loads`, failing with a `SketchError`."""
    # Each array or object costs some 80 bytes once parsed, so they are counted first.
    if len(text) > MAX_NODES and sum(map(text.count, "[{" if isinstance(text, str) else b"[{")) > MAX_NODES:  # type: ignore[arg-type]
        raise SketchError(f"the JSON has more than the limit of {MAX_NODES:,} arrays and objects")
    try:
        return json.loads(text)
    except RecursionError:
        raise SketchError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise SketchError(f"not valid JSON: {error}") from None


def to_json(value: Any) -> str:
    """Strict JSON, failing with a `SketchError`. NaN, which data frames write for a missing value, becomes null."""
    try:
        try:
            return _STRICT_JSON.encode(value)
        except ValueError:
            return _STRICT_JSON.encode(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None))
    except RecursionError:
        raise SketchError("the JSON is nested too deeply") from None
    except (TypeError, ValueError) as error:
        raise SketchError(f"it cannot be written as JSON: {error}") from None


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_STRICT_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


@contextmanager
def written_by(program: str, place: str) -> Iterator[None]:
    """Turn a key that is missing from a program's JSON, or a value of the wrong kind, into an error that says so."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        if isinstance(error, AttributeError | TypeError):
            cause = "a number or list is null, text or of another kind"
        raise SketchError(f"{place} is not as {program} writes it: {cause[:100]}") from None


def from_arrays(value: Any) -> list[Stroke]:
    """Strokes that are each `[[x...], [y...], [t...]]` (t optional) or a list of `{x, y, t, pressure}` objects."""
    strokes = []
    for number, stroke in enumerate(_strokes(value)):
        if isinstance(stroke, Stroke):
            strokes.append(stroke)
        elif isinstance(stroke[0], dict):
            strokes.append(_from_objects(stroke, number))
        elif len(stroke) in (2, 3) and isinstance(stroke[0], _ARRAY):
            strokes.append(Stroke(*stroke))
        elif _is_point(stroke[0]) or _is_point(stroke):
            raise SketchError(f"stroke {number} {_USE_POINTS}")
        else:
            raise SketchError(f"stroke {number} is not [[x...], [y...]], with or without [t...]")
    return strokes


def from_points(value: Any) -> list[Stroke]:
    """Strokes that are each a list of `[x, y]`, `[x, y, t]` or `[x, y, t, pressure]`; or one such stroke alone."""
    strokes = _strokes(value)
    if len(strokes) and _is_point(strokes[0]):
        strokes = [strokes]
    for number, stroke in enumerate(strokes):
        if not all(map(_is_point, stroke)):
            raise SketchError(f"stroke {number} is not a list of [x, y] points")
        if len(set(map(len, stroke))) > 1:
            raise SketchError(f"stroke {number} is ragged: its points differ in length")
    return [Stroke(*zip(*stroke, strict=True)) for stroke in strokes]


def _strokes(value: Any) -> Any:
    if not isinstance(value, _ARRAY):
        raise SketchError(f"ink must be an array of strokes, not {type(value).__name__}")
    for number, stroke in enumerate(value):
        if not isinstance(stroke, _ARRAY):
            raise SketchError(f"stroke {number} is not an array; ink is an array of strokes, even if it has one")
        if not len(stroke):
            raise SketchError(f"stroke {number} is empty")
    return value


def _is_point(value: Any) -> bool:
    return isinstance(value, _ARRAY) and 2 <= len(value) <= 4 and not isinstance(value[0], (*_ARRAY, dict))


def _from_objects(stroke: Any, number: int) -> Stroke:
    if not all(isinstance(point, dict) for point in stroke):
        raise SketchError(f"stroke {number} mixes point objects with other values")
    points = [{str(key).lower(): value for key, value in point.items()} for point in stroke]

    def channel(*names: str) -> Any:
        for name in names:
            values = [point.get(name) for point in points]
            if any(value is not None for value in values):
                if None in values:
                    raise SketchError(f"stroke {number} is ragged: only some of its points have {name}")
                return values
        return None

    x, y = channel("x"), channel("y")
    if x is None or y is None:
        raise SketchError(f"the points of stroke {number} need both x and y")
    return Stroke(x, y, channel("t", "time"), channel("pressure", "p"))
