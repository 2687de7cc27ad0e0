-- Made on each of the library's connections, and never stored: they name functions that other tools lack.

-- sketch_guard refuses a bad row at the statement that brings it, and fills the derived tables inside the commit.
CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_insert BEFORE INSERT ON main.sketches
BEGIN
    INSERT INTO sketch_guard (kind, a) VALUES ('ink', iif(typeof(NEW.ink) = 'text', CAST(NEW.ink AS BLOB), NEW.ink));
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_update BEFORE UPDATE ON main.sketches
BEGIN
    INSERT INTO sketch_guard (kind, a)
    VALUES (iif(NEW.ink IS NOT OLD.ink, 'ink', NULL), iif(typeof(NEW.ink) = 'text', CAST(NEW.ink AS BLOB), NEW.ink));
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_delete BEFORE DELETE ON main.sketches
BEGIN
    INSERT INTO sketch_guard (kind) VALUES (NULL);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_query_insert BEFORE INSERT ON main.sketch_queries
BEGIN
    INSERT INTO sketch_guard (kind, a, b, c, d) VALUES ('query', NEW.ink, NEW.sketch_id, NEW.k, NEW.method);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_query_update BEFORE UPDATE ON main.sketch_queries
BEGIN
    INSERT INTO sketch_guard (kind, a, b, c, d) VALUES ('query', NEW.ink, NEW.sketch_id, NEW.k, NEW.method);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_rating BEFORE INSERT ON main.sketch_ratings
BEGIN
    INSERT INTO sketch_guard (kind, a, b, c) VALUES ('rating', NEW.query_id, NEW.sketch_id, NEW.relevant);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_stroke_insert BEFORE INSERT ON main.sketch_stroke_labels
BEGIN
    INSERT INTO sketch_guard (kind, a, b, c) VALUES ('stroke', NEW.author, NEW.ink, NEW.class);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_stroke_update BEFORE UPDATE ON main.sketch_stroke_labels
BEGIN
    INSERT INTO sketch_guard (kind, a, b, c) VALUES ('stroke', NEW.author, NEW.ink, NEW.class);
END;

CREATE TEMP TRIGGER IF NOT EXISTS sketch_guard_stroke_delete BEFORE DELETE ON main.sketch_stroke_labels
BEGIN
    INSERT INTO sketch_guard (kind) VALUES (NULL);
END;

CREATE TEMP VIEW IF NOT EXISTS sketch_results AS
SELECT q.id AS query_id, r.rank, r.id, r.distance, r.similarity
FROM main.sketch_queries AS q, sketch_refine(q.id) AS r;
