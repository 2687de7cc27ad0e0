// Starts the page's parts, and shows the view that the address names.

import { showStored } from "./browse.js";
import { library } from "./library.js";
import { showQuestions } from "./questions.js";
import { showSql } from "./sql.js";
import "./labels.js";
import "./search.js";
import "./structure.js";

const VIEWS = new Map([
  ["draw", null],
  ["browse", showStored],
  ["strokes", showQuestions],
]); // with what each must load

function showView() {
  const name = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "draw";
  for (const section of document.querySelectorAll("[data-view]")) section.hidden = section.dataset.view !== name;
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("aria-current", link.hash === `#${name}` && "page");
  showSql(name);
  VIEWS.get(name)?.();
}

addEventListener("hashchange", showView);
library.addEventListener("written", showView);
library.addEventListener("author", showView);
showView();
