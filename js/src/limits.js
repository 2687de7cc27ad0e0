// Those of sketchsql/limits.py, so that Python can read whatever is added here.

export const MAX_POINTS = 2_000_000;
export const MAX_STROKES = 100_000;
export const MAX_COORDINATE = 1e100;
export const MAX_INK_BYTES = 128 * 2 ** 20;
