// The panel that shows the statements behind the view in front.

import { action } from "./api.js";
import { byId, html, say } from "./dom.js";

const SHOWN = 20; // characters of a value
const TOKEN = /(:\w+|\bsketch_(?!id\b)\w+|\brecognize\b|\b[A-Z]{2,}\b)/;
const SLOTS = {
  draw: ["search", "labels", "structure", "teach"],
  browse: ["browse", "edit"],
  strokes: ["questions", "answer", "edit"],
};
const replies = new Map();
let view = "draw";

/** These replies, perhaps none, now stand behind that part of the page. */
export function record(slot, ...latest) {
  replies.set(slot, latest.filter(Boolean));
  showSql(view);
}

export function showSql(name) {
  view = name;
  byId("statements").replaceChildren(...SLOTS[view].flatMap((slot) => replies.get(slot) ?? []).map(statement));
}

function statement({ sql, expanded, values }) {
  const listed = Object.entries(values).filter(([name]) => sql.includes(`:${name}`));
  const comment = listed.map(([name, value]) => `${name}=${brief(value)}`).join(", ");
  const copy = action(async () => {
    await navigator.clipboard.writeText(`${expanded};`);
    say("Copied, with its values written in.");
  });
  return html(
    "div",
    { class: "statement" },
    html("pre", {}, ...sql.split(TOKEN).map(token), html("span", { class: "values" }, comment && `\n-- ${comment}`)),
    html("button", { class: "quiet", click: copy }, "Copy"),
  );
}

function token(text, index) {
  if (index % 2 === 0) return text;
  return html("span", { class: text[0] === ":" ? "parameter" : /^[A-Z]/.test(text) ? "keyword" : "ours" }, text);
}

function brief(value) {
  if (typeof value !== "string") return value ?? "NULL";
  return `'${value.length > SHOWN ? `${value.slice(0, SHOWN)}…` : value}'`;
}
