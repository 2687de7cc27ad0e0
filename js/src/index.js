export { open } from "./database.js";
export { SketchError } from "./errors.js";
export { fromPoints, readInk } from "./ink.js";
