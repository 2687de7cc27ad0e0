CREATE TABLE sketch_traces (
    sketch_id INTEGER PRIMARY KEY,
    trace BLOB NOT NULL -- the pen's path, for recognition
);

CREATE TRIGGER sketch_trace_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_traces WHERE sketch_id = OLD.sketch_id;
END;
