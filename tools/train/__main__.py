"""Train the shape embedding: python -m tools.train FOLDER, which holds quickdraw.ndjson.gz and omniglot.ndjson.gz."""

import argparse
from pathlib import Path

import torch
from tqdm import tqdm

from sketchsql.shape.network import WEIGHTS
from tools.train.data import Data
from tools.train.fit import fit, measure
from tools.train.model import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--steps", type=int, default=15_000)
    parser.add_argument("--families", type=int, default=10_000, help="of generated symbols")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)  # so that a seed gives the same weights on any number of cores
    torch.manual_seed(args.seed)
    model, data = Network(), Data.load(args.folder, args.families, args.seed)
    progress = tqdm(fit(model, data, args.steps, args.seed), total=args.steps, mininterval=10)
    for loss in progress:
        progress.set_postfix(loss=loss, refresh=False)
    model.export(args.out)
    for name, pool in data.held_out.items():
        print("held-out {}: mAP {:.3f}, median distance between classes {:.2f}".format(name, *measure(args.out, pool)))


main()
