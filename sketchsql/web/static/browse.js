// The stored sketches, a page at a time.

import { run, updater } from "./api.js";
import { card } from "./cards.js";
import { byId, html } from "./dom.js";
import { library } from "./library.js";
import { record } from "./sql.js";

const PAGE = 54;
const LARGEST_ID = "9223372036854775807";
const LABEL = "label:"; // starts an option's value, so that no label can be mistaken for the other two

let starts = [LARGEST_ID]; // the first id of each page so far
let next = null;

async function read() {
  const filter = byId("filter").value;
  const values = { from_id: starts.at(-1), k: PAGE + 1 }; // the row after the last starts the next page
  if (filter.startsWith(LABEL)) return run("browse_label", { label: filter.slice(LABEL.length), ...values });
  return run(filter === "unlabelled" ? "browse_unlabelled" : "browse", values);
}

export const showStored = updater(byId("stored"), read, (reply) => {
  const rows = reply?.rows ?? [];
  next = rows[PAGE]?.id ?? null;
  byId("stored").replaceChildren(...rows.slice(0, PAGE).map((row) => card(row)));
  byId("none-stored").hidden = rows.length > 0;
  byId("place").textContent = `Page ${starts.length}`;
  byId("newer").disabled = starts.length === 1;
  byId("older").disabled = next === null;
  record("browse", reply);
});

function turn(pages) {
  [starts, next] = [pages, null];
  showStored();
}

function listLabels() {
  const filter = byId("filter");
  const chosen = filter.value || "all";
  const option = (value, text) => html("option", { value }, text);
  const labels = library.labels.map(({ label, sketches }) =>
    option(LABEL + label, `${label} (${sketches.toLocaleString("en")})`),
  );
  filter.replaceChildren(option("all", "All sketches"), option("unlabelled", "Without a label"), ...labels);
  filter.value = chosen;
  if (filter.value) return;
  filter.value = "all"; // the label's last sketch has gone
  turn([LARGEST_ID]);
}

byId("filter").addEventListener("change", () => turn([LARGEST_ID]));
byId("older").addEventListener("click", () => next !== null && turn([...starts, next]));
byId("newer").addEventListener("click", () => starts.length > 1 && turn(starts.slice(0, -1)));
library.addEventListener("listed", listLabels);
listLabels();
