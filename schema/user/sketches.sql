-- What users write. These tables are the only truth: every other table can be rebuilt from them.

CREATE TABLE sketches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so an app's own references cannot pass to another drawing
    ink BLOB,                             -- an ink blob, or JSON text
    label TEXT,                           -- a row with a label teaches the recognizer
    author TEXT,
    source TEXT,
    meta TEXT                             -- JSON
);

CREATE INDEX sketch_labels ON sketches (label, author) WHERE label IS NOT NULL;

CREATE INDEX sketch_authors ON sketches (author, label) WHERE author IS NOT NULL;

CREATE INDEX sketch_sources ON sketches (source) WHERE source IS NOT NULL;

CREATE TABLE sketch_queries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ink BLOB,          -- a drawing to look for,
    sketch_id INTEGER, -- or a stored one
    k INTEGER NOT NULL DEFAULT 20 CHECK (typeof(k) = 'integer' AND k >= 0),
    method TEXT NOT NULL DEFAULT 'shape' CHECK (lower(method) IN ('shape', 'shape-exact', 'topology')),
    CONSTRAINT "a query has either ink or a sketch_id" CHECK ((ink IS NULL) <> (sketch_id IS NULL))
);

CREATE TABLE sketch_ratings (
    query_id INTEGER NOT NULL,
    sketch_id INTEGER NOT NULL,
    relevant INTEGER NOT NULL CHECK (relevant IN (0, 1)),
    round INTEGER NOT NULL DEFAULT 1 CHECK (typeof(round) = 'integer'),
    PRIMARY KEY (query_id, sketch_id) ON CONFLICT REPLACE
);

CREATE INDEX sketch_rated ON sketch_ratings (sketch_id);

CREATE TABLE sketch_stroke_labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- the order in which the stroke classifier learns
    author TEXT,
    ink BLOB,                             -- one stroke
    class TEXT
);

CREATE INDEX sketch_stroke_authors ON sketch_stroke_labels (author);

-- 'format' is the version of this schema. The other rows are derived, such as the version of each derivation.
CREATE TABLE sketch_settings (
    name TEXT PRIMARY KEY,
    value
) WITHOUT ROWID;
