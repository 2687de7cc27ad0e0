"""Pages of diagrams, flowcharts and notes, made of given symbols, with the strokes of each symbol marked."""

from sketchsql.synthetic.pages.canvas import Page
from sketchsql.synthetic.pages.layouts import diagram, flowchart, notes

__all__ = ["Page", "diagram", "flowchart", "notes"]
