"""Readers of the files that people have. They yield plain arrays and know nothing of the rest."""
