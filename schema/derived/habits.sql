-- Strokes as the habit forests hold them, by the shipped stroke classifier, so that growing a forest reads no ink.
CREATE TABLE sketch_habits (
    sketch_id INTEGER PRIMARY KEY,
    steps BLOB NOT NULL -- four bytes for each of the first 32 strokes: class, sense, direction and relation
);

CREATE TRIGGER sketch_habits_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_habits WHERE sketch_id = OLD.sketch_id;
END;
