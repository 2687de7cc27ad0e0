-- How any tool's writes are noticed. Three rules hold for every stored trigger and view:
--   * They use built-in SQL alone, so every SQLite tool can run them.
--   * Only the triggers on `sketches` name it, so it can be rebuilt by copy, drop and rename.
--   * A statement's OR IGNORE or OR FAIL overrides that of the triggers it fires, so none relies on an OR clause.

-- A sketch is in one of these three tables: waiting, not ink, or derived.
CREATE TABLE sketch_pending (
    sketch_id INTEGER PRIMARY KEY -- added, redrawn or deleted since the derived tables were last filled
);

CREATE TABLE sketch_errors (
    sketch_id INTEGER PRIMARY KEY,
    message TEXT NOT NULL
);

-- Each derivation has a trigger on this table that drops its rows when a sketch leaves it.
CREATE TABLE sketch_checksums (
    sketch_id INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL -- CRC-32 of the ink column, to find changes made while the triggers were missing
);

-- Sketches that wait for one derivation alone, because its version has changed.
CREATE TABLE sketch_outdated (
    derivation TEXT NOT NULL,
    sketch_id INTEGER NOT NULL,
    PRIMARY KEY (derivation, sketch_id)
) WITHOUT ROWID;

-- Both vectors of each query. They are NULL until the next commit of the library's.
CREATE TABLE sketch_query_vectors (
    query_id INTEGER PRIMARY KEY,
    topology INTEGER,
    embedding BLOB -- empty if the query holds no valid ink
);

CREATE INDEX sketch_queries_pending ON sketch_query_vectors (query_id) WHERE embedding IS NULL;

-- The latest changes, from which open connections bring their caches up to date. The token tells an entry from one
-- that had the same seq and was rolled back.
CREATE TABLE sketch_log (
    seq INTEGER PRIMARY KEY,
    sketch_id INTEGER,                  -- NULL for a change to something other than a sketch
    redrawn INTEGER NOT NULL DEFAULT 0, -- 1 drops what was derived of the sketch, and makes it pending
    token INTEGER NOT NULL DEFAULT (random())
);

CREATE TRIGGER sketch_log_trim AFTER INSERT ON sketch_log WHEN NEW.seq % 256 = 0
BEGIN
    DELETE FROM sketch_log WHERE seq <= NEW.seq - 8192;
END;

CREATE TRIGGER sketch_log_redrawn AFTER INSERT ON sketch_log WHEN NEW.redrawn
BEGIN
    DELETE FROM sketch_checksums WHERE sketch_id = NEW.sketch_id;
    DELETE FROM sketch_errors WHERE sketch_id = NEW.sketch_id;
    INSERT INTO sketch_pending (sketch_id) VALUES (NEW.sketch_id) ON CONFLICT DO NOTHING;
END;

-- An app's own triggers run between ours. They may add ratings, or cancel the write or our AFTER trigger with RAISE.
-- So a write that takes a drawing away has two steps. The BEFORE trigger announces it here, which notes the ratings
-- that there were. The AFTER trigger confirms it, which drops those. Where that never ran, the library compares `was`
-- with the row to learn whether the write happened.
CREATE TABLE sketch_writes (
    subject TEXT NOT NULL, -- 'sketch' or 'query'
    id INTEGER NOT NULL,
    was,                   -- its ink, or the id of the sketch that a query named
    confirmed INTEGER,
    PRIMARY KEY (subject, id)
);

CREATE TABLE sketch_old_ratings (
    subject TEXT NOT NULL, -- with `id`, a row of sketch_writes
    id INTEGER NOT NULL,
    query_id INTEGER NOT NULL,
    sketch_id INTEGER NOT NULL,
    PRIMARY KEY (subject, id, query_id, sketch_id)
) WITHOUT ROWID;

CREATE TRIGGER sketch_write_announced BEFORE INSERT ON sketch_writes
BEGIN
    INSERT INTO sketch_old_ratings
    SELECT 'sketch', NEW.id, query_id, sketch_id FROM sketch_ratings WHERE NEW.subject = 'sketch' AND sketch_id = NEW.id
    UNION ALL
    SELECT 'query', NEW.id, query_id, sketch_id FROM sketch_ratings WHERE NEW.subject = 'query' AND query_id = NEW.id
    ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER sketch_write_confirmed AFTER UPDATE ON sketch_writes
