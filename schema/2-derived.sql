-- What the library works out from the ink, at commit. A sketch is in sketch_pending, sketch_derived or sketch_errors.

CREATE TABLE sketch_pending (
    sketch_id INTEGER PRIMARY KEY -- added, redrawn or deleted since the derived tables were last filled
);

CREATE TABLE sketch_errors (
    sketch_id INTEGER PRIMARY KEY,
    message TEXT NOT NULL
);

CREATE TABLE sketch_derived (
    sketch_id INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL, -- CRC-32 of the ink column, to find changes made while the triggers were missing
    topology INTEGER NOT NULL, -- a row of sketch_topologies
    embedding BLOB NOT NULL,   -- float32, little-endian, of length 1
    trace BLOB NOT NULL        -- the pen's path, for recognition
);

CREATE INDEX sketch_by_topology ON sketch_derived (topology);

-- Each distinct 8-D vector once: there are far fewer of them than sketches.
CREATE TABLE sketch_topologies (
    id INTEGER PRIMARY KEY,
    features BLOB NOT NULL UNIQUE, -- the eight columns as float32
    adjacent REAL NOT NULL,
    half_cross REAL NOT NULL,
    "cross" REAL NOT NULL,
    parallel REAL NOT NULL,
    cut REAL NOT NULL,
    tangent REAL NOT NULL,
    contain REAL NOT NULL,
    ellipse_cross REAL NOT NULL
);

CREATE VIEW sketch_topology AS
SELECT d.sketch_id, t.adjacent, t.half_cross, t."cross", t.parallel, t.cut, t.tangent, t.contain, t.ellipse_cross
FROM sketch_derived AS d JOIN sketch_topologies AS t ON t.id = d.topology;

CREATE VIEW sketch_vectors AS
SELECT d.sketch_id, t.features, d.embedding
FROM sketch_derived AS d LEFT JOIN sketch_topologies AS t ON t.id = d.topology;

CREATE TABLE sketch_primitives (
    sketch_id INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    stroke INTEGER NOT NULL,
    kind TEXT NOT NULL,                             -- 'line', 'arc' or 'ellipse'
    x0 REAL, y0 REAL, x1 REAL, y1 REAL,             -- the ends of a line or arc
    cx REAL, cy REAL, rx REAL, ry REAL, angle REAL, -- centre and radii; an ellipse's tilt, or where an arc starts
    sweep REAL,                                     -- how far an arc turns, signed. Angles are degrees
    PRIMARY KEY (sketch_id, seq)
) WITHOUT ROWID;

-- The vectors of queries that are ink. Both are NULL until the next commit of the library's.
CREATE TABLE sketch_query_vectors (
    query_id INTEGER PRIMARY KEY,
    topology INTEGER,
    embedding BLOB -- empty if the query holds no valid ink
);

CREATE INDEX sketch_queries_pending ON sketch_query_vectors (query_id) WHERE embedding IS NULL;

CREATE TABLE sketch_models (
    author TEXT,
    kind TEXT NOT NULL,
    version TEXT NOT NULL,
    model BLOB NOT NULL, -- arrays and JSON
    UNIQUE (author, kind)
);

-- The index of a large file: k-means cells of embeddings. These three tables are empty in a small file.
CREATE TABLE sketch_cells (
    id INTEGER PRIMARY KEY,
    centre BLOB NOT NULL -- float32
);

CREATE TABLE sketch_cell_entries (
    cell INTEGER PRIMARY KEY,
    entries BLOB NOT NULL -- for each sketch: its id (int64), a scale (float32), and embedding / scale (int8)
);

CREATE TABLE sketch_cell_members (
    sketch_id INTEGER PRIMARY KEY,
    cell INTEGER NOT NULL
);
