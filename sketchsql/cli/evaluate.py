"""sketchsql evaluate"""

import argparse
import json
from contextlib import closing
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from sketchsql.cli.output import print_rows
from sketchsql.database import connect
from sketchsql.errors import SketchError
from sketchsql.evaluation import QUERIES, SKETCHES, RecognitionScore, Report, evaluate
from sketchsql.evaluation.retrieval import CUTOFFS, SHOWN

_SUFFIXES = (".svg", ".png", ".pdf")
_MISTAKES = 10  # printed; the picture and the JSON have more


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a database with labelled sketches; it is only read")
    parser.add_argument("--json", action="store_true", help="print every figure, curve and confusion as JSON")
    parser.add_argument("--plot", metavar="PICTURE", type=_picture, help="write precision-recall curves")
    parser.add_argument("--confusion", metavar="PICTURE", type=_picture, help="write recognition's confusion matrix")
    for name, default, meaning in (
        ("sketches", SKETCHES, "the most sketches to sample"),
        ("queries", QUERIES, "the most trials behind each figure"),
        ("seed", 0, "picks the sample"),
    ):
        parser.add_argument(f"--{name}", metavar="N", type=int, default=default, help=f"{meaning} (default: {default})")


def _picture(name: str) -> Path:
    if Path(name).suffix.lower() not in _SUFFIXES:
        raise argparse.ArgumentTypeError(f"the picture's name must end in one of {', '.join(_SUFFIXES)}")
    return Path(name)


def run(args: argparse.Namespace) -> int:
    pictures = [path for path in (args.plot, args.confusion) if path]
    _check(pictures, Path(args.db))
    with closing(connect(args.db, readonly=True)) as db:
        report = evaluate(db, sketches=args.sketches, queries=args.queries, seed=args.seed)
    if args.json:
        print(json.dumps(asdict(report)))
    else:
        _print_search(report)
        _print_recognition(report)
        if not pictures:
            print("\nFor pictures, add --plot curves.svg --confusion confusion.svg.")
    if pictures:
        from sketchsql.evaluation import plots

        if args.plot:
            plots.save(plots.curves(report.search), args.plot)
        if args.confusion:
            plots.save(plots.confusion_matrix(_hardest(report)), args.confusion)
    return 0


def _check(pictures: list[Path], database: Path) -> None:
    """Refuse before the work what would fail after it."""
    if pictures and not find_spec("matplotlib"):
        raise SketchError("pictures need matplotlib: install sketchsql's 'plot' extra, or pip install matplotlib")
    if len({path.resolve() for path in (*pictures, database)}) <= len(pictures):
        raise SketchError("each picture needs a file of its own, apart from the database")
    for path in pictures:
        if not path.parent.is_dir():
            raise SketchError(f"cannot write {path}: its folder does not exist")


def _hardest(report: Report) -> RecognitionScore:
    """The default method's score on new writers, where there are any."""
    return [score for score in report.recognition if score.method == "auto"][-1]


def _print_search(report: Report) -> None:
    print(f"{report.sketches:,} of {report.labelled:,} labelled sketches, with {report.labels:,} labels")
    print(f"\nSearch, after each round of rating {SHOWN} more results\n")
    rows = []
    for score in report.search:
        figures = (score.map, score.map_unrated, *score.precision_at.values())
        shown = ["-" if figure is None else f"{figure:.3f}" for figure in figures]
        rows.append([score.collection, score.method, score.rounds, score.queries, *shown])
    print_rows(["collection", "method", "rounds", "queries", "mAP", "unrated", *(f"P@{k}" for k in CUTOFFS)], rows)
    if all(score.collection == "pooled" for score in report.search):
        print("No single-user figures: they need an author with two labels, and one of them on two drawings.")


def _print_recognition(report: Report) -> None:
    print("\nRecognition of held-out sketches\n")
    print_rows(
        ["writers", "method", "tests", "top 1", "top 3", "withheld"],
        [
            [score.writers, score.method, score.tests, *map("{:.1%}".format, (score.top1, score.top3, score.withheld))]
            for score in report.recognition
        ],
    )
    score = _hardest(report)
    if mistakes := [cell for cell in score.confusion if cell[0] != cell[1]]:
        print(f"\nCommonest mistakes of 'auto' on {score.writers} writers\n")
        print_rows(["label", "recognized as", "times"], mistakes[:_MISTAKES])
