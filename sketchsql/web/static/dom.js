// Making elements. Text always goes in as text: nothing on this page assigns HTML.

const SVG = "http://www.w3.org/2000/svg";
const MESSAGE_MS = 3000;
const FAILURE_MS = 9000;

export const byId = (id) => document.getElementById(id);
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** The server's picture of some ink, which holds nothing but numbers. */
export function picture(text) {
  if (text === null) return html("span", { class: "note" }, "not valid ink");
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

let timer;

export function say(text, failure = false) {
  const message = byId("message");
  message.togglePopover(false); // so that it comes back above a dialog that has opened since
  message.showPopover();
  message.textContent = text;
  message.classList.toggle("failure", failure);
  clearTimeout(timer);
  timer = setTimeout(() => message.hidePopover(), failure ? FAILURE_MS : MESSAGE_MS);
}
