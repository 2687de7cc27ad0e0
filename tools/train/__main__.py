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
    args = parser.parse_args()

    torch.set_num_threads(1)  # so that a seed gives the same weights on any number of cores
    sources = Sources(args.data, args.modules, args.fonts, args.work, args.seed)
    data = Data(sources)
    trainer = Trainer(data, args.steps)
    checkpoint = args.work / f"checkpoint-{args.seed}-{args.steps}.pt"
    if checkpoint.exists():
        trainer.resume(checkpoint)
    progress = tqdm(trainer.lessons(), initial=trainer.done, total=args.steps, mininterval=10)
    for lesson in progress:
        progress.set_postfix(loss=trainer.step(lesson), refresh=False)
        if trainer.done % _SAVE_EVERY == 0 or trainer.done == args.steps:
            trainer.save(checkpoint)

    export(trainer.network.cpu(), np.concatenate([data[step].maps for step in range(_SAMPLE_BATCHES)]), args.out)
    graph = Graph(args.out)
    for name, figure in measure(
        lambda pool: np.array([one.vector for one in read(pool.batch(), graph)]), sources
    ).items():
        print(f"{name}: {figure:.3f}")


if __name__ == "__main__":
    main()
