-- The strokes of labelled sketches as the habit forests hold them, so that growing a forest reads no ink.
CREATE TABLE sketch_habits (
    sketch_id INTEGER PRIMARY KEY,
    classifier INTEGER, -- names the stroke classifier that gave the steps; NULL while the sketch is pending
    steps BLOB          -- four bytes for each of the first 32 strokes: class, sense, direction and relation
);

CREATE INDEX sketch_habits_pending ON sketch_habits (sketch_id) WHERE classifier IS NULL;

CREATE TRIGGER sketch_habit_changed AFTER INSERT ON sketch_log WHEN NEW.sketch_id IS NOT NULL
BEGIN
    DELETE FROM sketch_habits WHERE sketch_id = NEW.sketch_id;
    INSERT INTO sketch_habits (sketch_id) VALUES (NEW.sketch_id);
END;
