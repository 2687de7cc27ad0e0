// Which view is in front: the one that the address names.

import { database } from "./api.js";

const sections = [...document.querySelectorAll("[data-view]")];

export function view() {
  const name = location.hash.slice(1);
  return sections.some((section) => section.getAttribute("data-view") === name) ? name : "draw";
}

/**
 * Calls `load` whenever this view comes to the front, and `refresh` when the database changes while it is there.
 * @param {string} name @param {() => void} load @param {() => void} [refresh]
 */
export function whileShown(name, load, refresh = load) {
  addEventListener("hashchange", () => view() === name && load());
  database.addEventListener("changed", () => view() === name && refresh());
  if (view() === name) load();
}

function show() {
  for (const section of sections) section.toggleAttribute("hidden", section.getAttribute("data-view") !== view());
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${view()}` ? "page" : null;
  }
}

addEventListener("hashchange", show);
show();
