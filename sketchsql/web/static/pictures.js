// How a stored sketch is shown and named.

import { html, svg } from "./dom.js";

/** @import { Row } from "./api.js" */

const MOST_STARTS = 3; // strokes: enough for a gesture; in a larger drawing the dots are clutter

/**
 * The server's picture of some ink, which holds nothing but numbers. A dot marks where each stroke starts, since a
 * swipe to the left and one to the right differ in nothing else.
 * @param {string | null} text
 */
export function inkPicture(text, withStarts = true) {
  if (text === null) return html("span", { class: "note" }, "no valid ink");
  const picture = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const starts = text.match(/M[\d.]+ [\d.]+/g) ?? [];
  if (withStarts && !picture.querySelector(".highlight") && starts.length <= MOST_STARTS)
    picture.append(svg("path", { class: "starts", d: `${starts.join("h0")}h0` }));
  return picture;
}

/**
 * The picture that the row was traced from, if it has one and no strokes are to be highlighted; or else its ink.
 * In an <img>, an SVG runs no script and loads nothing.
 * @param {Row} row
 */
export function storedPicture({ original, strokes, picture, source }) {
  if (original && !strokes) return html("img", { src: original, alt: "", draggable: false });
  return inkPicture(picture, !/\.svgz?$/i.test(source)); // where an icon's lines start means nothing
}

/** The last part of the row's source, with the page if it has one; null if it came from no file. @param {Row} row */
export function fileName({ source, page }) {
  if (!source || ["pad", "-"].includes(source)) return null;
  return String(source).split(/[/\\]/).at(-1) + (page ? `, page ${page}` : "");
}
