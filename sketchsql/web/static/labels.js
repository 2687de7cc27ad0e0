// The likely labels of what is on the pad, and teaching another.

import { database, run } from "./api.js";
import { byId, enable, field, html, refill, typed } from "./dom.js";
import { author, library } from "./library.js";
import { cause, say } from "./messages.js";
import { ink, method, pad } from "./pad.js";
import { record } from "./sql.js";
import { action, undoButton, updater } from "./tasks.js";

/** @import { Reply, Row } from "./api.js" */

const CANDIDATES = 4;

const recognizer = typed("recognizer", HTMLSelectElement);
const label = () => field("label").value.trim() || null;

async function predict() {
  const values = { ink: ink(), author: author(), k: CANDIDATES };
  if (!values.ink || method() === "read") return null;
  if (recognizer.value === "complete") return run("complete", values);
  return run("candidates", { ...values, method: recognizer.value });
}

const update = updater(byId("candidates"), predict, (reply, error) => {
  const byHabit = recognizer.value.startsWith("habit");
  // A scribble can have the very stroke kinds of a symbol, and so a habit score of 1.
  const rows = reply?.rows.filter((row) => !byHabit || (row.known && row.score > 0)) ?? [];
  byId("verdict").textContent = verdict(reply, rows[0]);
  refill(byId("candidates"), rows.map(candidate));
  byId("labels-note").textContent = error ? cause(error) : note(reply, byHabit);
  record("labels", reply);
});

/** @param {Reply | null} reply @param {Row} [best] */
function verdict(reply, best) {
  if (!reply?.rows.length) return "Label";
  if (!("known" in reply.rows[0])) return `On the way to ${best?.label}`;
  if (!reply.rows[0].known) return "Like nothing taught";
  return best?.label ?? "No habit matches";
}

/** @param {Reply | null} reply @param {boolean} byHabit */
function note(reply, byHabit) {
  if (method() === "read") return "Read page labels each symbol, not the drawing as a whole.";
  if (!reply) return "Likely labels appear as you draw.";
  if (!reply.rows.length) return "No sketch has a label yet.";
  return byHabit ? "A habit score compares only the kinds, order and directions of the strokes, not the shape." : "";
}

/** @param {Row} row */
function candidate({ label, score }) {
  const click = () => {
    field("label").value = label;
    showButton();
    byId("save").focus();
  };
  const button = html(
    "button",
    { class: "quiet", "data-key": label, click },
    html("span", {}, label),
    html("progress", { value: score, "aria-hidden": true }),
    html("span", { class: "score" }, score.toFixed(2)),
  );
  return html("li", {}, button);
}

function showButton() {
  const drawn = pad.strokes.length > 0;
  enable(byId("save"), drawn);
  byId("save").textContent = label() || !drawn ? "Teach" : "Save unlabelled";
}

async function teach() {
  const taught = new Set(pad.strokes);
  const reply = await run("teach", { ink: ink(), label: label(), author: author() });
  const { values, rows } = reply;
  const drawnSince = pad.strokes.filter((stroke) => !taught.has(stroke));
  if (drawnSince.length < pad.strokes.length) pad.strokes = drawnSince;
  record("teach", reply);
  const stored = `sketch ${rows[0].id}${values.author ? `, by ${values.author}` : ""}`;
  say(values.label ? `Taught “${values.label}” as ${stored}.` : `Saved ${stored}.`, undoButton(reply));
}

pad.addEventListener("change", () => {
  record("teach");
  showButton();
  update();
});
recognizer.addEventListener("change", update);
byId("method").addEventListener("change", update);
byId("label").addEventListener("input", showButton);
byId("teach").addEventListener("submit", action(teach));
database.addEventListener("changed", update);
library.addEventListener("author", update);
showButton();
update();
