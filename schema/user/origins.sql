-- What `import` knew of a sketch beyond its ink. A row goes when its sketch is deleted, replaced or given other ink.

CREATE TABLE sketch_origins (
    sketch_id INTEGER PRIMARY KEY,
    elements TEXT, -- JSON: for each stroke, the id or number of its element in the file
    groups TEXT,   -- JSON: the stroke numbers of each of the file's own groups
    picture BLOB   -- for traced art: how it looks, as an SVG, PNG, JPEG or WebP file
);
