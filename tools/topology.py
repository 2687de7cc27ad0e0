"""Figures and pictures for docs/topology.md.

python tools/topology.py pictures docs/images
python tools/topology.py threshold FILE...   # labelled drawings in the Quick, Draw! layout, as .ndjson.gz
python tools/topology.py shapes FILE...      # the same, with labels such as triangle, square and circle
python tools/topology.py speed FILE...
"""

import argparse
import gzip
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from sketchsql import topology
from sketchsql.ink import Batch, Ink
from sketchsql.synthetic import SYMBOLS, Writer
from sketchsql.synthetic.figures import ellipse, line

BATCH = 400
COLOURS = {"line": "#1f62b8", "arc": "#c2410c", "ellipse": "#15803d"}
EXAMPLES = [  # one for each relation, in order
    line(-4 + 4j, -4j, 4 + 4j),
    line(-4 - 4j, 4 - 4j) + line(-4j, 4j),
    line(-4 - 4j, 4 + 4j) + line(4 - 4j, -4 + 4j),
    line(-4 - 2j, 4 - 2j) + line(-4 + 2j, 4 + 2j),
    ellipse(0, 3) + line(-5 + 2j, 5 - 1j),
    ellipse(-1j, 3.4) + line(-5 + 2.4j, 5 + 2.4j),
    ellipse(0, 4) + ellipse(0, 2, 1.3),
    ellipse(-1.8, 3) + ellipse(1.8, 3),
]
PLAIN = {"triangle": ["line"] * 3, "circle": ["ellipse"], "oval": ["ellipse"]}
PLAIN |= dict.fromkeys(["square", "rectangle", "diamond"], ["line"] * 4)


def read(path: Path) -> tuple[list[Ink], list[str]]:
    with gzip.open(path, "rt") as lines:
        rows = [json.loads(text) for text in lines]
    return [Ink(row["drawing"]) for row in rows], [row["word"] for row in rows]


def batches(inks: list[Ink], size: int = BATCH) -> list[Batch]:
    return [Batch.of(inks[at : at + size]) for at in range(0, len(inks), size)]


def threshold(paths: list[Path]) -> None:
    """The distance within which nine in ten pairs of drawings from one class lie."""
    rng = np.random.default_rng(0)
    same, different = [], []
    for path in paths:
        inks, words = read(path)
        counts = np.concatenate([topology.relation_counts(topology.segment(batch)) for batch in batches(inks)])
        vectors, labels = topology.features(counts), np.unique(words, return_inverse=True)[1]
        a, b = rng.integers(len(inks), size=(2, 2_000_000))
        distance = np.linalg.norm(vectors[a] - vectors[b], axis=1)
        same.append(distance[(labels[a] == labels[b]) & (a != b)])
        different.append(distance[labels[a] != labels[b]])
    found = np.quantile(np.concatenate(same), 0.9)
    print(f"threshold {found:.1f}; {np.mean(np.concatenate(different) < found):.0%} of other pairs lie within it too")


def shapes(paths: list[Path]) -> None:
    """The share of plain shapes that are split into exactly their lines, or their one ellipse."""
    for path in paths:
        plain = [(ink, word) for ink, word in zip(*read(path), strict=True) if word in PLAIN]
        kinds = defaultdict(list)
        for key, _, _, kind, *_ in topology.segment(Batch.of([ink for ink, _ in plain])).rows(range(len(plain))):
            kinds[key].append(kind)
        right = Counter(word for key, (_, word) in enumerate(plain) if kinds[key] == PLAIN[word])
        for word, count in sorted(Counter(word for _, word in plain).items()):
            print(f"{path.name} {word}: {right[word] / count:.1%} of {count}")
        print(f"{path.name} all: {right.total() / len(plain):.1%} of {len(plain)}")


def speed(paths: list[Path]) -> None:
    """Processor time to go from ink to rows of primitives and counts of relations."""
    for path in paths:
        inks = read(path)[0]
        inks = [inks[i] for i in np.random.default_rng(0).permutation(len(inks))[:4000]]
        for size, parts in ((BATCH, batches(inks)), (1, batches(inks[:500], 1))):
            start = time.process_time()
            for batch in parts:
                primitives = topology.segment(batch)
                topology.relation_counts(primitives)
                primitives.rows(range(len(batch)))
            each = (time.process_time() - start) / sum(map(len, parts))
            print(f"{path.name}, {size} at a time: {each * 1e6:.0f} µs a sketch")


