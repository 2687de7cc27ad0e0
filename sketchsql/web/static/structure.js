// The primitives and their relations, drawn over the ink.

import { about, run } from "./api.js";
import { byId, counted, field, grouped, html, lighting, svg, typed } from "./dom.js";
import { cause } from "./messages.js";
import { ink, pad } from "./pad.js";
import { record } from "./sql.js";
import { updater } from "./tasks.js";

/** @import { Row } from "./api.js" */

const NUMBERED = 40; // primitives; more numbers than this hide the drawing
const RADIAN = Math.PI / 180;
/** @type {Record<string, string>} */
const RELATIONS = {
  adjacent: "meet end to end",
  half_cross: "meet in a T",
  cross: "cross",
  parallel: "parallel",
  cut: "cuts an ellipse",
  tangent: "touch",
  contain: "inside an ellipse",
  ellipse_cross: "ellipses cross",
};

const overlay = typed("overlay", SVGGElement);

async function inspect() {
  if (!pad.strokes.length || !field("structure").checked) return null;
  const values = { ink: ink(), k: about.limits.rows };
  return Promise.all([run("segments", values), run("relations", values)]);
}

const update = updater(overlay, inspect, (replies, error) => {
  const [primitives, relations] = replies?.map((reply) => reply.rows) ?? [[], []];
  const anchors = primitives.map(anchor);
  const links = relations.map((row) => ({ ...row, line: link(anchors[row.a], anchors[row.b]) }));
  const numbers = primitives.length <= NUMBERED ? primitives.map((primitive, n) => number(primitive, anchors[n])) : [];
  overlay.replaceChildren(...links.map(({ line }) => line), ...primitives.map(shape), ...numbers);
  byId("relations").hidden = !primitives.length && !error;
  byId("relations").replaceChildren(
    ...grouped(primitives, "kind").map((rows) =>
      html("li", { class: rows[0].kind }, counted(rows.length, rows[0].kind)),
    ),
    ...grouped(links, "relation").map(chip),
    ...(error ? [cause(error)] : []),
  );
  record("structure", ...(replies ?? []));
});

/** @param {number[]} from @param {number[]} to */
const link = ([x1, y1], [x2, y2]) => svg("line", { class: "link", x1, y1, x2, y2 });

/** Pointing at a relation's name lights up the pairs that have it. @param {Row[]} links */
function chip(links) {
  const { relation } = links[0];
  const pairs = links.slice(0, NUMBERED).map(({ a, b }) => `${a}–${b}`);
  const title = `${pairs.join(", ")}. In SQL: ${relation}`;
  return html("li", { title, ...lighting(links.map(({ line }) => line)) }, `${RELATIONS[relation]} × ${links.length}`);
}

/** @param {Row} primitive */
function shape({ kind, x0, y0, x1, y1, cx, cy, rx, ry, angle, sweep }) {
  if (kind === "ellipse") {
    return svg("ellipse", { class: kind, cx, cy, rx, ry, transform: `rotate(${angle} ${cx} ${cy})` });
  }
  const path = kind === "line" ? "L" : `A${rx} ${ry} 0 ${Number(Math.abs(sweep) > 180)} ${Number(sweep > 0)} `;
  return svg("path", { class: kind, d: `M${x0} ${y0}${path}${x1} ${y1}` });
}

/**
 * Where a primitive's number goes. On a line it is off the middle, which is where lines tend to cross.
 * @param {Row} primitive
 */
function anchor({ kind, x0, y0, x1, y1, cx, cy, rx, angle, sweep }) {
  if (kind === "line") return [(2 * x0 + x1) / 3, (2 * y0 + y1) / 3];
  const bearing = (angle + (sweep ?? 0) / 2) * RADIAN;
  return [cx + rx * Math.cos(bearing), cy + rx * Math.sin(bearing)];
}

/** @param {Row} primitive @param {number[]} place */
function number({ kind, seq }, [x, y]) {
  const attributes = { class: kind, transform: `translate(${x} ${y})` };
  return svg("g", attributes, svg("circle", { r: 11 }), svg("text", {}, seq));
}

pad.addEventListener("change", update);
byId("structure").addEventListener("change", update);
