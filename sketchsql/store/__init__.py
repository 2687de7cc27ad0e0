"""What SQLite holds, and keeping it in line with what users wrote. docs/development.md explains how."""
