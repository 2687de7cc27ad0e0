"""The npm package in Chromium: its speed, its agreement with Python, and the symbol finder's size and start.

    npm install && python -m tools.bench.javascript ICONS [--data FOLDER]

ICONS is a folder of at least 2,500 SVG files, such as icons/outline of the npm package @tabler/icons.
"""

import argparse
import gzip
import shutil
import statistics
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

import sketchsql
from sketchsql.cli import main as command
from tools.bench import corpus
from tools.bench.timing import Timing

ROOT = Path(__file__).parents[2]
SKETCHES = 10_000
ICONS = 2_500
VISITS = 5

# Draws a corner with the keyboard as soon as the page's script has run, and notes when results appear.
_FIRST_ANSWER = """
    window.answered = new Promise((resolve) => addEventListener("DOMContentLoaded", () => {
        new MutationObserver(() => resolve(performance.now())).observe(results, { childList: true });
        for (const key of [" ", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", " "])
            for (const type of ["keydown", "keyup"]) pad.dispatchEvent(new KeyboardEvent(type, { key }));
    }));"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None: ...


@contextmanager
def served(source: Path, bundle: Path) -> Iterator[tuple[Path, str]]:
    """A page built by Vite, with the bundle beside it: its folder, and its address on a plain server of files."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--base", "./", "--outDir", folder, "--emptyOutDir", "--logLevel", "error"]
        subprocess.run(["node", ROOT / "node_modules/vite/bin/vite.js", "build", source, *options], check=True)
        shutil.copy(bundle, Path(folder, "symbols.db"))
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield Path(folder), f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()


def slimmed(database: Path) -> Path:
    bundle = database.with_suffix(".slim")
    if command(["bundle", str(database), str(bundle), "--slim"]):
        raise SystemExit(1)
    return bundle


def queries(browser: Browser, work: Path, data: Path | None) -> dict[str, str]:
    samples = corpus.originals(data)
    inks = [sample.ink for sample in samples[: corpus.QUERIES]]
    with closing(sketchsql.connect(work / "sketches.db")) as db, db:
        rows = islice(corpus.stored(samples), SKETCHES)
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", rows)
    bundle = slimmed(work / "sketches.db")
    with served(Path(__file__).with_name("browser"), bundle) as (_, address), closing(browser.new_page()) as page:
        page.goto(address)
        found = page.evaluate("text => measure('symbols.db', text)", f"[{','.join(ink.to_json() for ink in inks)}]")
    search, names = (Timing.of(np.divide(one["times"], 1000), one["answers"]) for one in found.values())
    with closing(sketchsql.connect(bundle, readonly=True)) as db:
        pairs = list(zip(inks, search.answers, names.answers, strict=True))
        hits = np.mean([match.id in ids for ink, ids, _ in pairs for match in db.search(ink, 10)])
        labels = np.mean([db.recognize(ink) == label for ink, _, label in pairs])
    return {
        f"a search of {SKETCHES:,} sketches, median / 99th percentile": f"{search} ms",
        "a recognition among them": f"{names} ms",
        f"top-ten hits that Python also gives, over {len(inks):,} drawings": f"{hits:.2%}",
        "labels that are Python's": f"{labels:.2%}",
    }


def finder(browser: Browser, work: Path, icons: Path) -> dict[str, str]:
    files = sorted(icons.glob("*.svg"))
    with closing(sketchsql.connect(work / "icons.db")) as db:
        db.import_files([files[n * len(files) // ICONS] for n in range(ICONS)], label_from="file")
        count = db.execute("SELECT count(*) FROM sketches").get
    times = []
    with served(ROOT / "examples/web", slimmed(work / "icons.db")) as (folder, address):
        size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in folder.rglob("*") if file.is_file())
        for _ in range(VISITS):
            with closing(browser.new_page()) as page:  # which has an empty cache of its own
                page.add_init_script(_FIRST_ANSWER)
                page.goto(address)
                times.append(page.evaluate("answered"))
    return {
        f"the symbol finder with {count:,} icons, every file gzipped": f"{size / 1e6:.2f} MB",
        f"from navigation to its first results, median of {VISITS} first visits": f"{statistics.median(times):.0f} ms",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("icons", metavar="ICONS", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of .ndjson.gz files of real ink; without it, synthetic ink")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as work,
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=shutil.which("chromium"))) as browser,
    ):
        figures = queries(browser, Path(work), args.data) | finder(browser, Path(work), args.icons)
        print(f"| in Chromium {browser.version}, on one thread | |\n|---|---|")
    print("\n".join(f"| {name} | {figure} |" for name, figure in figures.items()))


if __name__ == "__main__":
    main()
