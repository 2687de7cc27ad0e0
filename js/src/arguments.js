// The arguments that methods share, checked, with an error that names what is wrong.

/** @import {Id} from "./api.js" */
import { shown, SketchError } from "./errors.js";

/**
 * The options of a call. The first of `names` may also be given by itself, before the others.
 * @param {string[]} names @param {unknown} first @param {unknown} [rest]
 * @returns {Record<string, unknown>}
 */
export function options(names, first, rest) {
  const [given, alone] = isOptions(first)
    ? [first, {}]
    : [rest ?? {}, first === undefined ? {} : { [names[0]]: first }];
  if (!isOptions(given)) throw new SketchError(`options must be an object, as in {author: "ann"}, not ${shown(given)}`);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown) throw new SketchError(`there is no option ${shown(unknown)}: use ${names.join(", ")}`);
  return { ...given, ...alone };
}

/** @param {unknown} value @returns {value is object} */
function isOptions(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} k @param {number} usual */
export function count(k, usual) {
  if (k === undefined) return usual;
  if (k === null || k === Infinity) return Number.MAX_SAFE_INTEGER;
  if (typeof k === "number" && Number.isInteger(k) && k >= 0) return Math.min(k, Number.MAX_SAFE_INTEGER);
  throw new SketchError(`k must be a whole number, 0 or more, not ${shown(k)}`);
}

/** As a TEXT column would hold it, so that author 7 is author "7". @param {unknown} value @param {string} name */
export function text(value, name) {
  if (value == null) return null;
  if (!["string", "number", "bigint"].includes(typeof value)) {
    throw new SketchError(`${name} must be text, not ${shown(value)}`);
  }
  if (!`${value}`.isWellFormed()) throw new SketchError(`${name} is not valid Unicode text`);
  return `${value}`;
}

/** @param {unknown} meta */
export function json(meta) {
  if (meta == null) return null;
  if (!isOptions(meta)) throw new SketchError(`meta must be an object, not ${shown(meta)}`);
  try {
    return JSON.stringify(meta);
  } catch (error) {
    throw error instanceof TypeError ? new SketchError(`meta cannot be written as JSON: ${error.message}`) : error;
  }
}

/** In the form that SQLite gives it, so that equal ids are `===`. @param {unknown} value @returns {Id} */
export function id(value) {
  if (typeof value === "number" && Number.isSafeInteger(value)) return value;
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) {
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }
  throw new SketchError(`an id must be a whole number, not ${shown(value)}`);
}

/** @param {any} within */
export function ids(within) {
  if (within == null) return null;
  if (typeof within !== "object" || !(Symbol.iterator in within)) {
    throw new SketchError(`within must be a list of ids, not ${shown(within)}`);
  }
  return new Set(Array.from(within, id));
}
