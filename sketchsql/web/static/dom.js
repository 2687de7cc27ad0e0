// Finding and making elements. Text always goes in as text: nothing on this page assigns HTML.

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {Record<string, string | number | boolean | null | ((event: Event) => unknown)>} Attributes */

/**
 * @template {Element} T
 * @param {string} id @param {new () => T} kind
 */
export function typed(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new TypeError(`#${id} is no ${kind.name}`);
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);
/** @param {string} id */
export const field = (id) => typed(id, HTMLInputElement);

/**
 * A function among the attributes listens for the event of that name, and a null is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * Replaces a list's children. If one had the focus, it goes to the new one with the same `data-key`, or to the list.
 * @param {HTMLElement} list @param {Element[]} children
 */
export function refill(list, children) {
  const focused = list.querySelector(":focus");
  list.replaceChildren(...children);
  if (!focused) return;
  const same = list.querySelector(`[data-key="${CSS.escape(focused.getAttribute("data-key") ?? "")}"]`);
  list.tabIndex = -1;
  (same instanceof HTMLElement ? same : list).focus({ preventScroll: true });
}

/**
 * Buttons are turned off by aria-disabled, since one that has the attribute `disabled` loses the keyboard's focus.
 * @param {Element} button @param {boolean} enabled
 */
export const enable = (button, enabled) => button.setAttribute("aria-disabled", String(!enabled));

document.addEventListener(
  "click",
  (event) => {
    if (!(event.target instanceof Element && event.target.closest("[aria-disabled=true]"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/**
 * Fills the box that stands where there is nothing else to show, or hides it.
 * @param {string} id @param {readonly string[] | null} texts Its heading and its paragraph.
 */
export function showBlank(id, texts) {
  byId(id).hidden = !texts;
  texts?.forEach((text, n) => (byId(id).children[n].textContent = text));
}

/**
 * The attributes of an element that lights others up while it is pointed at, tapped or focused.
 * @param {Element[]} elements
 */
export function lighting(elements) {
  /** @param {boolean} lit */
  const light = (lit) => () => elements.forEach((element) => element.classList.toggle("lit", lit));
  return { tabindex: 0, pointerenter: light(true), pointerleave: light(false), focus: light(true), blur: light(false) };
}

/** Whether a key or a paste belongs to a text field or a dialog, not to the pad. @param {Event} event */
export const isElsewhere = ({ target }) =>
  (target instanceof HTMLInputElement && ["text", "search"].includes(target.type)) ||
  document.querySelector("dialog[open]") !== null;

/** Lists of the rows that agree in a column. @param {Record<string, any>[]} rows @param {string} column */
export const grouped = (rows, column) => [...Map.groupBy(rows, (row) => row[column]).values()];

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

/** @param {number} count */
export const sketches = (count) => counted(count, "sketch", "sketches");
