"""Imports run one way."""

import ast
from pathlib import Path

import sketchsql

# A module may import from its own package, and from the layers above its own.
LAYERS = [
    "errors limits arrays",
    "perceptron",
    "tracing",
    "formats graphs",
    "ink",
    "topology shape synthetic thumbnail",
    "sheet",
    "methods results",
    "index",
    "recognition spotting curation",
    "portable",
    "store",
    "sql",
    "transfer",
    "sketches",
    "database",
    "evaluation web datasette",
    "cli",
    "__init__ __main__",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
ROOT = Path(sketchsql.__file__).parent


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way():
    wrong = []
    for path in ROOT.rglob("*.py"):
        own = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for name in imported(path):
            top, part, *_ = [*name.split("."), "database"]
            upward = top == "sketchsql" and part != own and DEPTH.get(part, DEPTH["database"]) >= DEPTH[own]
            if upward or (top in ("apsw", "sqlite3") and DEPTH[own] < DEPTH["store"]):
                wrong.append(f"{path.relative_to(ROOT)} imports {name}")
    assert wrong == []
