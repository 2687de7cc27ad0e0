"""Symbols inside larger drawings: finding those like a query, and reading a page into the ones that were taught."""

from sketchsql.spotting.groups import Survey
from sketchsql.spotting.index import CANDIDATE, Index, describe, version
from sketchsql.spotting.places import Locator
from sketchsql.spotting.query import POOL, Place, Query, apart
from sketchsql.spotting.reading import name, read
from sketchsql.spotting.vocabulary import Vocabulary

__all__ = [
    "CANDIDATE",
    "POOL",
    "Index",
    "Locator",
    "Place",
    "Query",
    "Survey",
    "Vocabulary",
    "apart",
    "describe",
    "name",
    "read",
    "version",
]
