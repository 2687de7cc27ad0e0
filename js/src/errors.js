export class SketchError extends Error {
  name = "SketchError";
}

/** A value, short enough for a message. @param {unknown} value */
export function shown(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (Array.isArray(value)) return "an array";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
