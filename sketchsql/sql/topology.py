"""The retrieval paper's steps, for inspection."""

from sketchsql.sql.kinds import Function

FUNCTIONS: list[Function] = []
