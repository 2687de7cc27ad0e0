-- What `import` stored, so that importing a file again can tell the file's changes from the user's edits.
-- Searches never read these tables. A digest is 8 bytes of BLAKE2b.

CREATE TABLE sketch_files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,     -- absolute, with links resolved; '-' for standard input; '- DIGEST NAME' for an upload
    split INTEGER NOT NULL, -- 1 if it was split into trace groups
    digest INTEGER,         -- of its bytes, to know it after a move
    UNIQUE (path, split)
);

CREATE INDEX sketch_file_digests ON sketch_files (digest);

CREATE TABLE sketch_imports (
    sketch_id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    seq INTEGER,             -- its place among the file's drawings; NULL if it has gone from the file, or was not reached
    key INTEGER NOT NULL,    -- digest of the file's own id for it, or else of its first stroke
    drawn INTEGER NOT NULL,  -- digest of its points as they were read
    stored INTEGER NOT NULL, -- digest of the ink blob that was stored
    label TEXT,
    author TEXT,
    meta INTEGER NOT NULL    -- digest
);

CREATE INDEX sketch_imports_by_file ON sketch_imports (file);
