-- The index that sketch_spot reads: for each drawing that may hold several symbols, the groups of its strokes that
-- may be one. A drawing of one symbol has no row. Numbers are little-endian.

CREATE TABLE sketch_pages (
    sketch_id INTEGER PRIMARY KEY,
    candidates BLOB NOT NULL, -- for each group: a scale (float32), embedding / scale (int8), its doubt (uint8), size (uint32)
    strokes BLOB NOT NULL     -- the strokes of each group in turn, numbered from 0 (uint32); on a traced page, its pieces
);

CREATE TRIGGER sketch_page_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_pages WHERE sketch_id = OLD.sketch_id;
END;

-- The file's own groups are among the candidates, so a change to them has the page derived again.
CREATE TRIGGER sketch_groups_added AFTER INSERT ON sketch_origins
WHEN NEW.groups IS NOT NULL OR EXISTS (SELECT 1 FROM sketch_pages WHERE sketch_id = NEW.sketch_id)
BEGIN
    INSERT INTO sketch_log (sketch_id, redrawn) VALUES (NEW.sketch_id, 1);
END;

CREATE TRIGGER sketch_groups_changed AFTER UPDATE ON sketch_origins
WHEN NEW.groups IS NOT OLD.groups OR NEW.sketch_id <> OLD.sketch_id
BEGIN
    INSERT INTO sketch_log (sketch_id, redrawn) SELECT NEW.sketch_id, 1 UNION SELECT OLD.sketch_id, 1;
END;

CREATE TRIGGER sketch_groups_dropped AFTER DELETE ON sketch_origins WHEN OLD.groups IS NOT NULL
BEGIN
    INSERT INTO sketch_log (sketch_id, redrawn) VALUES (OLD.sketch_id, 1);
END;
