// The primitives and their relations, drawn over the ink.

import { run, updater } from "./api.js";
import { byId, counted, html, svg } from "./dom.js";
import { ink, pad } from "./pad.js";
import { record } from "./sql.js";

const RELATIONS = 2000; // a page of notes has more than can be looked at
const NUMBERED = 40; // primitives; more numbers than this hide the drawing
const RADIAN = Math.PI / 180;

async function inspect() {
  if (!ink() || !byId("structure").checked) return null;
  return Promise.all([run("segments", { ink: ink() }), run("relations", { ink: ink(), k: RELATIONS })]);
}

function show(replies) {
  const [primitives, relations] = replies?.map((reply) => reply.rows) ?? [[], []];
  const anchors = primitives.map(anchor);
  const links = relations.map(({ relation, a, b }) => ({
    relation,
    line: link(anchors[a], anchors[b]),
    pair: `${a}–${b}`,
  }));
  const numbers = primitives.length <= NUMBERED ? primitives.map((primitive, n) => number(primitive, anchors[n])) : [];
  byId("overlay").replaceChildren(...links.map(({ line }) => line), ...primitives.map(shape), ...numbers);
  byId("relations").hidden = !primitives.length;
  byId("relations").replaceChildren(
    ...grouped(primitives, "kind").map(([kind, members]) => html("li", { class: kind }, counted(members.length, kind))),
    ...grouped(links, "relation").map(chip),
  );
  record("structure", ...(replies ?? []));
}

const grouped = (rows, column) =>
  [...new Set(rows.map((row) => row[column]))].map((key) => [key, rows.filter((row) => row[column] === key)]);
const link = ([x1, y1], [x2, y2]) => svg("line", { class: "link", x1, y1, x2, y2 });

/** Pointing at a relation's name lights up the pairs that have it. */
function chip([relation, links]) {
  const light = (lit) => () => links.forEach(({ line }) => line.classList.toggle("lit", lit));
  const handlers = { pointerenter: light(true), pointerleave: light(false), focus: light(true), blur: light(false) };
  const title = links
    .slice(0, NUMBERED)
    .map(({ pair }) => pair)
    .join(", ");
  return html("li", { tabindex: 0, title, ...handlers }, `${relation} × ${links.length}`);
}

function shape({ kind, x0, y0, x1, y1, cx, cy, rx, ry, angle, sweep }) {
  if (kind === "ellipse")
    return svg("ellipse", { class: kind, cx, cy, rx, ry, transform: `rotate(${angle} ${cx} ${cy})` });
  const path = kind === "line" ? "L" : `A${rx} ${ry} 0 ${+(Math.abs(sweep) > 180)} ${+(sweep > 0)} `;
  return svg("path", { class: kind, d: `M${x0} ${y0}${path}${x1} ${y1}` });
}

/** Where a primitive's number goes. On a line it is off the middle, which is where lines tend to cross. */
function anchor({ kind, x0, y0, x1, y1, cx, cy, rx, angle, sweep }) {
  if (kind === "line") return [(2 * x0 + x1) / 3, (2 * y0 + y1) / 3];
  const bearing = (angle + (sweep ?? 0) / 2) * RADIAN;
  return [cx + rx * Math.cos(bearing), cy + rx * Math.sin(bearing)];
}

function number({ kind, seq }, [x, y]) {
  return svg("g", { class: kind, transform: `translate(${x} ${y})` }, svg("circle", { r: 11 }), svg("text", {}, seq));
}

const update = updater(byId("overlay"), inspect, show);

pad.addEventListener("change", update);
byId("structure").addEventListener("change", update);
