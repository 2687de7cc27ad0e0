"""The drawing pad: a static page, and a server that runs a fixed table of statements for it."""
