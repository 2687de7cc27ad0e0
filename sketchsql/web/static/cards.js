// A stored sketch, as a card in a grid.

import { action } from "./api.js";
import { open } from "./detail.js";
import { html, picture } from "./dom.js";

/** A row's picture, as a button that opens its sketch. */
export function opener(row, name) {
  return html(
    "button",
    { class: "picture", "aria-label": `Open sketch ${row.id}, ${name}`, click: action(() => open(row)) },
    picture(row.picture),
  );
}

/** `controls` go at its foot. */
export function card(row, ...controls) {
  const name = String(row.label ?? "no label");
  return html(
    "li",
    { class: "card panel", "data-id": row.id },
    opener(row, name),
    html(
      "p",
      { class: "caption" },
      html("b", { class: row.label === null ? "none" : "", title: name }, name),
      html("span", { class: "score" }, row.similarity?.toFixed(2) ?? ""),
    ),
    html("div", { class: "footer" }, html("span", { class: "note" }, row.author ?? `#${row.id}`), ...controls),
  );
}
