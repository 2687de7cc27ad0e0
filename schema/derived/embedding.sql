CREATE TABLE sketch_embeddings (
    sketch_id INTEGER PRIMARY KEY,
    embedding BLOB NOT NULL -- float32, little-endian, of length 1
);

CREATE TRIGGER sketch_embedding_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_embeddings WHERE sketch_id = OLD.sketch_id;
END;

-- The index of a large file: k-means cells of embeddings. These three tables are empty in a small file.
CREATE TABLE sketch_cells (
    id INTEGER PRIMARY KEY,
    centre BLOB NOT NULL -- float32
);

CREATE TABLE sketch_cell_entries (
    cell INTEGER PRIMARY KEY,
    entries BLOB NOT NULL -- for each sketch: its id (int64), a scale (float32), and the embedding before it was scaled (int8)
);

CREATE TABLE sketch_cell_members (
    sketch_id INTEGER PRIMARY KEY,
    cell INTEGER NOT NULL
);
