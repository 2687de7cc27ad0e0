// One sketch, large: change its label or author, delete it, or put it on the pad.

import { run } from "./api.js";
import { byId, field, html, refill, typed } from "./dom.js";
import { keepSaying, say } from "./messages.js";
import { putOnPad } from "./pad.js";
import { fileName, inkPicture, storedPicture } from "./pictures.js";
import { record } from "./sql.js";
import { action, undoButton } from "./tasks.js";

/** @import { Row } from "./api.js" */

const dialog = typed("detail", HTMLDialogElement);
let id = "";

/** @param {Row} row */
export async function open(row) {
  const [sketch] = (await run("open", { id: row.id, strokes: row.strokes ?? null })).rows;
  id = sketch.id;
  const facts = [`Sketch ${id}`, sketch.source && `from ${sketch.source}`, sketch.page && `page ${sketch.page}`];
  byId("detail-title").textContent = sketch.label || fileName(sketch) || "No label";
  const pictures = [storedPicture(sketch)];
  if (pictures[0] instanceof HTMLImageElement) pictures.push(inkPicture(sketch.picture, false));
  byId("detail-picture").replaceChildren(...pictures.map((picture) => html("div", { class: "picture" }, picture)));
  showCopies(row);
  if (pictures.length > 1) facts.push("the picture, and the lines traced from it");
  if (dialog.querySelector(".starts")) facts.push("a dot marks where a stroke starts");
  byId("detail-facts").textContent = facts.filter(Boolean).join(" · ");
  field("new-label").defaultValue = sketch.label ?? "";
  field("new-author").defaultValue = sketch.author ?? "";
  typed("edit", HTMLFormElement).reset();
  dialog.showModal();
}

/** The other rows that hold the same drawing, each of which can be opened. @param {Row} row */
function showCopies({ copies = [], ...row }) {
  const buttons = copies.map((/** @type {Row} */ copy) => {
    const click = action(() =>
      open({ ...copy, copies: [row, ...copies.filter((/** @type {Row} */ other) => other !== copy)] }),
    );
    return html("button", { click }, copy.label || `#${copy.id}`);
  });
  refill(byId("copies"), buttons.length ? [html("span", { class: "note" }, "Also stored as"), ...buttons] : []);
}

/** Null for a field that was left alone, so that what another tab wrote there meanwhile stays. @param {string} name */
const changed = (name) => (field(name).value === field(name).defaultValue ? null : field(name).value.trim());

async function save() {
  const reply = await run("edit", { id, label: changed("new-label"), author: changed("new-author") });
  record("edit", reply);
  dialog.close();
  say(`Saved sketch ${reply.values.id}.`, undoButton(reply));
}

async function remove() {
  const name = byId("detail-title").textContent;
  const reply = await run("delete", { id });
  record("edit", reply);
  dialog.close();
  keepSaying(`Deleted sketch ${reply.values.id}: ${name}`, undoButton(reply));
}

async function copy() {
  const [{ json }] = (await run("copy", { id })).rows;
  if (!json) throw new Error(`Sketch ${id} has no ink.`);
  dialog.close();
  putOnPad(json);
}

async function read() {
  await copy();
  field("read-page").click();
}

byId("close").addEventListener("click", () => dialog.close());
byId("like").addEventListener("click", action(copy));
byId("read").addEventListener("click", action(read));
byId("edit").addEventListener("submit", action(save));
byId("delete").addEventListener("click", action(remove));
