// One sketch, large: change its label or author, delete it, or put it on the pad.

import { run } from "./api.js";
import { byId, field, typed } from "./dom.js";
import { keepSaying, say } from "./messages.js";
import { putOnPad } from "./pad.js";
import { fileName, inkPicture } from "./pictures.js";
import { record } from "./sql.js";
import { action, undoButton } from "./tasks.js";

const dialog = typed("detail", HTMLDialogElement);
let id = "";

/** @param {import("./api.js").Row} row */
export async function open(row) {
  const [sketch] = (await run("open", { id: row.id, strokes: row.strokes ?? null })).rows;
  id = sketch.id;
  const facts = [`Sketch ${id}`, sketch.source && `from ${sketch.source}`, sketch.page && `page ${sketch.page}`];
  byId("detail-title").textContent = sketch.label || fileName(sketch) || "No label";
  byId("detail-picture").replaceChildren(inkPicture(sketch.picture));
  if (dialog.querySelector(".starts")) facts.push("a dot marks where a stroke starts");
  byId("detail-facts").textContent = facts.filter(Boolean).join(" · ");
  field("new-label").defaultValue = sketch.label ?? "";
  field("new-author").defaultValue = sketch.author ?? "";
  typed("edit", HTMLFormElement).reset();
  dialog.showModal();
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

byId("close").addEventListener("click", () => dialog.close());
byId("like").addEventListener("click", action(copy));
byId("edit").addEventListener("submit", action(save));
byId("delete").addEventListener("click", action(remove));
