-- From format 1 to 2. Users' tables stay as they are, and what the schema then lacks is added as after any damage.
-- The checksums are kept: they tell which ink changed while the triggers were missing.

CREATE TABLE sketch_checksums (sketch_id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS sketch_derived (sketch_id, checksum);
INSERT INTO sketch_checksums SELECT sketch_id, checksum FROM main.sketch_derived;
DROP TABLE main.sketch_derived;
DROP TRIGGER IF EXISTS main.sketch_habit_changed;
DROP TABLE IF EXISTS main.sketch_habits;
DELETE FROM main.sketch_settings WHERE name <> 'format';
