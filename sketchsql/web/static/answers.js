// The author's answers to the stroke classifier, each of which can be withdrawn.

import { run } from "./api.js";
import { byId, html, refill } from "./dom.js";
import { author, library } from "./library.js";
import { keepSaying } from "./messages.js";
import { inkPicture } from "./pictures.js";
import { record } from "./sql.js";
import { action, undoButton, updater } from "./tasks.js";
import { view, whileShown } from "./views.js";

const ANSWERS = 30; // at first, and for each More

let wanted = ANSWERS;

const update = updater(
  byId("answers"),
  () => run("answers", { author: author(), k: wanted + 1 }),
  (reply) => {
    const rows = reply?.rows ?? [];
    refill(byId("answers"), rows.slice(0, wanted).map(answerCard));
    byId("answered").hidden = !rows.length;
    byId("more-answers").hidden = rows.length <= wanted;
    record("answers", reply);
  },
);

/** @param {import("./api.js").Row} row */
function answerCard(row) {
  const click = action(async () => {
    const reply = await run("withdraw", { id: row.id });
    record("answer", reply);
    keepSaying(`Withdrew the answer: ${row.class}`, undoButton(reply));
  });
  return html(
    "li",
    { class: "card panel" },
    html("div", { class: "picture" }, inkPicture(row.picture)),
    html("b", { class: "name" }, String(row.class)),
    html("button", { class: "quiet writes", "data-key": row.id, click }, "Withdraw"),
  );
}

byId("more-answers").addEventListener("click", () => {
  wanted += ANSWERS;
  update();
});
library.addEventListener("author", () => view() === "strokes" && update());
whileShown("strokes", update);
