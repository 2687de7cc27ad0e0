"""Every pool of drawings that training uses, made once and kept in a folder, and the classes held out of training."""

import zlib
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tools.train import art
from tools.train.generate import generate
from tools.train.pool import Pool, read

FAMILIES, HELD_OUT_FAMILIES = 10_000, 150  # of generated symbols
PICTURES = {"doodles": 3000, "characters": 2500, "latex": 4500}  # how many drawings are also painted and traced
HELD_OUT_ALPHABET = "Balinese/"


@dataclass
class Sources:
    """`data` holds the ndjson files, `modules` is a node_modules with the icons, and `fonts` holds Noto's files."""

    data: Path
    modules: Path
    fonts: Path
    cache: Path
    seed: int = 0

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        """A command's arguments for the fields, in their order."""
        parser.add_argument("data", type=Path, help="a folder with quickdraw, omniglot, latex and latex-art.ndjson.gz")
        parser.add_argument("--modules", type=Path, default="node_modules", help="where npm put the icons")
        parser.add_argument("--fonts", type=Path, default="/usr/share/fonts/truetype/noto")
        parser.add_argument("--work", type=Path, default="build/train", help="for prepared drawings and the checkpoint")
        parser.add_argument("--seed", type=int, default=0)

    def trained(self, name: str) -> Pool:
        pool = self.whole(name)
        return pool.where(~self._is_held_out(name, pool))

    def held_out(self, name: str) -> Pool:
        pool = self.whole(name)
        return pool.where(self._is_held_out(name, pool))

    def whole(self, name: str) -> Pool:
        """A pool by its name, which is a key below. What follows a comma is made from what precedes it."""
        recipes: dict[str, Callable[[], Pool]] = {
            "doodles": lambda: read(self.data / "quickdraw.ndjson.gz"),
            "characters": lambda: read(self.data / "omniglot.ndjson.gz"),
            "latex": lambda: read(self.data / "latex.ndjson.gz"),
            "latex,typeset": lambda: art.typeset(self.data / "latex-art.ndjson.gz"),
            "icons": lambda: art.icons(self.modules, art.LINE_ICONS),
            "icons,filled": lambda: art.icons(self.modules, art.FILLED_ICONS),
            "icons,redrawn": lambda: art.redrawn(self.whole("icons"), 2, self.seed),
            "doodles,icons": self._icons_of_doodles,
            "glyphs": lambda: art.glyphs(self.fonts),
            "glyphs,redrawn": lambda: art.redrawn(self.whole("glyphs"), 2, self.seed),
            "symbols": lambda: generate(FAMILIES, self._letters(self.trained), self.seed),
            "unseen symbols": lambda: generate(HELD_OUT_FAMILIES, self._letters(self.held_out), self.seed + 1),
        }
        for kind, count in PICTURES.items():
            recipes[f"{kind},pictured"] = lambda k=kind, n=count: art.pictured(self.whole(k), n, self.seed)
        path = self.cache / f"{name}-{self.seed}.npz"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            recipes[name]().save(path)
        return Pool.load(path)

    def _is_held_out(self, name: str, pool: Pool) -> np.ndarray:
        kind = name.partition(",")[0]
        if kind == "characters":
            return np.char.startswith(pool.names, HELD_OUT_ALPHABET)
        if kind == "icons":  # with all that start with the same word, which are often one icon with a badge
            of_doodles = {icon for word in self._held_out_words("doodles") for icon in art.icon_names(word)}
            words = (icon.partition("-")[0] for icon in pool.names)
            by_word = [word in of_doodles or zlib.crc32(word.encode()) % 20 == 0 for word in words]
            return np.isin(pool.names, list(of_doodles)) | by_word
        if kind in ("doodles", "latex"):
            return np.isin(pool.names, self._held_out_words(kind))
        return np.full(len(pool), kind == "unseen symbols")

    def _held_out_words(self, kind: str) -> np.ndarray:
        return np.unique(self.whole(kind).names)[:: {"doodles": 10, "latex": 7}[kind]]

    def _icons_of_doodles(self) -> Pool:
        """The icons that are named for a class of doodles, under that class's name."""
        icons = Pool.joined([self.whole("icons"), self.whole("icons,filled")])
        words = {icon: word for word in np.unique(self.whole("doodles").names) for icon in art.icon_names(word)}
        named = icons.where(np.isin(icons.names, list(words)))
        return replace(named, names=np.array([words[icon] for icon in named.names]))

    @staticmethod
    def _letters(part: Callable[[str], Pool]) -> Pool:
        """Real drawings to serve as parts of generated symbols."""
        return Pool.joined([part("characters"), part("latex")])
