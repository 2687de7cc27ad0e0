// A stored sketch, as a card in a grid.

import { open } from "./detail.js";
import { html } from "./dom.js";
import { fileName, storedPicture } from "./pictures.js";
import { action } from "./tasks.js";

/** @import { Row } from "./api.js" */

/** A row's picture, as a button that opens its sketch. @param {Row} row */
export function opener(row) {
  const name = `Open sketch ${row.id}, ${row.label || "no label"}`;
  const attributes = { type: "button", class: "picture", "data-key": `open ${row.id}`, "aria-label": name };
  return html("button", { ...attributes, click: action(() => open(row)) }, storedPicture(row));
}

/** Without a label, it goes by its file's name. @param {Row} row @param {Element[]} controls They go at its foot. */
export function card(row, ...controls) {
  const file = fileName(row);
  const same = [row, ...(row.copies ?? [])];
  const labels = [...new Set(same.map(({ label }) => label).filter(Boolean))].join(", ");
  const name = labels || file || "no label";
  const origin =
    same.length > 1 ? `${same.length} copies` : (labels && row.strokes && file) || row.author || `#${row.id}`;
  return html(
    "li",
    { class: "card panel", "data-id": row.id },
    opener(row),
    html("span", { class: "score" }, row.similarity?.toFixed(2) ?? ""),
    html("b", { class: labels ? "name" : "name none", title: name }, name),
    html("div", { class: "footer" }, html("span", { class: "note", title: origin }, origin), ...controls),
  );
}
