// The results for what is on the pad, and the marks on them.

import { about, database, run } from "./api.js";
import { card } from "./cards.js";
import { byId, counted, enable, html, refill, showBlank, svg } from "./dom.js";
import { library } from "./library.js";
import { cause } from "./messages.js";
import { method, pad, putOnPad } from "./pad.js";
import { Query } from "./query.js";
import { record } from "./sql.js";
import { action, updater } from "./tasks.js";

const YES = { name: "Relevant", style: "yes", icon: "M3 8.5l3.5 3.5L13 4.5" };
const NO = { name: "Not relevant", style: "no", icon: "M4 4l8 8M12 4l-8 8" };

let query = Query.of(pad.strokes, method());
let found = 0;
/** @type {unknown} */
let failure;

/** The results, and the marked sketches that are not among them. */
async function find() {
  const asked = query;
  if (!asked.drawing.length || asked.method === "read") return null;
  const results = await asked.results();
  const marked = new Set([...asked.marks.keys(), ...asked.pending]);
  const ids = [...marked].filter((id) => !results.rows.some((row) => row.id === id));
  return { results, aside: ids.length ? (await run("sketches", { ids: JSON.stringify(ids) })).rows : [] };
}

const update = updater(byId("results"), find, (answer, error) => {
  const [rows, aside] = [answer?.results.rows ?? [], answer?.aside ?? []];
  /** @param {import("./api.js").Row} row */
  const markable = (row) => card(row, ...markButtons(row.id));
  [found, failure] = [rows.length, error];
  byId("results").classList.toggle("wide", method() === "spot");
  refill(byId("results"), rows.map(markable));
  refill(byId("aside"), aside.map(markable));
  byId("set-aside").hidden = !aside.length;
  byId("more").hidden = !found;
  enable(byId("more"), answer?.results.more ?? false);
  record("search", answer?.results, ...query.writes);
  showProgress();
  showNothingFound();
});

/** @param {string} id */
function markButtons(id) {
  const owner = query; // a click on a card of the last drawing, still on screen, must not mark this one
  const press = () =>
    buttons.forEach((button, n) => (button.ariaPressed = `${owner.marks.get(id) === owner.verdicts[n]}`));
  const buttons = owner.verdicts.map((relevant) => {
    const { name, style, icon } = relevant ? YES : NO;
    const click = () => {
      owner.toggle(id, relevant);
      press();
      showProgress();
    };
    const attributes = {
      class: `quiet ${style}`,
      "data-key": `${style} ${id}`,
      title: name,
      "aria-label": name,
      click,
    };
    return html("button", attributes, svg("svg", { width: 16, height: 16 }, svg("path", { d: icon })));
  });
  press();
  return buttons;
}

function progress() {
  const { pending, applied, moved, writes, method } = query;
  if (pending.length) return `${counted(pending.length, "mark")} to apply`;
  if (writes.length && !moved) return method === "topology" ? "Nothing moved: try Shape" : "Nothing moved";
  if (applied.size) return `Refined by ${counted(applied.size, "mark")}`;
  return method === "topology" ? "Mark good results ✓" : "Mark results ✓ or ✕";
}

function showProgress() {
  byId("feedback").hidden = !(found && query.verdicts.length);
  byId("progress").textContent = progress();
  enable(byId("refine"), query.pending.length > 0);
}

function blankText() {
  if (failure) return ["The search failed", cause(failure)];
  if (library.count === 0) {
    return about.readonly
      ? ["This database is empty", "It is open read-only, so nothing can be added."]
      : ["Teach it your first symbol", "Draw it, type a label and press Teach. One example is enough."];
  }
  if (!query.drawing.length) return ["Draw something to find it", "The most alike sketches follow each stroke."];
  if (method() === "spot") return ["Nothing found", "No larger drawing has anything like this inside it."];
  return ["Nothing found", "No stored sketch could be compared with this."];
}

function showNothingFound() {
  showBlank("no-results", found || (library.count === null && !failure) ? null : blankText());
  byId("example").hidden = !library.count || query.drawing.length > 0;
}

function restart() {
  query = Query.of(pad.strokes, method(), query);
  byId("results").classList.remove("unfolded");
  byId("results").scrollTo(0, 0);
  showProgress();
  update();
}

async function refine() {
  await query.refine();
  byId("results").scrollTo(0, 0);
  await update();
}

async function showMore() {
  await query.widen();
  byId("results").classList.add("unfolded");
  await update();
}

async function tryExample() {
  const [{ json }] = (await run("example", { k: about.limits.rows })).rows;
  if (json) putOnPad(json);
  byId("clear").focus(); // this button is about to be hidden
}

pad.addEventListener("change", restart);
byId("method").addEventListener("change", restart);
byId("refine").addEventListener("click", action(refine));
byId("more").addEventListener("click", action(showMore));
byId("example").addEventListener("click", action(tryExample));
database.addEventListener("changed", update);
library.addEventListener("listed", showNothingFound);
