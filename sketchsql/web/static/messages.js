// Short messages at the foot of the window.

import { byId, html } from "./dom.js";

const BRIEF_MS = 4000;
const LONG_MS = 10_000; // for a failure, or a message with a button

const list = byId("messages");

/** @param {string} text @param {HTMLElement} [button] */
export const say = (text, button) => show("passing", text, button, button ? LONG_MS : BRIEF_MS);

/** @param {unknown} error */
export const warn = (error) => show("passing failure", cause(error), undefined, LONG_MS);

/** It stays until it is closed, or its button is pressed. @param {string} text @param {HTMLElement} button */
export const keepSaying = (text, button) => show("lasting", text, button);

/** An error's message, as a sentence. @param {unknown} error */
export function cause(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/[^.?]$/, "$&.");
}

/** @param {string} kind @param {string} text @param {HTMLElement} [button] @param {number} [lifetime] */
function show(kind, text, button, lifetime) {
  const item = html("li", { class: kind }, html("p", {}, text));
  const close = { class: "quiet", "aria-label": "Close this message", click: () => item.remove() };
  if (button) item.append(button, html("button", close, "✕"));
  list.querySelector(".passing")?.remove();
  list.togglePopover(false); // so that it comes back above a dialog that has opened since
  list.showPopover();
  list.append(item);
  if (lifetime) setTimeout(() => item.remove(), lifetime);
}
