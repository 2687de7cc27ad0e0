"""Other recognizers, each with its default settings. Needs `pip install dollarpy qdollar` and Debian's zinnia-utils.

Each gives, for every case of an episode, a ranking of that case's examples for each test drawing.
"""

import hashlib
import json
import math
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sketchsql.ink import Ink
from tools.accuracy.episodes import Episode

Rankings = dict[str, list[list[int]]]

_BOX = 1000  # zinnia wants whole numbers inside a stated box, and dollarpy's scaling assumes positive ones
_POINTS = 32  # the default of both point-cloud recognizers


def _fitted(ink: Ink) -> list[list[list[float]]]:
    """Strokes of [x, y], centred in the box with their proportions kept."""
    x0, y0, x1, y1 = ink.box
    scale = 0.9 * _BOX / (max(x1 - x0, y1 - y0) or 1)
    return [((stroke[:2].T - [(x0 + x1) / 2, (y0 + y1) / 2]) * scale + _BOX / 2).tolist() for stroke in ink.split()]


def _nearest(episode: Episode, point: type, prepare: Callable, distance: Callable) -> Rankings:
    def cloud(ink: Ink) -> object:
        try:
            return prepare([point(x, y, number) for number, stroke in enumerate(_fitted(ink)) for x, y in stroke])
        except (ZeroDivisionError, IndexError):  # both fail on ink that is only dots, which then matches nothing
            return None

    examples, tests = ([cloud(sample.ink) for sample in group] for group in (episode.examples, episode.tests))
    table = np.array([[distance(a, b) if a and b else math.inf for b in examples] for a in tests])
    return {
        case: np.array(taught)[table[:, taught].argsort(kind="stable")].tolist()
        for case, taught in episode.cases.items()
    }


def dollarpy(episode: Episode) -> Rankings:
    """$P. These are the two steps of its `recognize`, which would count a poor match as no answer at all."""
    from dollarpy import Point, Recognizer

    peer = Recognizer([])
    return _nearest(
        episode,
        Point,
        lambda points: peer._normalize(points, _POINTS),
        lambda a, b: peer._greedy_cloud_match(a, b, _POINTS),
    )


def qdollar(episode: Episode) -> Rankings:
    """$Q, asked about one template at a time so that it gives every distance."""
    from qdollar.recognizer import Gesture, Point, Recognizer

    return _nearest(episode, Point, lambda points: Gesture("", points), lambda a, b: Recognizer().classify(a, [b])[1])


def zinnia(episode: Episode) -> Rankings:
    """An SVM trained for each case. It names classes, so its ranking is only the best class's first example."""

    def character(ink: Ink, value: int) -> str:
        strokes = "".join("(" + "".join(f"({x:.0f} {y:.0f})" for x, y in stroke) + ")" for stroke in _fitted(ink))
        return f"(character (value {value}) (width {_BOX}) (height {_BOX}) (strokes {strokes}))\n"

    rankings = {}
    with tempfile.TemporaryDirectory() as folder:
        train, test, model = (Path(folder, name) for name in ("train", "test", "model"))
        test.write_text("".join(character(sample.ink, 0) for sample in episode.tests))
        for case, taught in episode.cases.items():
            examples = {i: episode.examples[i] for i in taught}
            first = {sample.label: i for i, sample in reversed(examples.items())}
            train.write_text("".join(character(sample.ink, first[sample.label]) for sample in examples.values()))
            subprocess.run(["zinnia_learn", train, model], check=True, capture_output=True)
            lines = subprocess.check_output(["zinnia", "-n", "1", "-m", model, test], text=True).splitlines()
            rankings[case] = [[int(line.split()[0])] for line in lines if not line.startswith("Answer")]
    return rankings


PEERS = {"dollarpy": dollarpy, "qdollar": qdollar, "zinnia": zinnia}


def cached(name: str, episode: Episode, folder: Path) -> Rankings:
    """A peer's rankings, kept in `folder` under a digest of the episode, since the peers take minutes."""
    drawings = [(sample.ink.to_json(), sample.label) for sample in episode.examples + episode.tests]
    path = folder / f"{name}-{hashlib.sha256(repr((drawings, episode.cases)).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(PEERS[name](episode)))
    return json.loads(path.read_text())
