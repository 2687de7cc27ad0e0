"""The figures by which models are compared, all on classes that are held out of training."""

from collections.abc import Callable

import numpy as np

from sketchsql.arrays import Floats
from tools.train.pool import Pool
from tools.train.sources import Sources

_MOST = 25  # drawings of a class


def measure(embed: Callable[[Pool], Floats], sources: Sources) -> dict[str, float]:
    """Mean average precision among drawings, and mean reciprocal rank of the right art for a drawing."""
    figures, vectors, pools = {}, {}, {}
    for name in ("doodles", "characters", "latex", "unseen symbols"):
        pool = sources.held_out(name)
        pools[name] = pool = pool.take(np.concatenate([members[:_MOST] for members in pool.classes]))
        vectors[name] = embed(pool)
        figures[name] = _mean_average_precision(vectors[name], pool.names)
    typeset = sources.whole("latex,typeset")
    figures["latex to typeset"] = _reciprocal_rank(
        vectors["latex"], pools["latex"].names, embed(typeset), typeset.names
    )
    icons = Pool.joined([sources.whole("doodles,icons"), sources.held_out("icons")])
    figures["doodles to icons"] = _reciprocal_rank(
        vectors["doodles"], pools["doodles"].names, embed(icons), icons.names
    )
    filled, lines = sources.held_out("icons,filled"), sources.held_out("icons")
    figures["filled to line icons"] = _reciprocal_rank(embed(filled), filled.names, embed(lines), lines.names)
    unlike = (vectors["doodles"] @ vectors["doodles"].T)[pools["doodles"].names != pools["doodles"].names[:, None]]
    return figures | {"median distance between classes": float(np.sqrt(2 - 2 * np.median(unlike)))}


def _mean_average_precision(vectors: Floats, names: np.ndarray) -> float:
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 2)
    hits = np.take_along_axis(names == names[:, None], np.argsort(-cosines)[:, 1:], axis=1)
    precision = (hits * hits.cumsum(axis=1) / np.arange(1, len(hits))).sum(axis=1) / hits.sum(axis=1)
    return float(precision.mean())


def _reciprocal_rank(queries: Floats, wanted: np.ndarray, gallery: Floats, names: np.ndarray) -> float:
    """Over the queries that have an answer in the gallery."""
    hits = np.take_along_axis(wanted[:, None] == names, np.argsort(-queries @ gallery.T), axis=1)
    return float(np.mean(1 / (hits[hits.any(axis=1)].argmax(axis=1) + 1)))