def placed(ink: Ink, centre: complex, size: float) -> Ink:
    batch = Batch.of([ink])
    strokes = np.split(batch.points * size + centre, batch.lengths.cumsum()[:-1])
    times = np.split(np.nan_to_num(batch.time), batch.lengths.cumsum()[:-1])
    return Ink([[z.real, z.imag, t] for z, t in zip(strokes, times, strict=True)])


def text(at: complex, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{at.real:.0f}" y="{at.imag:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw_ink(ink: Ink, colour: str) -> str:
    points = [" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(s.x, s.y, strict=True)) for s in ink.strokes]
    return "".join(f'<polyline points="{each}" stroke="{colour}"/>' for each in points)


def draw_primitives(ink: Ink, numbered: bool = False) -> str:
    """Drawn from the rows that SQL gives."""
    parts = []
    rows = topology.segment(Batch.of([ink])).rows([0])
    for _, seq, _, kind, x0, y0, x1, y1, cx, cy, rx, ry, angle, sweep in rows:
        if kind == "ellipse":
            shape = f'ellipse cx="{cx}" cy="{cy}" rx="{rx}" ry="{ry}" transform="rotate({angle} {cx} {cy})"'
            label = complex(cx + rx + 9, cy)
        elif kind == "arc":
            shape = f'path d="M{x0} {y0}A{rx} {ry} 0 {int(abs(sweep) > 180)} {int(sweep > 0)} {x1} {y1}"'
            label = complex(cx, cy) + (rx + 10) * np.exp(1j * np.radians(angle + sweep / 2))
        else:
            shape, way = f'path d="M{x0} {y0}L{x1} {y1}"', complex(x1 - x0, y1 - y0)
            label = complex(x0, y0) + way * (0.3 - 9j / abs(way))
        parts.append(f'<{shape} stroke="{COLOURS[kind]}"/>')
        if numbered:
            parts.append(text(label + 4j, str(seq), colour=COLOURS[kind]))
    return "".join(parts)


def save(path: Path, width: int, height: int, parts: list[str]) -> None:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="13" fill="none" stroke-width="2" stroke-linecap="round" '
        f'stroke-linejoin="round"><rect width="{width}" height="{height}" fill="#fff"/>'
    )
    path.write_text("\n".join([head, *parts, "</svg>\n"]), encoding="utf-8")


def pictures(paths: list[Path]) -> None:
    [folder], rng = paths, np.random.default_rng(0)
    parts = []
    for number, (name, figure) in enumerate(zip(topology.RELATIONS, EXAMPLES, strict=True)):
        centre = complex(90 + number % 4 * 180, 70 + number // 4 * 150)
        ink = placed(Writer(2).draw(figure, rng), centre, 100)
        if list(topology.relation_counts(topology.segment(Batch.of([ink])))[0]) != [i == number for i in range(8)]:
            raise SystemExit(f"the picture of {name} does not show that relation alone")
        parts += [f'<g stroke-width="6">{draw_ink(ink, "#ddd")}</g>', draw_primitives(ink), text(centre + 72j, name)]
    save(folder / "topology-relations.svg", 720, 310, parts)

    ink = Writer(2).draw(SYMBOLS["control-valve"], rng)
    parts = [draw_ink(placed(ink, 100 + 135j, 160), "#222"), draw_primitives(placed(ink, 310 + 135j, 160), True)]
    columns = {100: "ink", 310: "primitives", 480: "relation", 640: "edges", 830: "vector"}
    parts += [text(x + 22j, f'<tspan font-weight="bold">{title}</tspan>') for x, title in columns.items()]
    primitives = topology.segment(Batch.of([ink]))
    for row, (name, edges) in enumerate(topology.relation_graphs(primitives).items()):
        norm, y = np.linalg.norm(topology.spectrum(edges, len(primitives))), 1j * (55 + 24 * row)
        parts += [text(450 + y, name, "start"), text(550 + y, " ".join(f"{a}-{b}" for a, b in edges), "start")]
        parts.append(text(830 + y, f"{norm:.2f}"))
    save(folder / "topology-steps.svg", 880, 245, parts)


if __name__ == "__main__":
    commands = {command.__name__: command for command in (pictures, threshold, shapes, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    commands[arguments.command](arguments.paths)
