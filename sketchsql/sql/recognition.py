"""Recognition."""

from sketchsql.sql.kinds import Function

FUNCTIONS: list[Function] = []
