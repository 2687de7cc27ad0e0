// The panel that shows the statements behind the view in front.

import { byId, html } from "./dom.js";
import { say } from "./messages.js";
import { action } from "./tasks.js";
import { view } from "./views.js";

/** @import { Reply } from "./api.js" */

const SHOWN = 20; // characters of a value
const TOKEN = /(:\w+|\bsketch_(?!id\b)\w+|\brecognize\b|\b[A-Z]{2,}\b)/;
/** @type {Record<string, string[]>} The parts whose statements each view shows, those that only read first. */
const SLOTS = {
  draw: ["search", "symbols", "labels", "structure", "teach"],
  browse: ["browse", "edit"],
  review: ["suspects", "edit"],
  strokes: ["questions", "answers", "answer"],
};
/** @type {Map<string, Reply[]>} */
const replies = new Map();

/**
 * These replies, perhaps none, now stand behind that part of the page.
 * @param {string} slot @param {(Reply | null | undefined)[]} latest
 */
export function record(slot, ...latest) {
  replies.set(
    slot,
    latest.filter((reply) => !!reply),
  );
  show();
}

function show() {
  byId("statements").replaceChildren(...SLOTS[view()].flatMap((slot) => replies.get(slot) ?? []).map(statement));
}

/** @param {Reply} reply */
function statement({ caption, sql, expanded, values }) {
  const listed = Object.entries(values).filter(([name]) => sql.includes(`:${name}`));
  const comment = listed.map(([name, value]) => `${name}=${brief(value)}`).join(", ");
  const copy = action(async () => {
    await navigator.clipboard.writeText(`${expanded};`);
    say("Copied, with its values written in.");
  });
  return html(
    "figure",
    { class: "statement" },
    html("figcaption", {}, caption),
    html("button", { class: "quiet", "aria-label": `Copy: ${caption}`, click: copy }, "Copy"),
    html("pre", {}, ...sql.split(TOKEN).map(token), html("span", { class: "values" }, comment && `\n-- ${comment}`)),
  );
}

/** @param {string} text @param {number} index */
function token(text, index) {
  if (index % 2 === 0) return text;
  return html("span", { class: text[0] === ":" ? "parameter" : /^[A-Z]/.test(text) ? "keyword" : "ours" }, text);
}

/** @param {unknown} value */
function brief(value) {
  if (typeof value !== "string") return value ?? "NULL";
  return `'${value.length > SHOWN ? `${value.slice(0, SHOWN)}…` : value}'`;
}

addEventListener("hashchange", show);
