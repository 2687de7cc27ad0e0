CREATE TABLE sketch_primitives (
    sketch_id INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    stroke INTEGER NOT NULL,
    kind TEXT NOT NULL,                             -- 'line', 'arc' or 'ellipse'
    x0 REAL, y0 REAL, x1 REAL, y1 REAL,             -- the ends of a line or arc
    cx REAL, cy REAL, rx REAL, ry REAL, angle REAL, -- centre and radii; an ellipse's tilt, or where an arc starts
    sweep REAL,                                     -- how far an arc turns, signed. Angles are degrees
    PRIMARY KEY (sketch_id, seq)
) WITHOUT ROWID;

CREATE TRIGGER sketch_primitives_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_primitives WHERE sketch_id = OLD.sketch_id;
END;
