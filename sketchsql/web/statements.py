"""All the SQL that the page can run. It sends a name and values, never SQL."""

from enum import Enum, auto
from textwrap import dedent
from typing import NamedTuple

_THUMBNAIL, _LARGE, _LARGEST = 96, 240, 560  # pixels
_DELETED = "sketch {id} has been deleted"
_PAGE = "iif(json_valid(meta), meta ->> 'page', NULL) AS page"


class Kind(Enum):
    READ = auto()
    SLOW_READ = auto()  # it may read every sketch
    FEEDBACK = auto()  # a write that changes only one query's results
    EDIT = auto()  # a write that can be undone, and after which every view is read again


class Cards(Enum):
    """Whether each row is a stored sketch, which may have an original picture."""

    NONE = auto()
    EACH = auto()
    DISTINCT = auto()  # and identical drawings are sent as one row, with its `copies`


class Statement(NamedTuple):
    caption: str  # over it, in the SQL panel
    sql: str
    kind: Kind = Kind.READ
    size: int = _THUMBNAIL  # of the pictures that its ink is sent as
    cards: Cards = Cards.NONE
    if_none: str = ""  # the error, if it must give a row and gives none

    @property
    def writes(self) -> bool:
        return self.kind in (Kind.FEEDBACK, Kind.EDIT)


def _browse(condition: str) -> Statement:
    """Newest first, from an id down, so that the last page costs no more than the first."""
    return Statement(
        "This page of sketches",
        f"""
        SELECT id, label, author, source, ink, {_PAGE}
        FROM sketches WHERE {condition}id <= :from_id
        ORDER BY id DESC LIMIT :k""",
        cards=Cards.EACH,
    )


_LIBRARY = {
    "count": Statement("The number of sketches", "SELECT count(*) AS sketches FROM sketches"),
    "labels": Statement(
        "The labels",
        "SELECT label, count(*) AS sketches FROM sketches WHERE label > '' GROUP BY label LIMIT :k",
    ),
    "authors": Statement("The authors", "SELECT DISTINCT author FROM sketches WHERE author > '' LIMIT :k"),
    "browse": _browse(""),
    "browse_label": _browse("label = :label AND "),
    "browse_unlabelled": _browse("coalesce(label, '') = '' AND "),
    "browse_text": _browse("instr(lower(label), lower(:text)) AND "),
    "open": Statement(
        "One sketch",
        f"SELECT id, label, author, source, :strokes AS strokes, ink, {_PAGE} FROM sketches WHERE id = :id",
        size=_LARGEST,
        cards=Cards.EACH,
        if_none=_DELETED,
    ),
    "sketches": Statement(
        "Some sketches",
        "SELECT s.id, label, author, source, ink FROM json_each(:ids) AS m JOIN sketches AS s ON s.id = m.value",
        cards=Cards.EACH,
    ),
    "copy": Statement("Its strokes", "SELECT sketch_json(ink) AS json FROM sketches WHERE id = :id", if_none=_DELETED),
    "example": Statement(
        "A sketch at random",
        """
        SELECT sketch_json(ink) AS json FROM sketches WHERE id = (
            SELECT id FROM (SELECT id FROM sketches ORDER BY id DESC LIMIT :k) ORDER BY random())""",
        if_none="no sketch is stored",
    ),
    "suspects": Statement(
        "The labels that are likely wrong",
        "SELECT id, label, suggested, like_id FROM sketch_suspects LIMIT :k",
        Kind.SLOW_READ,
    ),
    "teach": Statement(
        "Stored the drawing",
        """
        INSERT INTO sketches (ink, label, author, source)
        VALUES (sketch_ink(:ink), :label, :author, 'pad') RETURNING id""",
        Kind.EDIT,
    ),
    "edit": Statement(
        "Changed the sketch. NULL keeps a value, and '' clears it",
        """
        UPDATE sketches
        SET label = nullif(coalesce(:label, label), ''),
          author = nullif(coalesce(:author, author), '')
        WHERE id = :id RETURNING id""",
        Kind.EDIT,
        if_none=_DELETED,
    ),
    "delete": Statement(
        "Deleted the sketch", "DELETE FROM sketches WHERE id = :id RETURNING id", Kind.EDIT, if_none=_DELETED
    ),
}

