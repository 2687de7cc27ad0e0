// The stroke classifier's classes, each with a picture and a hint.

import { html, svg } from "./dom.js";

/** @type {Record<string, [hint: string, path: string]>} The paths lie in a square of 40. */
const KINDS = {
  dot: ["any tiny mark", "M19.5 20a.8 .8 0 1 0 0-.1"],
  line: ["straight", "M6 32L34 8"],
  arc: ["C or U", "M29 8A14 14 0 1 0 29 32"],
  angle: ["V or L", "M7 8L20 33L33 8"],
  bracket: ["two corners", "M28 7H13V33H28"],
  hook: ["J, P or ?", "M27 5V27A7.5 7.5 0 0 1 12 27"],
  wave: ["S or ~", "M3 22C8 2 13 8 16 20S24 34 27 20S34 8 37 20"],
  zigzag: ["Z, N or W", "M3 30L11 10L20 30L28 10L37 30"],
  coil: ["with loops", "M2 30C18 32 20 10 13 10S8 31 20 31S34 10 27 10S22 32 38 30"],
  spiral: ["winds inwards", "M20 21a3 3 0 0 1 6 0a7 7 0 0 1-14 0a10.5 10.5 0 0 1 21 0a14 14 0 0 1-28 0"],
  ellipse: ["circle or oval", "M4 20a16 12 0 1 0 0-.1"],
  triangle: ["three sides", "M20 7L35 32H5Z"],
  box: ["any four sides", "M6 10H34V30H6Z"],
  arrow: ["with its head", "M4 20H35L26 12L35 20L26 28"],
};

/** A radio button for each class, none of them chosen. */
export const kindChoices = () =>
  Object.entries(KINDS).map(([name, [hint, d]]) =>
    html(
      "label",
      { class: "kind panel" },
      html("input", { type: "radio", name: "kind", value: name }),
      svg("svg", { viewBox: "0 0 40 40" }, svg("path", { d })),
      html("b", {}, name),
      html("span", { class: "note" }, hint),
    ),
  );
