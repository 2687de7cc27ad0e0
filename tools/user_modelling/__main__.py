"""Repeat the two experiments of the user-modelling paper, and print their tables as Markdown."""

import argparse
from pathlib import Path

from tools.user_modelling import classes, learning, table


def main():
    parser = argparse.ArgumentParser(prog="python -m tools.user_modelling", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    svm = commands.add_parser("svm", help="four ways to train the stroke classifier incrementally")
    svm.add_argument("--share", type=float, default=1, help="of the paper's 76,452 strokes to generate")
    svm.add_argument("--sloppiness", type=float, default=1.5, help="the worst hand: 1 is everyday, 4 a scrawl")
    habits = commands.add_parser("table", help="accuracy with 1, 3, 5 and 7 examples of each class")
    habits.add_argument("files", nargs="*", type=Path, help=".ndjson.gz of word, writer and drawing; none: synthetic")
    habits.add_argument("--writers", type=int, default=10, help="from each file")
    shapes = commands.add_parser("shapes", help="the shipped stroke classifier on real circles, triangles and boxes")
    shapes.add_argument("file", type=Path, help=".ndjson.gz of word and drawing")
    commands.add_parser("picture", help="print docs/images/stroke-classes.svg")
    arguments = parser.parse_args()
    match arguments.command:
        case "svm":
            learning.run(arguments.share, arguments.sloppiness)
        case "table":
            table.run(arguments.files, arguments.writers)
        case "shapes":
            print(classes.on_plain_shapes(arguments.file))
        case "picture":
            print(classes.picture(), end="")


if __name__ == "__main__":
    main()