_SEARCH = {
    "search": Statement(
        "The results",
        """
        SELECT id, r.similarity, s.label, s.author, s.source, s.ink
        FROM sketch_search(:ink, :k, :method) AS r
        JOIN sketches AS s USING (id) ORDER BY r.rank""",
        cards=Cards.DISTINCT,
    ),
    "spot": Statement(
        "The places inside pages",
        f"""
        SELECT id, r.similarity, r.strokes, s.label, s.author, s.source, s.ink,
          {_PAGE}
        FROM sketch_spot(:ink, :k, NULL, 1) AS r
        JOIN sketches AS s USING (id) ORDER BY r.rank""",
        size=_LARGE,
    ),
    "results": Statement(
        "The results, with the marks applied",
        """
        SELECT id, r.similarity, s.label, s.author, s.source, s.ink
        FROM sketch_results AS r JOIN sketches AS s USING (id)
        WHERE r.query_id = :query_id ORDER BY r.rank""",
        cards=Cards.DISTINCT,
    ),
    "ask": Statement(
        "Stored the query",
        """
        INSERT INTO sketch_queries (ink, k, method)
        VALUES (sketch_ink(:ink), :k, :method) RETURNING id""",
        Kind.FEEDBACK,
    ),
    "widen": Statement(
        "Asked for more results", "UPDATE sketch_queries SET k = :k WHERE id = :query_id", Kind.FEEDBACK
    ),
    "rate": Statement(
        "Stored this round's marks",
        """
        INSERT INTO sketch_ratings (query_id, sketch_id, relevant, round)
        SELECT :query_id, s.id, r.value, :round
        FROM json_each(:ratings) AS r JOIN sketches AS s ON s.id = r.key""",
        Kind.FEEDBACK,
    ),
    "unrate": Statement(
        "Withdrew marks",
        """
        DELETE FROM sketch_ratings
        WHERE query_id = :query_id AND sketch_id IN (SELECT value FROM json_each(:ids))""",
        Kind.FEEDBACK,
    ),
}

_RECOGNITION = {
    # Only the default method can tell an untaught drawing, so it is asked whichever one ranks the labels.
    "candidates": Statement(
        "The likely labels, and whether the drawing is like anything taught",
        """
        SELECT label, score, (SELECT recognize(:ink, :author)) IS NOT NULL AS known
        FROM sketch_candidates(:ink, :author, :k, :method) ORDER BY rank""",
    ),
    "complete": Statement(
        "What the drawing may become",
        "SELECT label, score FROM sketch_complete(:ink, :author, :k) ORDER BY rank",
    ),
    "symbols": Statement(
        "The taught symbols on the page",
        "SELECT label, score, x0, y0, x1, y1 FROM sketch_symbols(:ink, :author)",
    ),
    "segments": Statement("The lines, arcs and ellipses", "SELECT * FROM sketch_segments(:ink)"),
    "relations": Statement("How they meet", "SELECT relation, a, b FROM sketch_relations(:ink) LIMIT :k"),
}

_STROKES = {
    "authored": Statement("The author's sketches", "SELECT count(*) AS sketches FROM sketches WHERE author IS :author"),
    "questions": Statement(
        "The strokes most in doubt",
        """
        SELECT s.id, s.label, s.ink, json_array(q.stroke) AS strokes,
          q.stroke, q.guess, q.ink AS stroke_ink, sketch_json(q.ink) AS json
        FROM sketch_questions(:author, :k) AS q
        JOIN sketches AS s ON s.id = q.sketch_id ORDER BY q.margin""",
        Kind.SLOW_READ,
        _LARGE,
    ),
    "answer": Statement(
        "Stored the answer",
        """
        INSERT INTO sketch_stroke_labels (author, ink, class)
        VALUES (:author, sketch_ink(:ink), :class)""",
        Kind.EDIT,
    ),
    "answers": Statement(
        "The answers so far",
        """
        SELECT id, class, ink FROM sketch_stroke_labels
        WHERE author IS :author ORDER BY id DESC LIMIT :k""",
    ),
    "withdraw": Statement(
        "Withdrew the answer",
        "DELETE FROM sketch_stroke_labels WHERE id = :id RETURNING id",
        Kind.EDIT,
        if_none="that answer has been withdrawn already",
    ),
}

STATEMENTS = {
    name: statement._replace(sql=dedent(statement.sql).strip())
    for name, statement in (_LIBRARY | _SEARCH | _RECOGNITION | _STROKES).items()
}
