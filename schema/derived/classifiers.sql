-- The stroke classifier of each author who has rows in sketch_stroke_labels.
CREATE TABLE sketch_models (
    author TEXT,
    kind TEXT NOT NULL,
    version TEXT NOT NULL,
    model BLOB NOT NULL, -- arrays and JSON
    UNIQUE (author, kind)
);
