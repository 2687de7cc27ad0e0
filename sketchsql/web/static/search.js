// The results for what is on the pad, and rounds of feedback on them.

import { about, action, run, updater } from "./api.js";
import { card } from "./cards.js";
import { byId, counted, html, svg } from "./dom.js";
import { library } from "./library.js";
import { ink, load, pad } from "./pad.js";
import { record } from "./sql.js";

const RESULTS = 15;
const PAGES = 9; // results inside pages, whose cards are larger
const EXAMPLES = 2000; // the newest sketches, among which an example is picked
const VERDICTS = [
  { relevant: 1, name: "Relevant", style: "yes", icon: "M3 8.5l3.5 3.5L13 4.5" },
  { relevant: 0, name: "Not relevant", style: "no", icon: "M4 4l8 8M12 4l-8 8" },
];

const method = () => byId("method").querySelector(":checked").value;
// A query is stored only by the first Refine, so drawing writes nothing. `marked` waits for the next round.
const fresh = () => ({ id: null, round: 0, rated: new Map(), marked: new Map(), writes: [] });
let query = fresh();
let shown = null; // the latest reply
let failed = false;

async function find() {
  if (!ink()) return null;
  if (query.id) return run("results", { query_id: query.id });
  if (method() === "spot") return run("spot", { ink: ink(), k: PAGES });
  return run("search", { ink: ink(), k: RESULTS, method: method() });
}

const update = updater(byId("results"), find, (reply) => {
  [shown, failed] = [reply, !reply && ink() !== null];
  const rows = reply?.rows ?? [];
  byId("results").classList.toggle("wide", method() === "spot");
  byId("results").replaceChildren(...rows.map((row) => card(row, ...(ratable() ? raters(row.id) : []))));
  record("search", ...query.writes, reply);
  showProgress();
  showBlank();
});

const ratable = () => !about.readonly && method() !== "spot";

function raters(id) {
  const owner = query; // a click on a card of the last drawing, still on screen, must not rate this one
  const verdict = () => owner.marked.get(id) ?? owner.rated.get(id);
  const press = () =>
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", verdict() === VERDICTS[n].relevant));
  const buttons = VERDICTS.map(({ relevant, name, style, icon }) => {
    const click = () => {
      if (verdict() === relevant || owner.rated.get(id) === relevant) owner.marked.delete(id);
      else owner.marked.set(id, relevant);
      press();
      showProgress();
    };
    const glyph = svg("svg", { width: 16, height: 16, "aria-hidden": true }, svg("path", { d: icon }));
    return html("button", { class: `quiet ${style}`, title: name, "aria-label": name, click }, glyph);
  });
  press();
  return buttons;
}

async function refine() {
  const owner = query;
  const marked = new Map(owner.marked);
  if (!marked.size) return;
  const asked = owner.id ? null : await run("ask", { ink: ink(), k: RESULTS, method: method() });
  owner.id ??= asked.rows[0].id;
  const ratings = JSON.stringify(Object.fromEntries(marked));
  owner.writes = [asked, await run("rate", { query_id: owner.id, round: owner.round + 1, ratings })];
  owner.round++;
  for (const [id, relevant] of marked) {
    owner.rated.set(id, relevant);
    owner.marked.delete(id);
  }
  update();
}

function showProgress() {
  const offered = ratable() && shown?.rows.length > 0;
  const { marked, round } = query;
  const idle = round ? `Refined by ${counted(round, "round")} of ratings` : "Rate results to refine the search";
  byId("progress").textContent = !offered ? "" : marked.size ? `${counted(marked.size, "new rating")}` : idle;
  byId("refine").hidden = !offered;
  byId("refine").disabled = !marked.size;
}

function blankText() {
  if (library.count === 0 && about.readonly)
    return ["This database is empty", "It is open read-only, so nothing can be added."];
  if (library.count === 0) {
    return [
      "Teach it your first symbol",
      "Draw on the pad, type a label and press Teach. One example is enough. To add files of drawings, run sketchsql import.",
    ];
  }
  if (failed) return ["The search failed", "It is tried again when the drawing or the method changes."];
  if (!shown) return ["Draw something to find it", "The most alike sketches appear here after each stroke."];
  return [
    "Nothing found",
    method() === "spot"
      ? "No larger drawing has anything like this inside it."
      : "No stored sketch could be compared with this.",
  ];
}

function showBlank() {
  const blank = byId("no-results");
  blank.hidden = shown?.rows.length > 0 || library.count === null;
  [blank.querySelector("h2").textContent, blank.querySelector("p").textContent] = blankText();
  byId("example").hidden = !library.count || ink() !== null;
}

function restart() {
  query = fresh();
  showProgress();
  update();
}

async function tryExample() {
  const [example] = (await run("example", { k: EXAMPLES })).rows;
  if (example?.json) load(example.json);
}

pad.addEventListener("change", restart);
byId("method").addEventListener("change", restart);
byId("refine").addEventListener("click", action(refine));
byId("example").addEventListener("click", action(tryExample));
library.addEventListener("written", update);
library.addEventListener("listed", showBlank);
