"""sketchsql demo"""

import argparse
import shlex
import textwrap
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np

from sketchsql.cli.output import print_rows
from sketchsql.database import Database, connect
from sketchsql.errors import SketchError
from sketchsql.ink import Ink, as_ink
from sketchsql.sheet import contact_sheet
from sketchsql.synthetic import SYMBOLS, Writer, collection
from sketchsql.synthetic.figures import line, regular

_WANTED = "resistor"
_PICTURED = (_WANTED, "control-valve", "hex-nut", "transistor")
_HITS = 5
_STAR = line(*[regular(0, 1, 5, -90)[corner][0] for corner in (3, 0, 2, 4, 1, 3)])  # not among SYMBOLS

_SEARCH = f"""
    SELECT r.rank, id, s.label, s.author, r.similarity
    FROM sketch_search(:query, {_HITS}) AS r JOIN sketches AS s USING (id) ORDER BY r.rank"""
_TOPOLOGY = """
    SELECT r.rank, id, s.label, s.author, r.similarity
    FROM sketch_search(:query, 3, 'topology') AS r JOIN sketches AS s USING (id) ORDER BY r.rank"""
_RESULTS = """
    SELECT s.label, count(*) AS results, min(r.rank) AS best_rank
    FROM sketch_results AS r JOIN sketches AS s USING (id)
    WHERE r.query_id = 1 GROUP BY s.label ORDER BY best_rank LIMIT 3"""
_RATE = """
    INSERT INTO sketch_ratings(query_id, sketch_id, relevant)
    SELECT 1, id, s.label = 'inductor'
    FROM sketch_results AS r JOIN sketches AS s USING (id) WHERE r.query_id = 1"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="FOLDER",
        nargs="?",
        type=Path,
        default=Path(),
        help="where to write demo.db, demo.svg and demo.json, or demo-2.db and so on if those exist (default: here)",
    )


def run(args: argparse.Namespace) -> int:
    database, picture, query_file = _new_files(args.folder)
    newcomer, rng = Writer(0), np.random.default_rng(0)
    queries = {name: newcomer.draw(SYMBOLS[name], rng, name) for name in _PICTURED}
    query = queries[_WANTED]
    query_file.write_text(query.to_json(), encoding="utf-8")
    with closing(connect(database)) as db:
        _fill(db)
        _step(db, f"Search. :query is a {_WANTED} by a writer who is not in the database.", _SEARCH, query=query)
        _step(db, "Search by how lines and curves meet: far coarser, but it ignores rotation.", _TOPOLOGY, query=query)
        picture.write_text(contact_sheet(_beside_hits(db, *item) for item in queries.items()), encoding="utf-8")
        _feedback(db, query)
        _recognition(db, query, *(newcomer.draw(_STAR, rng, "star") for _ in range(2)))
    db_name, query_name = shlex.quote(str(database)), shlex.quote(str(query_file))
    print(f"\nWrote {database}, the query as {query_file}, and {picture}: a picture of queries beside their hits.")
    print(f"Search it with a file:        sketchsql search {db_name} {query_name}")
    print(f"Draw your own in a browser:   sketchsql serve {db_name}")
    return 0


def _new_files(folder: Path) -> list[Path]:
    """Three empty files, under the first name that nothing in the folder has."""
    if folder.exists() and not folder.is_dir():
        raise SketchError(f"{folder} is a file; demo takes a folder to write in")
    folder.mkdir(parents=True, exist_ok=True)
    stems = (f"demo-{number}" if number > 1 else "demo" for number in count(1))
    taken = {path.name.lower().partition(".")[0] for path in folder.iterdir()}
    stem = next(stem for stem in stems if stem not in taken)
    paths = [folder / f"{stem}.{suffix}" for suffix in ("db", "svg", "json")]
    for path in paths:
        path.touch(exist_ok=False)
    return paths


def _fill(db: Database) -> None:
    sql = "INSERT INTO sketches(ink, label, author) VALUES (?, ?, ?)"
    print(f"-- Store synthetic sketches: {len(SYMBOLS)} symbols, drawn twice by each of ten simulated writers.")
    print(f"{sql};", flush=True)
    with db:
        db.executemany(sql, ((ink.to_blob(), label, author) for ink, label, author in collection()))
    _step(db, "", "SELECT count(*) AS sketches, count(DISTINCT label) AS labels FROM sketches")


def _feedback(db: Database, query: Ink) -> None:
    ask = "INSERT INTO sketch_queries(id, ink, k) VALUES (1, :query, 30)"
    _step(db, "Feedback. Store the query, and read its results from a view.", ask, query=query)
    _step(db, "", _RESULTS)
    _step(db, "Suppose that the zigzag was meant as a coil: rate the results, and read the view again.", _RATE)
    _step(db, "", _RESULTS)


def _recognition(db: Database, query: Ink, star: Ink, another: Ink) -> None:
    sql = "SELECT recognize(:query) AS query, coalesce(recognize(:star), 'NULL') AS star"
    _step(db, "Recognize. The labelled rows are all the teaching, and none is a star.", sql, query=query, star=star)
    teach = "INSERT INTO sketches(ink, label, author) VALUES (:star, 'star', 'newcomer')"
    _step(db, "Teach a new symbol with one row, and draw it again.", teach, star=star)
    _step(db, "", "SELECT recognize(:another_star, 'newcomer') AS another_star", another_star=another)


def _step(db: Database, comment: str, sql: str, **inks: Ink) -> None:
    """Print a statement, run it, and print its rows."""
    print(f"\n-- {comment}\n" if comment else "", textwrap.dedent(sql).strip(), ";", sep="")
    cursor = db.execute(sql, {name: ink.to_blob() for name, ink in inks.items()})
    if sql.lstrip().startswith("SELECT"):
        print()
        print_rows([name for name, _ in cursor.get_description()], cursor)


def _beside_hits(db: Database, name: str, query: Ink) -> list[tuple[Ink, str]]:
    hits = [(as_ink(hit.ink), f"{hit.label}\n{hit.author}: {hit.similarity:.2f}") for hit in db.search(query, _HITS)]
    return [(query, f"QUERY\n{name}"), *hits]
