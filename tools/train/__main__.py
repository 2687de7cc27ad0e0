"""Train the shape embedding, and write its graph. Run again with the same --work folder, it carries on."""

import argparse
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from sketchsql.graphs import Graph
from sketchsql.shape.embedding import GRAPH, read
from tools.train.data import Data
from tools.train.export import export
from tools.train.fit import Trainer
from tools.train.measure import measure
from tools.train.sources import Sources

STEPS = 24_000
_SAVE_EVERY = 1000  # steps
_SAMPLE_BATCHES = 4  # that show the range of each layer's values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Sources.add_arguments(parser)
    parser.add_argument("--out", type=Path, default=GRAPH.path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--float32", action="store_true", help="for a processor without bfloat16")
    args = parser.parse_args()

    torch.set_num_threads(1)  # so that a seed gives the same weights on any number of cores
    sources = Sources(args.data, args.modules, args.fonts, args.work, args.seed)
    data = Data(sources)
    trainer = Trainer(data, args.steps, args.seed, bfloat16=not args.float32)
    checkpoint = args.work / f"checkpoint-{args.seed}-{args.steps}.pt"
    if checkpoint.exists():
        trainer.resume(checkpoint)
    progress = tqdm(range(trainer.done, args.steps), initial=trainer.done, total=args.steps, mininterval=10)
    for _ in progress:
        progress.set_postfix(loss=trainer.step(), refresh=False)
        if trainer.done % _SAVE_EVERY == 0 or trainer.done == args.steps:
            trainer.save(checkpoint)

    rng = np.random.default_rng(args.seed)
    export(trainer.network, np.concatenate([data.lesson(rng).maps for _ in range(_SAMPLE_BATCHES)]), args.out)
    graph = Graph(args.out)
    for name, figure in measure(
        lambda pool: np.array([one.vector for one in read(pool.batch(), graph)]), sources
    ).items():
        print(f"{name}: {figure:.3f}")


main()
