"""Cleaning a collection: likely wrong labels, copies of one drawing, and unlabelled drawings that are alike."""

from sketchsql.curation.clusters import clusters
from sketchsql.curation.copies import copies, distinct, fingerprints
from sketchsql.curation.labels import suspects

__all__ = ["clusters", "copies", "distinct", "fingerprints", "suspects"]
