"""Sizes past which input is refused. Each is far above a real page of notes."""

MAX_POINTS = 2_000_000  # in one sketch; a dense page of handwriting has about 100,000
MAX_STROKES = 100_000  # in one sketch; that page has about 3,000
MAX_COORDINATE = 1e100  # squares and sums of coordinates must stay finite
MAX_INK_BYTES = 128 * 2**20  # one drawing as text: MAX_POINTS points, each an object with four keys
