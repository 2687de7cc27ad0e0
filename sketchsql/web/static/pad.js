// The pad: strokes from a mouse, pen, finger or keyboard, with undo.

import { byId, svg } from "./dom.js";

const MARGIN = 60; // pad units, around a stored sketch that is put on the pad
const STEP = 16; // pad units for each press of an arrow key
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const surface = byId("pad");
const { width, height } = surface.viewBox.baseVal;
const nib = { x: width / 2, y: height / 2 };
const past = [];
let future = [];
let strokes = []; // each a list of {x, y, t, pressure}
let live = null; // the stroke being drawn, and what is drawing it

/** Fires "change" after each stroke, undo and so on. */
export const pad = new EventTarget();

/** The drawing as JSON text, or null if there is none. */
export function ink() {
  if (!strokes.length) return null;
  const channels = (stroke) =>
    ["x", "y", "t"].filter((name) => name in stroke[0]).map((name) => stroke.map((p) => p[name]));
  return JSON.stringify(strokes.map((stroke) => ("pressure" in stroke[0] ? stroke : channels(stroke))));
}

export const clear = () => replace([]);

/** Puts what sketch_json gave on the pad, scaled to fit. */
export function load(json) {
  const drawing = JSON.parse(json);
  const [[left, across], [top, down]] = [0, 1].map((axis) => span(drawing.flatMap((stroke) => stroke[axis])));
  const scale = across || down ? Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down) : 1;
  const place = (value, low, extent, room) => round((value - low - extent / 2) * scale + room / 2, 10);
  replace(
    drawing.map(([xs, ys]) =>
      xs.map((x, n) => ({ x: place(x, left, across, width), y: place(ys[n], top, down, height) })),
    ),
  );
}

function span(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  return [low, values.reduce((a, b) => Math.max(a, b)) - low];
}

const round = (value, parts) => Math.round(value * parts) / parts;
const outline = (stroke) => `M${[stroke[0], ...stroke].map(({ x, y }) => `${x} ${y}`).join(" ")}`; // a dot shows too

function replace(next) {
  past.push(strokes);
  future = [];
  show(next);
}

function travel(from, to) {
  if (!from.length || live) return;
  to.push(strokes);
  show(from.pop());
}

function show(next) {
  [strokes, live] = [next, null];
  byId("ink").replaceChildren(...(strokes.length ? [svg("path", { d: strokes.map(outline).join("") })] : []));
  byId("undo").disabled = !past.length;
  byId("redo").disabled = !future.length;
  byId("clear").disabled = !strokes.length;
  pad.dispatchEvent(new Event("change"));
}

function begin(source, point) {
  live = { source, points: [], path: byId("ink").appendChild(svg("path", {})) };
  extend([point]);
}

function extend(points) {
  live.points.push(...points);
  live.path.setAttribute("d", outline(live.points));
}

const finish = () => replace([...strokes, live.points]);

function abandon() {
  live.path.remove();
  live = null;
}

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(surface.getScreenCTM().inverse());
  const point = { x: round(x, 10), y: round(y, 10), t: Math.round(event.timeStamp) };
  return event.pointerType === "pen" ? { ...point, pressure: round(event.pressure, 100) } : point;
}

surface.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  if (live && event.pointerType === "pen") abandon(); // the palm came down first
  if (live) return;
  event.preventDefault();
  document.activeElement.blur(); // so that Ctrl+Z is the pad's, and a new author takes effect
  surface.setPointerCapture(event.pointerId);
  begin(event.pointerId, pointOf(event));
});

surface.addEventListener("pointermove", (event) => {
  if (live?.source !== event.pointerId) return;
  const between = event.getCoalescedEvents?.() ?? [];
  extend((between.length ? between : [event]).map(pointOf));
});

surface.addEventListener("pointerup", (event) => live?.source === event.pointerId && finish());
surface.addEventListener("pointercancel", (event) => live?.source === event.pointerId && abandon());
surface.addEventListener("blur", () => live?.source === "keys" && finish());

surface.addEventListener("keydown", (event) => {
  const arrow = ARROWS[event.key];
  if (!(arrow || event.key === " ") || (live && live.source !== "keys")) return;
  event.preventDefault();
  if (arrow) {
    nib.x = Math.min(Math.max(nib.x + STEP * arrow[0], 0), width);
    nib.y = Math.min(Math.max(nib.y + STEP * arrow[1], 0), height);
    showNib();
    if (live) extend([{ ...nib }]);
  } else if (event.repeat) return;
  else if (live) finish();
  else begin("keys", { ...nib });
});

function showNib() {
  byId("nib").setAttribute("transform", `translate(${nib.x} ${nib.y})`);
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input[list]") || byId("detail").open;
  if (event.key?.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || typing || surface.closest("[hidden]"))
    return;
  event.preventDefault();
  byId(event.shiftKey ? "redo" : "undo").click();
});

byId("undo").addEventListener("click", () => travel(past, future));
byId("redo").addEventListener("click", () => travel(future, past));
byId("clear").addEventListener("click", clear);
showNib();
