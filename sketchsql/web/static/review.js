// The labels that are likely wrong, each beside the sketch that suggests another.

import { about, run } from "./api.js";
import { opener } from "./cards.js";
import { byId, counted, enable, html, refill, showBlank } from "./dom.js";
import { remembered } from "./library.js";
import { cause, say } from "./messages.js";
import { record } from "./sql.js";
import { action, undoButton, updater } from "./tasks.js";
import { whileShown } from "./views.js";

/** @import { Row } from "./api.js" */

const SUSPECTS = 24; // at first, and for each More

const kept = remembered("kept labels");
/** @type {Row[] | null} Null until judged. One that is dealt with stays, so no card moves under the pointer. */
let suspects = null;
let wanted = SUSPECTS;

/** @param {Row} suspect */
const key = ({ id, label }) => `${id} ${label}`;

/** Judging reads every labelled sketch, so after an edit only the rows on screen are read again. */
async function read() {
  if (!suspects) {
    const [reply, before] = [await run("suspects", { k: about.limits.rows }), kept.keys()];
    suspects = reply.rows.filter((suspect) => !before.has(key(suspect)));
    record("suspects", reply);
  }
  const shown = suspects.slice(0, wanted);
  const ids = new Set(shown.flatMap(({ id, like_id }) => [id, like_id]));
  const { rows } = await run("sketches", { ids: JSON.stringify([...ids]) });
  const current = new Map(rows.map((row) => [row.id, row]));
  return shown.map((suspect) => ({ suspect, row: current.get(suspect.id), like: current.get(suspect.like_id) }));
}

const update = updater(byId("reviewing"), read, (found, error) => {
  const count = found ? (suspects?.length ?? 0) : 0;
  refill(byId("suspects"), found?.map(suspectCard) ?? []);
  byId("suspect-count").textContent = count ? `${counted(count, "label")} in doubt` : "Labels in doubt";
  byId("more-suspects").hidden = count <= wanted;
  const none = ["No label is in doubt", "A label can be judged only if it has several examples."];
  showBlank("no-suspects", count ? null : error ? ["The labels could not be judged", cause(error)] : none);
});

/** @param {Row | undefined} row As it is now. @param {string} caption */
const figure = (row, caption) =>
  html(
    "figure",
    {},
    row ? opener(row) : html("p", { class: "picture note" }, "deleted"),
    html("figcaption", { class: "note" }, caption, html("b", { class: "name" }, row?.label ?? "no label")),
  );

/** @param {{suspect: Row, row?: Row, like?: Row}} found */
function suspectCard({ suspect, row, like }) {
  const { id, label, suggested } = suspect;
  const relabel = action(async () => {
    const reply = await run("edit", { id, label: suggested, author: null });
    record("edit", reply);
    say(`Sketch ${id} is now “${suggested}”.`, undoButton(reply));
  });
  const keep = action(async () => {
    kept.toggle(key(suspect));
    update();
  });
  const [isKept, isChanged] = [kept.keys().has(key(suspect)), row?.label !== label];
  const fix = html(
    "button",
    { class: "primary writes", "data-key": `fix ${id}`, click: relabel },
    `Make it ${suggested}`,
  );
  const leave = html(
    "button",
    { "data-key": `keep ${id}`, "aria-pressed": isKept, click: keep },
    isKept ? "Kept" : "Keep",
  );
  enable(fix, !isKept && !isChanged);
  enable(leave, !isChanged);
  return html(
    "li",
    { class: isKept || isChanged ? "suspect panel settled" : "suspect panel", "data-id": id },
    figure(row, isChanged ? "Now labelled" : "Labelled"),
    figure(like, "Looks like this"),
    html("div", { class: "row" }, fix, leave),
  );
}

function judge() {
  [suspects, wanted] = [null, SUSPECTS];
  byId("suspects").replaceChildren();
  showBlank("no-suspects", ["Judging the labels…", "This reads every labelled sketch."]);
  update();
}

byId("judge").addEventListener("click", judge);
byId("more-suspects").addEventListener("click", () => {
  wanted += SUSPECTS;
  update();
});
whileShown("review", judge, () => (suspects?.length === 0 ? judge() : update()));
