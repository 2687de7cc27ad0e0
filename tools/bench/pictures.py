"""Time `sketchsql import` of filled icons, of a font, and of a 12-megapixel photograph.

    python -m tools.bench.pictures [ICON_FOLDER]

Without a folder, the icons are the symbols of Matplotlib's DejaVu Sans Bold, as SVG files. The photograph is simulated:
pencil on squared paper, on a desk, in a shadow. Starting Python is included, and memory is measured on Linux.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import matplotlib
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont

import sketchsql
from tests.photographs import page_of_symbols, photograph

FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
SYMBOLS = range(0x2190, 0x2C00)  # arrows, mathematics, shapes and dingbats
PHOTOGRAPH = (4000, 3000)
IMPORT = """
import sys
from sketchsql.cli import main
from tools.bench.timing import peak_megabytes
main(["import", *sys.argv[1:]])
print(peak_megabytes())
"""


def write_icons(folder: Path) -> None:
    font = TTFont(FONT)
    glyphs = font.getGlyphSet()
    for code, name in font.getBestCmap().items():
        if code in SYMBOLS:
            glyphs[name].draw(pen := SVGPathPen(glyphs))
            shape = f'<path transform="scale(1 -1)" d="{pen.getCommands()}"/>'
            (folder / f"{code:X}.svg").write_text(f'<svg viewBox="-200 -2000 2600 2600">{shape}</svg>')


def measure(what: str, database: Path, *arguments: str | Path) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-c", IMPORT, database, *arguments]
    run = subprocess.run(command, check=True, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    with sketchsql.connect(database) as db:
        ((rows,),) = db.execute("SELECT count(*) FROM sketches")
    print(f"| {what} | {rows:,} | {seconds:.1f} | {rows / seconds:.3g} | {float(run.stdout.split()[-1]):.0f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        icons = Path(sys.argv[1]) if len(sys.argv) > 1 else folder / "icons"
        if len(sys.argv) == 1:
            icons.mkdir()
            write_icons(icons)
        page = page_of_symbols(*PHOTOGRAPH, 70)
        shot = photograph(page, PHOTOGRAPH, 7, 0.45, pencil=True, squares=70, tilt=3, shadow=0.4, desk=True)
        shot.save(folder / "page.jpg", quality=92)
        print("| import of | rows | seconds | rows a second | peak MB |\n|---|---|---|---|---|")
        measure("icons", folder / "icons.db", icons)
        measure("a font's letters", folder / "font.db", FONT, "--chars", "U+0020-04FF")
        measure("a photograph", folder / "page.db", folder / "page.jpg")


if __name__ == "__main__":
    main()
