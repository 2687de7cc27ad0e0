// Ink in any of its layouts, as checked strokes of points.

/** @import {Point} from "./api.js" */
import { decodeBlob, isBlob } from "./blob.js";
import { shown, SketchError } from "./errors.js";
import { MAX_COORDINATE, MAX_INK_BYTES, MAX_POINTS, MAX_STROKES } from "./limits.js";

/** @typedef {Partial<Record<keyof Point, ArrayLike<unknown>>>} Channels One stroke, not yet checked. */

const CHANNELS = /** @type {const} */ (["x", "y", "t", "pressure"]);
const KEYS = {
  x: ["x", "X"],
  y: ["y", "Y"],
  t: ["t", "T", "time", "Time", "TIME"],
  pressure: ["pressure", "Pressure", "PRESSURE", "p", "P"],
};
const PAIRS = "looks like [x, y] pairs, but nested arrays mean [[x...], [y...], [t...]]; for pairs, use fromPoints()";

/** The result shares nothing with the argument. @type {(ink: unknown) => Point[][]} */
export function readInk(ink) {
  if (ink instanceof Uint8Array) {
    return isBlob(ink) ? checked(decodeBlob(ink), (stroke) => stroke) : readInk(new TextDecoder().decode(ink));
  }
  return checked(typeof ink === "string" ? parseJson(ink) : ink, (stroke, name) => {
    const [first] = listed(stroke, name);
    if (isObject(first)) return fromObjects(stroke, name);
    if ((stroke.length === 2 || stroke.length === 3) && isList(first)) return named(stroke);
    if (isPair(first) || isPair(stroke)) throw new SketchError(`${name} ${PAIRS}`);
    throw new SketchError(`${name} is not [[x...], [y...]], with or without [t...]`);
  });
}

/** @type {(strokes: unknown) => Point[][]} */
export function fromPoints(strokes) {
  return checked(Array.isArray(strokes) && isPair(strokes[0]) ? [strokes] : strokes, (stroke, name) => {
    const points = Array.from(listed(stroke, name));
    if (!points.every(isPair)) throw new SketchError(`${name} is not a list of [x, y] points`);
    if (points.some((point) => point.length !== points[0].length)) {
      throw new SketchError(`${name} is ragged: its points differ in length`);
    }
    return named(Array.from(points[0], (_, channel) => points.map((point) => point[channel])));
  });
}

/** As the `ink` column takes it: a list of channels is shorter, but has no place for pressure. @param {Point[][]} ink */
export function toJson(ink) {
  /** @param {Point[]} stroke */
  const channels = (stroke) => CHANNELS.filter((key) => key in stroke[0]).map((key) => stroke.map((p) => p[key]));
  return withinLimit(JSON.stringify(ink.map((stroke) => ("pressure" in stroke[0] ? stroke : channels(stroke)))));
}

/** @param {string} text */
function parseJson(text) {
  if (!withinLimit(text).trim()) throw new SketchError("the ink is empty");
  try {
    return JSON.parse(text.trim()); // which also drops a byte order mark
  } catch (error) {
    throw error instanceof SyntaxError ? new SketchError(`the ink is not valid JSON: ${error.message}`) : error;
  }
}

/** @param {string} text */
function withinLimit(text) {
  if (text.length > MAX_INK_BYTES) throw new SketchError(`the ink is longer than the limit of ${MAX_INK_BYTES} bytes`);
  return text;
}

/** @param {unknown} strokes @param {(stroke: any, name: string) => Channels} channelsOf */
function checked(strokes, channelsOf) {
  if (!Array.isArray(strokes)) throw new SketchError(`ink must be an array of strokes, not ${shown(strokes)}`);
  if (!strokes.length) throw new SketchError("the ink is empty");
  if (strokes.length > MAX_STROKES) {
    throw new SketchError(`the ink has ${strokes.length} strokes; the limit is ${MAX_STROKES}`);
  }
  let total = 0;
  return Array.from(strokes, (stroke, number) => {
    const name = `stroke ${number}`;
    const channels = channelsOf(stroke, name);
    total += channels.x?.length ?? 0;
    if (total > MAX_POINTS) throw new SketchError(`the ink has more points than the limit of ${MAX_POINTS}`);
    return toPoints(channels, name);
  });
}

/** @param {Channels} channels @param {string} name */
function toPoints(channels, name) {
  const points = Array.from({ length: channels.x?.length ?? 0 }, () => /** @type {Point} */ ({}));
  for (const key of CHANNELS) {
    const values = channels[key];
    if (values == null && key !== "x" && key !== "y") continue;
    if (!isList(values) || values.length !== points.length) {
      throw new SketchError(`${name} is ragged: its channels are not lists of one length`);
    }
    points.forEach((point, n) => (point[key] = coordinate(values[n], name)));
  }
  if (!points.length) throw new SketchError(`${name} is empty`);
  return points;
}

/** @param {unknown} value @param {string} name */
function coordinate(value, name) {
  if (typeof value !== "number" || !Number.isFinite(value)) {
    throw new SketchError(`${name} holds ${shown(value)}, which is not a finite number`);
  }
  if (Math.abs(value) > MAX_COORDINATE)
    throw new SketchError(`${name} has a value beyond the limit of ${MAX_COORDINATE}`);
  return value;
}

/** @param {unknown[]} stroke @param {string} name @returns {Channels} */
function fromObjects(stroke, name) {
  const points = Array.from(stroke);
  if (!points.every(isObject)) throw new SketchError(`${name} mixes point objects with other values`);
  const [x, y, t, pressure] = CHANNELS.map((channel) => {
    const keys = KEYS[channel].filter((key) => points.some((point) => point[key] != null));
    const values = points.map((point) =>
      keys.reduce((found, key) => found ?? point[key], /** @type {unknown} */ (null)),
    );
    if (keys.length && values.some((value) => value == null)) {
      throw new SketchError(`${name} is ragged: only some of its points have ${channel}`);
    }
    return keys.length ? values : undefined;
  });
  if (!x || !y) throw new SketchError(`the points of ${name} need both x and y`);
  return { x, y, t, pressure };
}

/** @param {any[]} lists @returns {Channels} */
function named([x, y, t, pressure]) {
  return { x, y, t, pressure };
}

/** @param {unknown} stroke @param {string} name */
function listed(stroke, name) {
  if (!isList(stroke)) throw new SketchError(`${name} is not an array; ink is an array of strokes, even if it has one`);
  if (!stroke.length) throw new SketchError(`${name} is empty`);
  return stroke;
}

/** Typed arrays count. @param {unknown} value @returns {value is unknown[]} */
function isList(value) {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isObject(value) {
  return typeof value === "object" && value !== null && !isList(value);
}

/** @param {unknown} value @returns {value is unknown[]} */
function isPair(value) {
  return isList(value) && value.length >= 2 && value.length <= 4 && !isList(value[0]) && !isObject(value[0]);
}