BEGIN
    DELETE FROM sketch_ratings WHERE rowid IN (
        SELECT r.rowid FROM sketch_old_ratings AS o CROSS JOIN sketch_ratings AS r USING (query_id, sketch_id)
        WHERE o.subject = NEW.subject AND o.id = NEW.id);
    DELETE FROM sketch_origins WHERE NEW.subject = 'sketch' AND sketch_id = NEW.id;
    DELETE FROM sketch_descriptions WHERE NEW.subject = 'sketch' AND sketch_id = NEW.id;
    INSERT INTO sketch_log (sketch_id, redrawn) SELECT NEW.id, 1 WHERE NEW.subject = 'sketch';
    DELETE FROM sketch_query_vectors WHERE NEW.subject = 'query' AND query_id = NEW.id;
    INSERT INTO sketch_query_vectors (query_id)
    SELECT NEW.id WHERE NEW.subject = 'query' ON CONFLICT DO NOTHING;
    DELETE FROM sketch_writes WHERE subject = NEW.subject AND id = NEW.id;
END;

CREATE TRIGGER sketch_write_closed AFTER DELETE ON sketch_writes
BEGIN
    DELETE FROM sketch_old_ratings WHERE subject = OLD.subject AND id = OLD.id;
END;

CREATE TRIGGER sketch_rating_renewed AFTER INSERT ON sketch_ratings
BEGIN
    DELETE FROM sketch_old_ratings
    WHERE subject IN ('sketch', 'query') AND id IN (NEW.sketch_id, NEW.query_id)
        AND query_id = NEW.query_id AND sketch_id = NEW.sketch_id;
END;

-- REPLACE fires no delete trigger, so an insert takes away whatever its id had. Here, an id that is not given is -1.
-- It will be a new one, unless the table has lost AUTOINCREMENT and REPLACE has removed that id's row unseen.
CREATE TRIGGER sketch_inserting BEFORE INSERT ON sketches
BEGIN
    INSERT INTO sketch_writes (subject, id, was)
    SELECT 'sketch', NEW.id, (SELECT ink FROM sketches WHERE id = NEW.id)
    WHERE NEW.id <> -1 OR EXISTS (SELECT 1 FROM sketches WHERE id = -1)
    UNION ALL
    SELECT 'sketch', sketch_id, NULL FROM sketch_checksums WHERE sketch_id = (SELECT max(id) + 1 FROM sketches)
    ON CONFLICT DO NOTHING;
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_inserted AFTER INSERT ON sketches
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'sketch' AND id = NEW.id;
    INSERT INTO sketch_log (sketch_id, redrawn)
    VALUES (NEW.id, NOT EXISTS (SELECT 1 FROM sketch_checksums WHERE sketch_id = NEW.id));
END;

CREATE TRIGGER sketch_deleting BEFORE DELETE ON sketches
BEGIN
    INSERT INTO sketch_writes (subject, id, was) VALUES ('sketch', OLD.id, OLD.ink) ON CONFLICT DO NOTHING;
    INSERT INTO sketch_log (sketch_id, redrawn) VALUES (OLD.id, 1);
END;

CREATE TRIGGER sketch_deleted AFTER DELETE ON sketches
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'sketch' AND id = OLD.id;
END;

CREATE TRIGGER sketch_redrawing BEFORE UPDATE ON sketches WHEN NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink
BEGIN
    INSERT INTO sketch_writes (subject, id, was)
    SELECT 'sketch', OLD.id, OLD.ink WHERE NEW.ink IS NOT OLD.ink
    UNION ALL
    SELECT 'sketch', NEW.id, (SELECT ink FROM sketches WHERE id = NEW.id) WHERE NEW.id <> OLD.id
    ON CONFLICT DO NOTHING;
    INSERT INTO sketch_log (sketch_id, redrawn) SELECT OLD.id, 1 UNION SELECT NEW.id, 1;
END;

