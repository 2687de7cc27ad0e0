"""The user-modelling paper's steps, for inspection."""

from sketchsql.sql.kinds import Function

FUNCTIONS: list[Function] = []
