"""The file: its schema, its derived rows, and the caches that answer from them."""
