// A symbol as a button, with its picture and its name.

/** @import {Point, Sketch} from "sketchsql" */
import { outline } from "../../sketchsql/web/static/surface.js";

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} name
 * @param {Pick<Sketch, "ink" | "picture">} look
 * @param {(button: HTMLButtonElement) => void} act What a click does.
 * @param {string} [verb] That in a word, if it is not plain.
 */
export function card(name, { ink, picture }, act, verb) {
  const button = document.createElement("button");
  if (picture) button.append(image(picture));
  else if (ink) button.append(drawing(ink));
  button.append(Object.assign(document.createElement("span"), { textContent: name }));
  if (verb) button.append(Object.assign(document.createElement("small"), { textContent: verb }));
  button.addEventListener("click", () => act(button));
  const item = document.createElement("li");
  item.append(button);
  return item;
}

/** @param {Blob} file */
function image(file) {
  const element = Object.assign(new Image(), { alt: "", src: URL.createObjectURL(file) });
  element.onload = element.onerror = () => URL.revokeObjectURL(element.src);
  return element;
}

/** @param {Point[][]} ink */
function drawing(ink) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of ink.flat()) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  const size = Math.max(right - left, bottom - top) || 1;
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `${(left + right - size) / 2} ${(top + bottom - size) / 2} ${size} ${size}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", outline(ink));
  return svg;
}
