-- Each distinct 8-D vector once: there are far fewer of them than sketches.
CREATE TABLE sketch_topologies (
    id INTEGER PRIMARY KEY,
    features BLOB NOT NULL UNIQUE, -- the eight columns as float32
    adjacent REAL NOT NULL,
    half_cross REAL NOT NULL,
    "cross" REAL NOT NULL,
    parallel REAL NOT NULL,
    cut REAL NOT NULL,
    tangent REAL NOT NULL,
    contain REAL NOT NULL,
    ellipse_cross REAL NOT NULL
);

CREATE TABLE sketch_topology_ids (
    sketch_id INTEGER PRIMARY KEY,
    topology INTEGER NOT NULL -- a row of sketch_topologies
);

CREATE INDEX sketch_by_topology ON sketch_topology_ids (topology);

CREATE TRIGGER sketch_topology_dropped AFTER DELETE ON sketch_checksums
BEGIN
    DELETE FROM sketch_topology_ids WHERE sketch_id = OLD.sketch_id;
END;
