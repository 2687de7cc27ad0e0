// One sketch, large: relabel it, delete it, or put it on the pad.

import { action, run } from "./api.js";
import { byId, picture, say } from "./dom.js";
import { announce } from "./library.js";
import { load } from "./pad.js";
import { record } from "./sql.js";

const dialog = byId("detail");
let id;

export async function open(row) {
  const [sketch] = (await run("open", { id: row.id, strokes: row.strokes ?? null })).rows;
  if (!sketch) throw new Error(`Sketch ${row.id} has been deleted.`);
  id = sketch.id;
  const facts = [`Sketch ${id}`, sketch.author && `by ${sketch.author}`, sketch.source && `from ${sketch.source}`];
  byId("detail-title").textContent = sketch.label ?? "No label";
  byId("detail-picture").replaceChildren(picture(sketch.picture));
  byId("detail-facts").textContent = facts.filter(Boolean).join(" · ");
  byId("new-label").value = sketch.label ?? "";
  ask(false);
  dialog.showModal();
}

function ask(asking) {
  byId("confirm").hidden = !asking;
  byId("actions").hidden = asking;
  byId(asking ? "keep" : "delete").focus();
}

async function edit(statement, values, outcome) {
  record("edit", await run(statement, values));
  dialog.close();
  say(`${outcome} sketch ${values.id}.`);
  announce("written");
}

async function putOnPad() {
  const [sketch] = (await run("copy", { id })).rows;
  if (!sketch?.json) throw new Error(`Sketch ${id} has no ink.`);
  dialog.close();
  location.hash = "draw";
  load(sketch.json);
}

const label = () => byId("new-label").value.trim() || null;

byId("close").addEventListener("click", () => dialog.close());
byId("like").addEventListener("click", action(putOnPad));
byId("relabel").addEventListener(
  "submit",
  action(() => edit("relabel", { id, label: label() }, "Relabelled")),
);
byId("delete").addEventListener("click", () => ask(true));
byId("keep").addEventListener("click", () => ask(false));
byId("really").addEventListener(
  "click",
  action(() => edit("delete", { id }, "Deleted")),
);