-- What refers to a renumbered sketch follows it. While its queries do, the setting 'renumbering' holds both numbers,
-- so that sketch_query_changing does not take them for queries about another drawing.
CREATE TRIGGER sketch_redrawn AFTER UPDATE ON sketches WHEN NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'sketch' AND id IN (OLD.id, NEW.id);
    UPDATE sketch_ratings SET sketch_id = NEW.id WHERE NEW.id <> OLD.id AND sketch_id = OLD.id;
    UPDATE sketch_origins SET sketch_id = NEW.id WHERE NEW.id <> OLD.id AND sketch_id = OLD.id;
    UPDATE sketch_descriptions SET sketch_id = NEW.id WHERE NEW.id <> OLD.id AND sketch_id = OLD.id;
    INSERT INTO sketch_settings (name, value) SELECT 'renumbering', OLD.id || ' ' || NEW.id WHERE NEW.ink IS OLD.ink
    ON CONFLICT DO UPDATE SET value = excluded.value;
    UPDATE sketch_queries SET sketch_id = NEW.id WHERE NEW.id <> OLD.id AND sketch_id = OLD.id;
    DELETE FROM sketch_settings WHERE name = 'renumbering';
    INSERT INTO sketch_log (sketch_id) SELECT OLD.id UNION SELECT NEW.id;
END;

CREATE TRIGGER sketch_relabelling BEFORE UPDATE ON sketches
WHEN NEW.label IS NOT OLD.label OR NEW.author IS NOT OLD.author
BEGIN
    INSERT INTO sketch_log (sketch_id) VALUES (NEW.id);
END;

CREATE TRIGGER sketch_relabelled AFTER UPDATE ON sketches
WHEN NEW.label IS NOT OLD.label OR NEW.author IS NOT OLD.author
BEGIN
    INSERT INTO sketch_log (sketch_id) VALUES (NEW.id);
END;

CREATE TRIGGER sketch_query_inserting BEFORE INSERT ON sketch_queries
BEGIN
    INSERT INTO sketch_writes (subject, id, was)
    SELECT 'query', NEW.id, (SELECT coalesce(ink, sketch_id) FROM sketch_queries WHERE id = NEW.id)
    WHERE NEW.id <> -1 OR EXISTS (SELECT 1 FROM sketch_queries WHERE id = -1)
    ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER sketch_query_inserted AFTER INSERT ON sketch_queries
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'query' AND id = NEW.id;
    INSERT INTO sketch_query_vectors (query_id) VALUES (NEW.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER sketch_query_deleting BEFORE DELETE ON sketch_queries
BEGIN
    INSERT INTO sketch_writes (subject, id, was)
    VALUES ('query', OLD.id, coalesce(OLD.ink, OLD.sketch_id)) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER sketch_query_deleted AFTER DELETE ON sketch_queries
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'query' AND id = OLD.id;
    DELETE FROM sketch_query_vectors WHERE query_id = OLD.id;
END;

CREATE TRIGGER sketch_query_changing BEFORE UPDATE ON sketch_queries
BEGIN
    INSERT INTO sketch_writes (subject, id, was)
    SELECT 'query', OLD.id, coalesce(OLD.ink, OLD.sketch_id)
    WHERE (NEW.ink IS NOT OLD.ink OR NEW.sketch_id IS NOT OLD.sketch_id) AND NOT EXISTS (
        SELECT 1 FROM sketch_settings WHERE name = 'renumbering' AND value = OLD.sketch_id || ' ' || NEW.sketch_id)
    UNION ALL
    SELECT 'query', NEW.id, (SELECT coalesce(ink, sketch_id) FROM sketch_queries WHERE id = NEW.id)
    WHERE NEW.id <> OLD.id
    ON CONFLICT DO NOTHING;
    UPDATE sketch_query_vectors SET topology = NULL, embedding = NULL
    WHERE query_id = OLD.id AND (NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink);
END;

CREATE TRIGGER sketch_query_changed AFTER UPDATE ON sketch_queries
WHEN NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink OR NEW.sketch_id IS NOT OLD.sketch_id
BEGIN
    UPDATE sketch_writes SET confirmed = 1 WHERE subject = 'query' AND id IN (OLD.id, NEW.id);
    UPDATE sketch_ratings SET query_id = NEW.id WHERE NEW.id <> OLD.id AND query_id = OLD.id;
END;

-- A new value of the setting 'stroke_labels' tells connections to read the answers again.
CREATE TRIGGER sketch_stroke_label_inserting BEFORE INSERT ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_inserted AFTER INSERT ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_changing BEFORE UPDATE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_changed AFTER UPDATE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_deleting BEFORE DELETE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;

CREATE TRIGGER sketch_stroke_label_deleted AFTER DELETE ON sketch_stroke_labels
BEGIN
    UPDATE sketch_settings SET value = random() WHERE name = 'stroke_labels';
    INSERT INTO sketch_log (sketch_id) VALUES (NULL);
END;
