"""Sizes past which input is refused. Each is far above a real page of notes."""

MAX_POINTS = 2_000_000  # in one sketch; a dense page of handwriting has about 100,000
MAX_STROKES = 100_000  # in one sketch; that page has about 3,000
MAX_COORDINATE = 1e100  # squares and sums of coordinates must stay finite
MAX_INK_BYTES = 128 * 2**20  # one drawing as text: MAX_POINTS points, each an object with four keys
MAX_FILE_BYTES = 256 * 2**20  # a file that is read whole, unpacked; ndjson is streamed and has no limit
MAX_FILE_POINTS = 20_000_000  # in all the drawings of such a file, once its curves are sampled and its copies made
MAX_NODES = 2_500_000  # XML tags, or JSON arrays and objects: one for each of MAX_POINTS points, and their strokes
MAX_DEPTH = 100  # XML elements inside one another; drawing programs stay under 20
MAX_MEMBERS = 100_000  # in a zip archive; a notebook has two or three for each page
MAX_INFLATION = 400  # unpacked bytes for each packed one; ink packs about 4 to 1, and one line repeated 200 to 1
MAX_SVG_ELEMENTS = 200_000  # drawn by one SVG, counting each copy that <use> makes: twice MAX_STROKES
MAX_CSS_BYTES = 2**19  # of an SVG's style sheets, less the fonts in them; a large diagram has 20,000
MAX_CSS_STEPS = 500  # in matching selectors, for each element, counting at least 2,000 elements; 50 is usual
MAX_PIXELS = 50_000_000  # in a picture, which is decoded whole: an A4 page scanned at 600 dpi has 35 million
MAX_JPEG_PIXELS = 128_000_000  # in a baseline JPEG, which is decoded at a smaller size: phones take 12 to 108 million
MAX_GLYPH_PARTS = 100_000  # coordinates, components and program steps in one glyph; an ornament has a few thousand
MAX_PICTURE_BYTES = 2**14  # of the picture that is kept of traced art
THUMBNAIL_PIXELS = 160  # along the longer side of that picture
