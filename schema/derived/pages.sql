-- The index that sketch_spot reads: for each drawing that may hold several symbols, the groups of its strokes that
-- may be one. A drawing of one symbol has no row. Numbers are little-endian.

CREATE TABLE sketch_pages (
    sketch_id INTEGER PRIMARY KEY,
    candidates BLOB NOT NULL, -- for each group: a scale (float32), embedding / scale (int8), its doubt and size (uint8)
    strokes BLOB NOT NULL     -- the strokes of each group in turn, numbered from 0 (uint32)
);

CREATE TRIGGER sketch_page_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_pages WHERE sketch_id = OLD.sketch_id;
END;
