"""Fit the 'auto' recognizer's judge: python -m tools.fit_recognizer FOLDER. Run it after tools.train, on its FOLDER."""

import argparse
from pathlib import Path

import torch
from tqdm import trange

from sketchsql.recognition.auto.judge import WEIGHTS
from tools.fit_recognizer.network import Judge, Padded
from tools.fit_recognizer.questions import questions
from tools.fit_recognizer.vocabularies import Maker
from tools.train.data import split
from tools.train.pool import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--vocabularies", type=int, default=800)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    _, unseen = split(read(args.folder / "quickdraw.ndjson.gz"))
    maker = Maker(read(args.folder / "omniglot.ndjson.gz"), unseen, args.seed)
    asked = [question for _ in trange(args.vocabularies) for question in questions(maker.vocabulary(), maker.rng)]
    cut = len(asked) * 9 // 10
    training = Padded.of(asked[:cut])
    judge = Judge(training)
    judge.fit(training, args.steps)
    judge.export(WEIGHTS)
    print(f"loss on held-out vocabularies: {judge(Padded.of(asked[cut:])).mean():.3f}")


main()
