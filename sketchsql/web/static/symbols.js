// What is on the pad, read as a page: a labelled box round each taught symbol.

import { database, run } from "./api.js";
import { byId, counted, grouped, html, lighting, showBlank, svg } from "./dom.js";
import { author, library } from "./library.js";
import { cause } from "./messages.js";
import { ink, method, pad } from "./pad.js";
import { record } from "./sql.js";
import { outline } from "./surface.js";
import { updater } from "./tasks.js";

/** @import { Row } from "./api.js" */

const MARGIN = 24; // pad units round the ink, which leave room for a label
const PADDING = 3; // pad units between a symbol and its box

async function read() {
  return method() === "read" && pad.strokes.length ? run("symbols", { ink: ink(), author: author() }) : null;
}

const update = updater(byId("reading"), read, (reply, error) => {
  const symbols = reply?.rows ?? [];
  byId("page").hidden = !symbols.length;
  byId("symbols").replaceChildren(...grouped(showPage(symbols), "label").map(chip));
  showBlank("no-symbols", symbols.length ? null : blankText(error));
  record("symbols", reply);
});

/** Pointing at a label shows its boxes alone, since on a crowded page they overlap. @param {Row[]} same */
const chip = (same) => html("li", lighting(same.map(({ box }) => box)), `${same[0].label} × ${same.length}`);

/**
 * Returns the symbols with their boxes. Those are HTML, so that labels keep their size however small the page is shown.
 * @param {Row[]} symbols
 */
function showPage(symbols) {
  const path = svg("path", { d: outline(pad.strokes) });
  const picture = svg("svg", { role: "img", "aria-label": counted(symbols.length, "symbol") }, path);
  byId("page").replaceChildren(picture);
  const bounds = /** @type {SVGPathElement} */ (path).getBBox();
  const [left, top] = [bounds.x - MARGIN, bounds.y - MARGIN];
  const [width, height] = [bounds.width + 2 * MARGIN, bounds.height + 2 * MARGIN];
  picture.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  byId("page").style.setProperty("--aspect", String(width / height));
  return symbols.map(({ label, score, x0, y0, x1, y1 }) => {
    const box = html("div", { class: "box", title: `${label}: ${score.toFixed(2)}` }, html("span", {}, label));
    const insets = [(y0 - top - PADDING) / height, 1 - (x1 - left + PADDING) / width];
    insets.push(1 - (y1 - top + PADDING) / height, (x0 - left - PADDING) / width);
    box.style.inset = insets.map((inset) => `${100 * inset}%`).join(" ");
    return { label, box: byId("page").appendChild(box) };
  });
}

/** @param {unknown} error */
function blankText(error) {
  if (error) return ["The page could not be read", cause(error)];
  if (!pad.strokes.length) {
    return ["Read a whole page", "Draw a diagram, or use a picture of one. Each taught symbol gets a labelled box."];
  }
  return ["No taught symbol is here", "Only what has been taught is read: wires, arrows and words are left out."];
}

pad.addEventListener("change", update);
byId("method").addEventListener("change", update);
database.addEventListener("changed", update);
library.addEventListener("author", update);
update();
