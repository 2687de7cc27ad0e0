"""Finding a symbol inside larger drawings."""

from sketchsql.sql.kinds import Function

FUNCTIONS: list[Function] = []
