"""A report as pictures. Importing this needs matplotlib, the `plot` extra."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from sketchsql.evaluation.recognition import RecognitionScore
from sketchsql.evaluation.retrieval import RECALLS, ROUNDS, SearchScore

_COLOURS = {"shape": "#0072b2", "topology": "#d55e00"}  # told apart by colour-blind readers too
_DASHES = ("solid", "dashed", "dashdot", "dotted")  # by rounds of feedback
_LABELS = 60  # the most that a matrix can show legibly
_LETTERS = 24  # of a label
_NO_ANSWER = "(no answer)"


def curves(scores: Sequence[SearchScore]) -> Figure:
    """Precision against recall: a panel for each kind of collection, a line for each method and round."""
    collections = list(dict.fromkeys(score.collection for score in scores))
    figure = Figure(figsize=(4.2 * len(collections) + 2, 3.6), layout="constrained")
    for axes, collection in zip(figure.subplots(1, len(collections), squeeze=False)[0], collections, strict=True):
        for score in scores:
            if score.collection == collection:
                when = f"round {score.rounds} of {ROUNDS}" if score.rounds else "no feedback"
                colour, dashes = _COLOURS[score.method], _DASHES[score.rounds]
                axes.plot(RECALLS, score.curve, label=f"{score.method}, {when}", color=colour, linestyle=dashes)
        axes.set(title=collection, xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.03))
        axes.grid(alpha=0.25)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def confusion_matrix(score: RecognitionScore) -> Figure:
    """How often each label (a row) was given each answer (a column). Of many labels, the most confused are shown."""
    cells = [(label, _NO_ANSWER if answer is None else answer, count) for label, answer, count in score.confusion]
    mistakes: Counter[str] = Counter()
    for label, answer, count in cells:
        mistakes.update(dict.fromkeys((label, answer), count * (label != answer)))
    labels = sorted(name for name, _ in mistakes.most_common(_LABELS))
    counts = np.zeros((len(labels), len(labels)), int)
    for label, answer, count in cells:
        if label in labels and answer in labels:
            counts[labels.index(label), labels.index(answer)] += count
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    figure = Figure(figsize=(3.2 + 0.17 * len(labels),) * 2, layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    for row, column in np.argwhere(counts).tolist():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=7)
    names = ["".join(filter(str.isprintable, label))[:_LETTERS] for label in labels]
    axes.set_xticks(range(len(labels)), names, rotation=90, fontsize=8, parse_math=False)  # a label may hold a $
    axes.set_yticks(range(len(labels)), names, fontsize=8, parse_math=False)
    part = f", the {len(labels)} most confused labels" if len(labels) < len(mistakes) else ""
    axes.set(title=f"'{score.method}', {score.writers} writers{part}", xlabel="recognized as", ylabel="label")
    return figure


def save(figure: Figure, path: Path) -> None:
    """In the format that the suffix names. An SVG keeps its text as text, and is the same from run to run."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "sketchsql"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # labels are in any script
        figure.savefig(path, dpi=110, metadata={"Date": None} if path.suffix == ".svg" else None)
