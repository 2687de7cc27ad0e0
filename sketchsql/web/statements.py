"""Everything that the page can ask of the database. It sends a name and values, never SQL."""

from textwrap import dedent
from typing import NamedTuple

_THUMBNAIL = 96  # pixels


class Statement(NamedTuple):
    """A column named ink is sent as a picture, with the strokes in a column named strokes highlighted."""

    sql: str
    writes: bool = False
    size: int = _THUMBNAIL  # of those pictures


def _page(condition: str) -> Statement:
    """Newest first, from an id down, so that the last page costs no more than the first."""
    return Statement(f"""
        SELECT id, label, author, ink FROM sketches
        WHERE {condition}id <= :from_id
        ORDER BY id DESC LIMIT :k""")


_WRITTEN = {
    "count": Statement("SELECT count(*) AS sketches FROM sketches"),
    "labels": Statement("""
        SELECT label, count(*) AS sketches FROM sketches
        WHERE label IS NOT NULL GROUP BY label LIMIT :k"""),
    "authors": Statement("SELECT DISTINCT author FROM sketches WHERE author IS NOT NULL LIMIT :k"),
    "search": Statement("""
        SELECT id, r.similarity, s.label, s.author, s.ink
        FROM sketch_search(:ink, :k, :method) AS r
        JOIN sketches AS s USING (id) ORDER BY r.rank"""),
    "spot": Statement(
        """
        SELECT id, r.similarity, r.strokes, s.label, s.author, s.ink
        FROM sketch_spot(:ink, :k) AS r
        JOIN sketches AS s USING (id) ORDER BY r.rank""",
        size=240,
    ),
    "ask": Statement(
        """
        INSERT INTO sketch_queries (ink, k, method)
        VALUES (sketch_ink(:ink), :k, :method) RETURNING id""",
        writes=True,
    ),
    "rate": Statement(
        """
        INSERT INTO sketch_ratings (query_id, sketch_id, relevant, round)
        SELECT :query_id, s.id, r.value, :round
        FROM json_each(:ratings) AS r JOIN sketches AS s ON s.id = r.key""",
        writes=True,
    ),
    "results": Statement("""
        SELECT id, r.similarity, s.label, s.author, s.ink
        FROM sketch_results AS r JOIN sketches AS s USING (id)
        WHERE r.query_id = :query_id ORDER BY r.rank"""),
    "candidates": Statement("""
        SELECT label, score,
          (SELECT recognize(:ink, :author, :method)) AS recognized
        FROM sketch_candidates(:ink, :author, :k, :method) ORDER BY rank"""),
    "complete": Statement("""
        SELECT label, score
        FROM sketch_complete(:ink, :author, :k) ORDER BY rank"""),
    "segments": Statement("SELECT * FROM sketch_segments(:ink)"),
    "relations": Statement("SELECT relation, a, b FROM sketch_relations(:ink) LIMIT :k"),
    "teach": Statement(
        """
        INSERT INTO sketches (ink, label, author, source)
        VALUES (sketch_ink(:ink), :label, :author, 'pad') RETURNING id""",
        writes=True,
    ),
    "browse": _page(""),
    "browse_label": _page("label = :label AND "),
    "browse_unlabelled": _page("label IS NULL AND "),
    "open": Statement(
        "SELECT id, label, author, source, :strokes AS strokes, ink FROM sketches WHERE id = :id", size=560
    ),
    "copy": Statement("SELECT sketch_json(ink) AS json FROM sketches WHERE id = :id"),
    "example": Statement("""
        SELECT sketch_json(ink) AS json FROM sketches WHERE id = (
            SELECT id FROM (SELECT id FROM sketches ORDER BY id DESC LIMIT :k) ORDER BY random())"""),
    "relabel": Statement("UPDATE sketches SET label = :label WHERE id = :id", writes=True),
    "delete": Statement("DELETE FROM sketches WHERE id = :id", writes=True),
    "questions": Statement("""
        SELECT sketch_id, stroke, ink, sketch_json(ink) AS json, guess
        FROM sketch_questions(:author, :k)"""),
    "answer": Statement(
        """
        INSERT INTO sketch_stroke_labels (author, ink, class)
        VALUES (:author, sketch_ink(:ink), :class)""",
        writes=True,
    ),
}
STATEMENTS = {name: statement._replace(sql=dedent(statement.sql).strip()) for name, statement in _WRITTEN.items()}
