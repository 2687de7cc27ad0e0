// What every view shares: the size of the database, its labels and authors, and who is drawing.

import { about, database, run } from "./api.js";
import { byId, field, html, sketches } from "./dom.js";
import { updater } from "./tasks.js";

/** @import { Row } from "./api.js" */

/** Fires "listed" once its properties are current, and "author" when another is named. */
export const library = Object.assign(new EventTarget(), {
  count: /** @type {number | null} */ (null),
  labels: /** @type {Row[]} */ ([]),
  authors: /** @type {Row[]} */ ([]),
});

export const author = () => field("author").value.trim() || null;

/** @param {string} name */
export function setAuthor(name) {
  field("author").value = name;
  localStorage.setItem("author", name);
  library.dispatchEvent(new Event("author"));
}

/** A set of keys that this browser keeps for this database. @param {string} purpose */
export function remembered(purpose) {
  const name = `${purpose} of ${about.name}`;
  /** @type {() => Set<string>} */
  const keys = () => new Set(JSON.parse(localStorage.getItem(name) ?? "[]"));
  /** @param {string} key */
  const toggle = (key) => {
    const all = keys();
    if (!all.delete(key)) all.add(key);
    localStorage.setItem(name, JSON.stringify([...all]));
  };
  return { keys, toggle };
}

/** @param {Row[]} rows @param {string} column */
const options = (rows, column) => rows.map((row) => html("option", { value: row[column] }));

const list = updater(
  byId("count"),
  () => Promise.all(["count", "labels", "authors"].map((name) => run(name, { k: about.limits.rows }))),
  (replies) => {
    if (!replies) return;
    const [[{ sketches: count }], labels, authors] = replies.map((reply) => reply.rows);
    Object.assign(library, { count, labels, authors });
    byId("count").textContent = sketches(count);
    byId("labels").replaceChildren(...options(labels, "label"));
    byId("authors").replaceChildren(...options(authors, "author"));
    library.dispatchEvent(new Event("listed"));
  },
);

document.title = `${about.name} · sketchsql`;
document.body.classList.toggle("readonly", about.readonly);
byId("file").textContent = about.name;
byId("readonly").hidden = !about.readonly;
field("author").value = localStorage.getItem("author") ?? "";
field("author").addEventListener("change", () => setAuthor(field("author").value));
database.addEventListener("changed", list);
list();
