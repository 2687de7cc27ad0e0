"""How well `curate` finds wrong labels, resampled copies and clusters in a labelled set.

    python -m tools.curation SET.ndjson.gz [--each N]

Each line of the set is {"word", "drawing"}, in the Quick, Draw! layout.
"""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

import sketchsql
from sketchsql import Ink
from tools.page_sets import rows_of

WRONG = 0.05  # the share of labels that are made wrong
COPIES = 100


def wrong_labels(db, words, new_label, rng):
    wrong = (rng.permutation(len(words))[: round(WRONG * len(words))] + 1).tolist()
    labels = [(new_label(sketch), sketch) for sketch in wrong]
    db.execute("BEGIN")
    db.executemany("UPDATE sketches SET label = ? WHERE id = ?", labels)
    suspects = db.suspects()
    db.execute("ROLLBACK")
    right = [one.suggested == words[one.id - 1] for one in suspects if one.id in wrong]
    return (
        f"{len(right) / len(wrong):.1%} of {len(wrong)} found; {len(right) / max(len(suspects), 1):.1%} of the "
        f"suspects are among them; the true label is suggested for {sum(right) / max(len(right), 1):.1%}"
    )


def resampled(ink, rng):
    """Scaled and moved, with points every 1% to 4% of its size along each stroke."""
    x0, y0, x1, y1 = ink.box
    step, scale, strokes = max(x1 - x0, y1 - y0, 1e-9) * rng.uniform(0.01, 0.04), rng.uniform(0.5, 3), []
    for x, y, *_ in ink.split():
        along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        places = np.linspace(0, along[-1], int(along[-1] / step) + 2)
        strokes.append([np.interp(places, along, axis) * scale + 100 for axis in (x, y)])
    return Ink(strokes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--each", type=int, help="use only so many drawings of each label")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    rows, seen = rows_of(args.set), Counter()
    rows = [rows[n] for n in rng.permutation(len(rows))]
    rows = [row for row in rows if seen.update([row["word"]]) or seen[row["word"]] <= (args.each or len(rows))]
    words, inks = [row["word"] for row in rows], [Ink(row["drawing"]) for row in rows]
    with closing(sketchsql.connect(":memory:")) as db:
        with db.batch():
            for ink, word in zip(inks, words, strict=True):
                db.add(ink, word)

        def any_other(sketch):
            return str(rng.choice(sorted(seen.keys() - {words[sketch - 1]})))

        def likest_other(sketch):
            return next(one.label for one in db.candidates(inks[sketch - 1]) if one.label != words[sketch - 1])

        print(f"{len(rows):,} drawings of {len(seen)} labels")
        print("labels wrong at random:", wrong_labels(db, words, any_other, rng))
        print("labels swapped for the likest:", wrong_labels(db, words, likest_other, rng), flush=True)
        before = sum(len(ids) - 1 for ids in db.duplicates())
        with db.batch():
            copies = {db.add(resampled(ink, rng), "copy"): sketch for sketch, ink in enumerate(inks[:COPIES], 1)}
        found = sum(copies.get(sketch) in ids for ids in db.duplicates() for sketch in ids)
        print(f"duplicates: {found} of {len(copies)} resampled copies, and {before} among the set's own drawings")
        db.execute("UPDATE sketches SET label = NULL WHERE id <= ?", [len(rows)])
        clusters = [Counter(words[sketch - 1] for sketch in ids) for ids in db.clusters()]
        held, agreeing = sum(one.total() for one in clusters), sum(max(one.values()) for one in clusters)
        print(f"clusters: {len(clusters)} hold {held / len(rows):.1%}; {agreeing / held:.1%} are with their own label")


if __name__ == "__main__":
    main()
