// The stored sketches, a page at a time.

import { run } from "./api.js";
import { card } from "./cards.js";
import { byId, enable, field, html, refill, showBlank, typed } from "./dom.js";
import { library } from "./library.js";
import { cause } from "./messages.js";
import { record } from "./sql.js";
import { updater } from "./tasks.js";
import { whileShown } from "./views.js";

const PAGE = 54;
const LARGEST_ID = "9223372036854775807";
const LABEL = "label:"; // starts an option's value, so that no label can be mistaken for the other two

const filter = typed("filter", HTMLSelectElement);
let starts = [LARGEST_ID]; // the first id of each page so far
/** @type {string | null} */
let next = null;

function read() {
  const values = { from_id: starts.at(-1), k: PAGE + 1 }; // the row after the last starts the next page
  const text = field("find").value.trim();
  if (text) return run("browse_text", { text, ...values });
  if (filter.value.startsWith(LABEL))
    return run("browse_label", { label: filter.value.slice(LABEL.length), ...values });
  return run(filter.value === "unlabelled" ? "browse_unlabelled" : "browse", values);
}

const update = updater(byId("stored"), read, (reply, error) => {
  const rows = reply?.rows ?? [];
  if (reply && !rows.length && starts.length > 1) return turn(starts.slice(0, -1)); // the last page has been emptied
  next = rows[PAGE]?.id ?? null;
  refill(
    byId("stored"),
    rows.slice(0, PAGE).map((row) => card(row)),
  );
  showBlank("none-stored", rows.length ? null : blankText(error));
  byId("place").textContent = `Page ${starts.length}`;
  enable(byId("newer"), starts.length > 1);
  enable(byId("older"), next !== null);
  record("browse", reply);
});

/** @param {unknown} error */
function blankText(error) {
  if (error) return ["The sketches could not be read", cause(error)];
  if (field("find").value.trim()) return ["No such label", `No label has “${field("find").value.trim()}” in it.`];
  if (filter.value === "unlabelled") return ["Every sketch has a label", ""];
  return ["No sketches yet", "Draw one and teach it, or import files."];
}

/** @param {string[]} pages */
function turn(pages) {
  [starts, next] = [pages, null];
  update();
}

function listLabels() {
  const chosen = filter.value;
  const options = [
    ["all", "All sketches"],
    ["unlabelled", "Without a label"],
    ...library.labels.map(({ label, sketches }) => [LABEL + label, `${label} (${sketches.toLocaleString("en")})`]),
  ];
  filter.replaceChildren(...options.map(([value, text]) => html("option", { value }, text)));
  if (options.some(([value]) => value === chosen)) filter.value = chosen;
  else if (chosen) turn([LARGEST_ID]); // the label's last sketch has gone
}

filter.addEventListener("change", () => {
  field("find").value = "";
  turn([LARGEST_ID]);
});
field("find").addEventListener("input", () => {
  filter.value = "all";
  turn([LARGEST_ID]);
});
byId("older").addEventListener("click", () => next !== null && turn([...starts, next]));
byId("newer").addEventListener("click", () => starts.length > 1 && turn(starts.slice(0, -1)));
library.addEventListener("listed", listLabels);
listLabels();
whileShown("browse", update);
