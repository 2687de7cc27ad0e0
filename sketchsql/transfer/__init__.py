"""Sketches into and out of a database: import, importing again, export and bundles."""
