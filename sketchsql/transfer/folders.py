"""Which files of a folder are imported, and in what order."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_DRAWINGS = (
    *(".ndjson", ".jsonl", ".inkml", ".svg", ".svgz", ".excalidraw", ".excalidrawlib", ".excalidraw.md", ".tldr"),
    *(".xopp", ".xoj", ".rm", ".rmdoc", ".png", ".jpg", ".jpeg", ".webp", ".ttf", ".otf", ".ttc", ".woff", ".woff2"),
)
# These are opened too, but it is no error if they are not drawings. Of some, the summary can only say how to convert.
_MAYBE_DRAWINGS = (
    *(".json", ".xml", ".md", ".pptx", ".docx", ".xlsx"),
    *(".one", ".pdf", ".npz", ".npy", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".avif"),
)
_TWO_SUFFIXES = re.compile(r"\.excalidraw(?=\.(md|svg|png)$)", re.IGNORECASE)


def files(top: str, on_error: Callable[[OSError], object]) -> Iterator[Path]:
    """Hidden files, such as editors' autosaves, are passed over, and links to folders are not followed."""
    for folder, folders, names in os.walk(top, onerror=on_error):
        folders[:] = _in_order(folders)
        yield from (Path(folder, name) for name in _in_order(names))


def must_be_drawing(path: Path) -> bool:
    return _unpacked(path).name.lower().endswith(_DRAWINGS)


def may_be_drawing(path: Path) -> bool:
    """A pipe would wait for ever. A broken link is opened, so that it is reported."""
    known = _unpacked(path).name.lower().endswith(_DRAWINGS + _MAYBE_DRAWINGS)
    return known and (path.is_file() or not path.exists())


def stem(path: Path) -> str:
    """The name without what tells its kind: 'plan' for plan.svg.gz and plan.excalidraw.md."""
    return Path(_TWO_SUFFIXES.sub("", _unpacked(path).name)).stem


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _in_order(names: list[str]) -> list[str]:
    """Those that are not hidden, with page2 before page10. Office's lock files, ~$name, are hidden too."""
    visible = sorted(name for name in names if not name.startswith((".", "~$")))
    return sorted(visible, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
