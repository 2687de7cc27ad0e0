// The page's drawing surface, with its buttons and shortcuts.

import { byId, enable, isElsewhere, typed } from "./dom.js";
import { Surface } from "./surface.js";
import { view } from "./views.js";

const CROWDED = 24; // strokes; more than these are a page, and are shown with a finer pen

const surface = typed("pad", SVGSVGElement);
export const pad = new Surface(surface);

/** The drawing as JSON text, or null if there is none. A stroke without pressure takes the shorter layout. */
export function ink(strokes = pad.strokes) {
  if (!strokes.length) return null;
  const names = /** @type {const} */ (["x", "y", "t"]);
  /** @param {import("./surface.js").Stroke} stroke */
  const channels = (stroke) => names.filter((name) => name in stroke[0]).map((name) => stroke.map((at) => at[name]));
  return JSON.stringify(strokes.map((stroke) => ("pressure" in stroke[0] ? stroke : channels(stroke))));
}

/** What is to be done with the drawing: "shape", "topology", "spot" or "read". */
export const method = () => /** @type {HTMLInputElement} */ (byId("method").querySelector(":checked")).value;

/** Puts what sketch_json gave on the pad, and brings the pad into sight. @param {string} json */
export function putOnPad(json) {
  location.hash = "draw";
  scrollTo(0, 0);
  pad.load(JSON.parse(json));
}

function show() {
  surface.classList.toggle("crowded", pad.strokes.length > CROWDED);
  enable(byId("undo"), pad.canUndo);
  enable(byId("redo"), pad.canRedo);
  enable(byId("clear"), pad.strokes.length > 0);
}

document.addEventListener("keydown", (event) => {
  const shortcut = event.key?.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
  if (!shortcut || isElsewhere(event) || view() !== "draw") return;
  event.preventDefault();
  if (event.shiftKey) pad.redo();
  else pad.undo();
});
byId("undo").addEventListener("click", () => pad.undo());
byId("redo").addEventListener("click", () => pad.redo());
byId("clear").addEventListener("click", () => pad.clear());
pad.addEventListener("change", show);
show();
