-- What an app needs to answer drawings without Python. `sketchsql bundle` fills these tables, which are otherwise empty.
-- Nothing else rewrites them, so a bundle's graphs and descriptions always belong together. docs/bundle.md has the details.

CREATE TABLE sketch_bundle (
    name TEXT PRIMARY KEY,
    value
) WITHOUT ROWID;

CREATE TABLE sketch_graphs (
    name TEXT PRIMARY KEY,
    graph BLOB NOT NULL -- an ONNX file. Python never reads it
);

-- A row goes when its sketch is deleted, replaced or given other ink. In a slim bundle it cannot be derived again.
CREATE TABLE sketch_descriptions (
    sketch_id INTEGER PRIMARY KEY,
    code BLOB NOT NULL, -- int8: the embedding is this, scaled to a length of 1
    trace BLOB NOT NULL -- int8: the pen's path
);
