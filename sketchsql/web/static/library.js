// What every view shares: the size of the database, its labels and authors, and who is drawing.

import { about, run, updater } from "./api.js";
import { byId, counted, html } from "./dom.js";

const LISTED = 2000; // labels, and authors, offered in lists

/** Fires "written" after any write, "listed" once `count` and `labels` are current, and "author". */
export const library = Object.assign(new EventTarget(), { count: null, labels: [] });
export const announce = (name) => library.dispatchEvent(new Event(name));
export const author = () => byId("author").value.trim() || null;

const options = (rows, column) => rows.map((row) => html("option", { value: row[column] }));

const list = updater(
  byId("count"),
  () => Promise.all([run("count"), run("labels", { k: LISTED }), run("authors", { k: LISTED })]),
  (replies) => {
    if (!replies) return;
    const [[{ sketches }], labels, authors] = replies.map((reply) => reply.rows);
    Object.assign(library, { count: sketches, labels });
    byId("count").textContent = counted(sketches, "sketch", "sketches");
    byId("labels").replaceChildren(...options(labels, "label"));
    byId("authors").replaceChildren(...options(authors, "author"));
    announce("listed");
  },
);

document.title = `${about.name} · sketchsql`;
document.body.classList.toggle("readonly", about.readonly);
byId("file").textContent = about.name;
byId("readonly").hidden = !about.readonly;
byId("author").value = sessionStorage.getItem("author") ?? ""; // or after a reload, teaching would lose its author
byId("author").addEventListener("change", () => {
  sessionStorage.setItem("author", byId("author").value);
  announce("author");
});
library.addEventListener("written", list);
list();
