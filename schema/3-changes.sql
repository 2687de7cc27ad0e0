-- How any tool's writes are noticed. Two rules hold for every stored trigger and view:
--   * They use built-in SQL alone, so every SQLite tool can run them.
--   * Only the triggers on `sketches` name it, so it can be rebuilt by copy, drop and rename.
-- A statement's OR IGNORE or OR FAIL overrides that of the triggers it fires, so none relies on a conflict clause.

-- The latest changes, from which open connections bring their caches up to date. The token tells an entry from one
-- that had the same seq and was rolled back.
CREATE TABLE sketch_log (
    seq INTEGER PRIMARY KEY,
    sketch_id INTEGER,                  -- NULL for a change to something other than a sketch
    redrawn INTEGER NOT NULL DEFAULT 0, -- not 0 if the id now names other ink, or none
    token INTEGER NOT NULL DEFAULT (random())
);

CREATE TRIGGER sketch_log_trim AFTER INSERT ON sketch_log WHEN NEW.seq % 256 = 0
BEGIN
    DELETE FROM sketch_log WHERE seq <= NEW.seq - 4096;
END;

CREATE TRIGGER sketch_log_redrawn AFTER INSERT ON sketch_log WHEN NEW.redrawn
BEGIN
    DELETE FROM sketch_derived WHERE sketch_id = NEW.sketch_id;
    DELETE FROM sketch_primitives WHERE sketch_id = NEW.sketch_id;
    DELETE FROM sketch_errors WHERE sketch_id = NEW.sketch_id;
    INSERT INTO sketch_pending (sketch_id)
    SELECT NEW.sketch_id WHERE NOT EXISTS (SELECT 1 FROM sketch_pending WHERE sketch_id = NEW.sketch_id);
END;

-- REPLACE fires no delete trigger, so an insert clears whatever its id had.
CREATE TRIGGER sketch_inserted AFTER INSERT ON sketches
BEGIN
    DELETE FROM sketch_ratings WHERE sketch_id = NEW.id;
    INSERT INTO sketch_log (sketch_id, redrawn) VALUES (NEW.id, 1);
END;

CREATE TRIGGER sketch_deleted AFTER DELETE ON sketches
BEGIN
    DELETE FROM sketch_ratings WHERE sketch_id = OLD.id;
    INSERT INTO sketch_log (sketch_id, redrawn) VALUES (OLD.id, 1);
END;

CREATE TRIGGER sketch_redrawn AFTER UPDATE ON sketches WHEN NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink
BEGIN
    DELETE FROM sketch_ratings WHERE sketch_id = NEW.id OR (sketch_id = OLD.id AND NEW.ink IS NOT OLD.ink);
    -- A sketch that is only renumbered keeps its ratings and queries. The entry of 2 tells sketch_query_changed so.
    UPDATE sketch_ratings SET sketch_id = NEW.id WHERE sketch_id = OLD.id;
    INSERT INTO sketch_log (sketch_id, redrawn) SELECT NEW.id, 2 WHERE NEW.ink IS OLD.ink;
    UPDATE sketch_queries SET sketch_id = NEW.id WHERE NEW.id <> OLD.id AND sketch_id = OLD.id;
    INSERT INTO sketch_log (sketch_id, redrawn) SELECT OLD.id, 1 UNION SELECT NEW.id, 1;
END;

CREATE TRIGGER sketch_relabelled AFTER UPDATE ON sketches
WHEN NEW.label IS NOT OLD.label OR NEW.author IS NOT OLD.author
BEGIN
    INSERT INTO sketch_log (sketch_id) VALUES (NEW.id);
END;

CREATE TRIGGER sketch_query_inserted AFTER INSERT ON sketch_queries
BEGIN
    DELETE FROM sketch_ratings WHERE query_id = NEW.id;
    DELETE FROM sketch_query_vectors WHERE query_id = NEW.id;
    INSERT INTO sketch_query_vectors (query_id) SELECT NEW.id WHERE NEW.ink IS NOT NULL;
END;

CREATE TRIGGER sketch_query_deleted AFTER DELETE ON sketch_queries
BEGIN
    DELETE FROM sketch_ratings WHERE query_id = OLD.id;
    DELETE FROM sketch_query_vectors WHERE query_id = OLD.id;
END;

CREATE TRIGGER sketch_query_changed AFTER UPDATE ON sketch_queries
WHEN NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink OR NEW.sketch_id IS NOT OLD.sketch_id
BEGIN
    DELETE FROM sketch_ratings WHERE query_id = OLD.id AND (NEW.ink IS NOT OLD.ink OR NEW.sketch_id IS NOT OLD.sketch_id)
        AND (SELECT redrawn FROM sketch_log ORDER BY seq DESC LIMIT 1) IS NOT 2;
    DELETE FROM sketch_ratings WHERE NEW.id <> OLD.id AND query_id = NEW.id;
    UPDATE sketch_ratings SET query_id = NEW.id WHERE NEW.id <> OLD.id AND query_id = OLD.id;
    DELETE FROM sketch_query_vectors WHERE query_id IN (OLD.id, NEW.id);
    INSERT INTO sketch_query_vectors (query_id) SELECT NEW.id WHERE NEW.ink IS NOT NULL;
END;

CREATE TRIGGER sketch_stroke_label_inserted AFTER INSERT ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_changed AFTER UPDATE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_deleted AFTER DELETE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;
