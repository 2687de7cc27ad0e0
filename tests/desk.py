"""A working folder for tests of import, and small files to put in it."""

import json

import sketchsql
from sketchsql import Ink
from sketchsql.cli import main


def strokes(n, *more):
    return [[[0, m, 50], [0, 30, m]] for m in (n, *more)]


def line(n, **fields):
    return json.dumps({"word": f"w{n}", "drawing": strokes(n)} | fields) + "\n"


def notebook(*pages):
    texts = ("".join(f"<stroke>0 0 {n} 30 50 {n}</stroke>" for n in page) for page in pages)
    return "<xournal>" + "".join(f"<page><layer>{text}</layer></page>" for text in texts) + "</xournal>"


SVG = '<svg><path d="M0 0L{} 9" stroke="red"/></svg>'


class Desk:
    """A working folder with a database in it."""

    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, *words):
        """The counts that are not zero."""
        self.status = main(["import", "a.db", *words, "--json"])
        out, self.err = self.capsys.readouterr()
        self.summary = json.loads(out)
        return {name: n for name, n in self.summary.items() if isinstance(n, int) and n and name != "files"}

    def sql(self, text, *values):
        db = sketchsql.connect("a.db")
        try:
            return db.execute(text, values).fetchall()
        finally:
            db.close()

    def column(self, name):
        return [value for (value,) in self.sql(f"SELECT {name} FROM sketches ORDER BY id")]

    def rate(self, sketch):
        self.sql("INSERT OR IGNORE INTO sketch_queries (id, ink) VALUES (1, ?)", Ink(strokes(1)))
        self.sql("INSERT INTO sketch_ratings (query_id, sketch_id, relevant) VALUES (1, ?, 1)", sketch)
